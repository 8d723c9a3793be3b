"""Simulated studies, in which the truth is known. `pytest -s` prints the rates in the docs."""

import numpy as np
import pytest
from scipy import special, stats

from hf_xfer.reporting.statistics import (
    correlation_within_rows,
    estimate,
    holm,
    sample_of_items,
    sample_of_totals,
    share_interval,
)

TRIALS = 1000
_NORMAL = stats.norm.ppf(np.linspace(0, 1, 2001)[1:-1])
DESIGNS = {
    "300 scattered rows": {},
    "3 seeds": {"runs": 3},
    "seeds alike": {"run_spread": 0},
    "seeds far apart": {"run_spread": 1},
    "60 lemmas of 9 rows": {"sizes": [9] * 60, "runs": 3, "run_spread": 0.1},
    "10 whole tables": {"sizes": [50] * 10, "runs": 3, "run_spread": 0.1},
    "10 whole tables at 85%": {"sizes": [50] * 10, "runs": 3, "run_spread": 0.1, "level": 2.65},
    "8 verbs and 40 nouns": {"sizes": [50] * 8 + [4] * 40, "runs": 3, "run_spread": 0.1},
}


def simulate(rng, *, runs=5, sizes=(1,) * 300, run_spread=0.3, level=0.0, effect=0.0):
    """Two systems that are equally good but for `effect`, on the same clustered items."""
    difficulty = rng.normal(0, 1.5, len(sizes))
    sides = []
    for shift in (effect, 0):
        own = (difficulty + rng.normal(0, 1, len(sizes))).repeat(sizes)
        logits = level + shift + own + rng.normal(0, run_spread, (runs, 1))
        sides.append((rng.logistic(size=logits.shape) < logits).astype(float))
    return *sides, np.arange(len(sizes)).repeat(sizes)


def samples(first, second, clusters=None):
    return sample_of_items(first, clusters), sample_of_items(second, clusters)


@pytest.mark.parametrize("name", DESIGNS)
def test_without_an_effect_tests_and_intervals_hold_their_level(name):
    rng, design = np.random.default_rng(0), DESIGNS[name]
    spread = np.sqrt(1.5**2 + 1 + design.get("run_spread", 0.3) ** 2)
    truth = special.expit(design.get("level", 0) + spread * _NORMAL).mean()
    studies = [samples(*simulate(rng, **design)) for _ in range(TRIALS)]
    rejected = np.mean([estimate(*study).p_value < 0.05 for study in studies])
    paired = np.mean([estimate(*study, paired=True).p_value < 0.05 for study in studies])
    intervals = [share_interval(first) for first, _ in studies]
    covered = np.mean([low < truth < high for low, high in intervals])
    print(f"\n{name}: covered {covered:.1%}, rejected {rejected:.1%}, paired {paired:.1%}")
    assert 0.01 < rejected < 0.075 and 0.01 < paired < 0.08 and 0.91 < covered < 0.98


def test_ignoring_lemmas_would_cover_far_too_seldom():
    rng = np.random.default_rng(0)
    studies = (simulate(rng, **DESIGNS["10 whole tables"]) for _ in range(TRIALS))
    intervals = [share_interval(sample_of_items(first)) for first, *_ in studies]
    print(covered := np.mean([low < 0.5 < high for low, high in intervals]))
    assert covered < 0.6


def test_a_planted_effect_is_found_about_as_often_as_promised():
    rng = np.random.default_rng(0)
    found = [estimate(*samples(*simulate(rng, effect=0.75))) for _ in range(300)]
    promised = np.mean([each.detectable(1) for each in found])
    assert np.mean([each.value for each in found]) == pytest.approx(promised, rel=0.15)
    assert 0.7 < np.mean([each.p_value < 0.05 for each in found]) < 0.92


def test_blocks_of_losses_hold_their_level():
    rng, rejected = np.random.default_rng(0), []
    for _ in range(TRIALS):
        words, hardness = rng.integers(100, 400, (1, 50)).repeat(3, 0), rng.normal(5, 0.4, 50)
        losses = (hardness + rng.normal(0, 0.05, 50) + rng.normal(0, 0.01, (3, 1)) for _ in "ab")
        sides = (sample_of_totals(words * rng.normal(each, 0.03), words) for each in losses)
        rejected.append(estimate(*sides).p_value < 0.05)
    print(np.mean(rejected))
    assert 0.02 < np.mean(rejected) < 0.075


def test_one_run_a_side_is_the_paired_t_test_and_says_so():
    first, second, _ = simulate(np.random.default_rng(0), runs=1)
    result = estimate(*samples(first, second))
    assert result.p_value == pytest.approx(stats.ttest_rel(first[0], second[0]).pvalue)
    assert not result.is_testable


def test_rows_that_a_run_leaves_out_count_for_nothing():
    first, second, clusters = simulate(np.random.default_rng(0), sizes=[5] * 30)
    kept = np.arange(150) % 7 > 0
    kept[:5] = False  # a whole lemma
    masked = samples(*(np.where(kept, side, np.nan) for side in (first, second)), clusters)
    cut = samples(first[:, kept], second[:, kept], clusters[kept])
    assert estimate(*masked) == pytest.approx(estimate(*cut))


def test_a_single_lemma_gives_no_interval():
    sample = sample_of_items(np.array([[1.0, 0, 1], [1, 1, 0]]), np.zeros(3, int))
    assert np.isnan(share_interval(sample)).all() and not estimate(sample).is_testable


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])
    assert holm([0.04, 0.01], tests=5) == pytest.approx([0.16, 0.05])


def test_the_correlation_is_the_mean_of_spearmans_within_rows():
    outcome, predictor = np.random.default_rng(0).integers(0, 5, (2, 4, 7)).astype(float)
    np.fill_diagonal(outcome, np.nan)
    rows = zip(outcome, predictor, strict=True)
    expected = np.mean([stats.spearmanr(*row, nan_policy="omit").statistic for row in rows])
    assert correlation_within_rows(outcome, predictor)[0] == pytest.approx(expected)


def test_a_source_that_suits_all_targets_is_one_case_and_not_many():
    rng = np.random.default_rng(0)
    matrices = (rng.normal(0, 1, (2, 1, 6)) + rng.normal(0, 0.3, (2, 4, 6)) for _ in range(200))
    assert np.mean([correlation_within_rows(*pair)[1] < 0.05 for pair in matrices]) < 0.09
    planted = rng.normal(0, 1, (4, 6))
    assert correlation_within_rows(planted + rng.normal(0, 0.3, (4, 6)), planted)[1] < 0.01
