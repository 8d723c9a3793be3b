"""Simulated studies, in which the truth is known."""

import numpy as np
import pytest
from scipy import stats

from hf_xfer.reporting.statistics import estimate, holm

TRIALS = 1000


def simulate(rng, *, runs=5, clusters=300, size=1, run_spread=0.3, effect=0.0):
    """Two systems whose true accuracies are 50% but for `effect`, on the same clustered items."""
    difficulty = rng.normal(0, 1.5, clusters)
    sides = []
    for shift in (effect, 0):
        own = (difficulty + rng.normal(0, 1, clusters)).repeat(size)
        logits = shift + own + rng.normal(0, run_spread, (runs, 1))
        sides.append((rng.logistic(size=logits.shape) < logits).astype(float))
    return *sides, np.arange(clusters).repeat(size)


@pytest.mark.parametrize(
    "design",
    [
        {},
        {"runs": 3},
        {"run_spread": 0},
        {"run_spread": 1},
        {"clusters": 60, "size": 9, "run_spread": 0.1},
    ],
)
def test_without_an_effect_tests_and_intervals_hold_their_level(design):
    rng = np.random.default_rng(0)
    studies = [simulate(rng, **design) for _ in range(TRIALS)]
    rejected = np.mean([estimate(*study).p_value < 0.05 for study in studies])
    paired = np.mean([estimate(*study, paired=True).p_value < 0.05 for study in studies])
    intervals = [estimate(scores, None, clusters).interval for scores, _, clusters in studies]
    covered = np.mean([low < 0.5 < high for low, high in intervals])
    print(design, rejected, paired, covered)
    assert 0.02 < rejected < 0.075 and 0.02 < paired < 0.08 and 0.92 < covered < 0.98


def test_ignoring_clusters_would_reject_too_often():
    rng = np.random.default_rng(0)
    studies = [simulate(rng, clusters=60, size=9, run_spread=0) for _ in range(300)]
    assert np.mean([estimate(*study[:2]).p_value < 0.05 for study in studies]) > 0.2


def test_a_planted_effect_is_found_about_as_often_as_promised():
    rng = np.random.default_rng(0)
    found = [estimate(*simulate(rng, effect=0.75)) for _ in range(300)]
    size, promised = (
        np.mean([each.value for each in found]),
        np.mean([each.detectable(1) for each in found]),
    )
    assert size == pytest.approx(promised, rel=0.15)
    assert 0.7 < np.mean([each.p_value < 0.05 for each in found]) < 0.92


def test_one_run_a_side_is_the_paired_t_test_and_says_so():
    first, second, _ = simulate(np.random.default_rng(0), runs=1)
    result = estimate(first, second)
    assert result.p_value == pytest.approx(stats.ttest_rel(first[0], second[0]).pvalue)
    assert not result.has_run_variance


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])
