import random

import numpy as np
import pytest

from hf_xfer.inflection.calibration import Verdict, calibrated, fit_calibration, mixing_weight


def test_a_source_that_does_not_help_gets_no_weight():
    good, poor = np.array([0.9, 0.8, 0.01, 0.7]), np.array([0.3, 0.2, 0.01, 0.4])
    assert (mixing_weight(good, poor), mixing_weight(poor, good)) == (0, 1)


def test_calibration_corrects_overconfidence():
    rng = random.Random(0)
    chances = [rng.uniform(0.05, 0.95) for _ in range(3000)]
    stated = [p**3 / (p**3 + (1 - p) ** 3) for p in chances]
    verdicts = [Verdict(str(p), p, rng.random() < q) for p, q in zip(stated, chances, strict=True)]
    line, error = fit_calibration(verdicts)
    assert calibrated(stated, line) == pytest.approx(chances, abs=0.04)
    assert error < 0.03


def test_many_forms_of_a_few_lemmas_do_not_make_the_next_lemma_certain():
    def confidence(lemmas):
        line, _ = fit_calibration([Verdict(str(i % lemmas), 0.999, True) for i in range(300)])
        return calibrated(0.999, line)

    assert confidence(3) < 0.9 and confidence(300) > 0.99


def test_a_calibration_without_a_ceiling_is_plain_platt_scaling():
    assert calibrated(0.75, [2, 0]) == pytest.approx(0.9)
