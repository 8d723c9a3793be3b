import numpy as np
import pytest
from scipy.stats import binomtest

from hf_xfer.inflection.calibration import Verdict
from hf_xfer.inflection.expectation import accuracy_of, accuracy_range, with_better_odds


@pytest.mark.parametrize("lemmas", [3, 6, 30])
@pytest.mark.parametrize("shape", [(0.6, 0.3), (8, 4)])
def test_the_range_covers_the_accuracy_when_forms_share_a_lemma(lemmas, shape):
    rng, covered = np.random.default_rng(0), []
    for _ in range(200):
        chances = rng.beta(*shape, lemmas)  # their mean is 2/3
        outcomes = rng.random((lemmas, 20)) < chances[:, None]
        low, high = accuracy_range(
            [Verdict(str(lemma), 1, right) for (lemma, _), right in np.ndenumerate(outcomes)]
        )
        covered.append(low <= 2 / 3 <= high)
    assert np.mean(covered) >= 0.92


def test_with_one_form_a_lemma_the_range_is_the_exact_binomial_one():
    verdicts = [Verdict(str(lemma), 1, lemma < 30) for lemma in range(50)]
    assert accuracy_range(verdicts) == pytest.approx(binomtest(30, 50).proportion_ci(), abs=1e-4)


def test_better_odds_keep_the_total_weight():
    verdicts = with_better_odds([Verdict("a", 0.5, is_right) for is_right in (True, False)], 3)
    assert accuracy_of(verdicts) == pytest.approx(0.75)
    assert sum(verdict.weight for verdict in verdicts) == pytest.approx(2)


def test_six_lemmas_that_agree_leave_room_for_another_kind():
    verdicts = [Verdict(str(at % 6), 0.9, at > 2) for at in range(300)]
    assert accuracy_range(verdicts)[0] < 0.8
