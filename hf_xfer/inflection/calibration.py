"""What held-out rows say about a model's probabilities: how to mix them, how far to trust them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
FEWEST_ITEMS = 10
_BINS = 5


class Verdict(NamedTuple):
    """A model's best form for one held-out row."""

    group: str  # its lemma if that is new, because a lemma's forms fail together; else its cell
    probability: float
    is_right: bool
    weight: float = 1.0  # how much it counts
    has_unseen_tag: bool = False  # then no confidence is claimed, so there is none to calibrate


def mixing_weight(first: Floats, second: Floats, caution: float = 0) -> float:
    """The share of the second of two models, from their probabilities of held-out forms.

    It maximises the chance that the mixture is right, counting items softly. `caution` counts as
    so many items for each model. Without it, one that does not help gets no share at all.
    """
    if not len(first):
        return 0.5
    weights = np.linspace(0, 1, 11)
    mixed = (1 - weights[:, None]) * first + weights[:, None] * second
    # The floor keeps forms that neither model could ever get from deciding.
    fit = np.log(mixed + 0.05).sum(1) + caution * np.log(weights * (1 - weights) + 0.01)
    return round(float(weights[fit.argmax()]), 1)


def _features(probabilities: ArrayLike) -> Floats:
    clipped = np.clip(np.asarray(probabilities, float), 1e-6, 1 - 1e-6)
    return np.stack([np.log(clipped / (1 - clipped)), np.ones_like(clipped)], -1)


def calibrated(probabilities: ArrayLike, calibration: Sequence[float]) -> Floats:
    """The chance that a best form is right, given the model's probability for it.

    `calibration` is a slope and an intercept on logits, then a ceiling. Format 1 has no ceiling.
    """
    slope, intercept, ceiling = [*calibration, 1.0][:3]
    confidences: Floats = ceiling / (1 + np.exp(-_features(probabilities) @ [slope, intercept]))
    return confidences


def _platt(verdicts: Sequence[Verdict]) -> list[float]:
    """Platt scaling under a ceiling, pulled gently towards leaving the probabilities as they are.

    A model can be sure of a whole table and wrong about all of it. However many forms of six
    lemmas were right, the seventh may be irregular, so the number of groups sets the ceiling.
    """
    from scipy.optimize import minimize

    groups, probabilities, outcomes, weights, _ = zip(*verdicts, strict=True)
    ceiling = 1 - 0.5 / (len(set(groups)) + 1)  # Jeffreys' estimate after so many successes
    unchanged, chances, right = np.array([1.0, 0.0]), np.array(probabilities), np.array(outcomes)

    def loss(line: Floats) -> float:
        confidences = calibrated(chances, [*line, ceiling])
        penalty = ((line - unchanged) ** 2).sum() / 2
        return float(penalty - np.log(np.where(right, confidences, 1 - confidences)) @ weights)

    return [*minimize(loss, unchanged, bounds=[(0.01, 10), (-20, 20)]).x.tolist(), ceiling]


def calibration_error(confidences: ArrayLike, outcomes: ArrayLike) -> float:
    """The mean gap between confidence and accuracy, over bins of equal size."""
    gaps = (np.asarray(confidences) - np.asarray(outcomes))[np.argsort(confidences)]
    return float(sum(abs(part.sum()) for part in np.array_split(gaps, _BINS)) / len(gaps))


def fit_calibration(verdicts: Sequence[Verdict]) -> tuple[list[float] | None, float | None]:
    """A calibration, and its error on groups that it was not fitted to, where there are enough."""
    verdicts = [verdict for verdict in verdicts if not verdict.has_unseen_tag]
    if len(verdicts) < FEWEST_ITEMS:
        return None, None
    calibration = [round(number, 4) for number in _platt(verdicts)]
    groups, chances, right, *_ = map(np.array, zip(*verdicts, strict=True))
    folds, crossed = np.unique(groups, return_inverse=True)[1] % _BINS, np.zeros(len(right))
    if not folds.any():
        return calibration, None
    for fold in np.unique(folds):
        others = [verdicts[at] for at in np.flatnonzero(folds != fold)]
        crossed[folds == fold] = calibrated(chances[folds == fold], _platt(others))
    return calibration, round(calibration_error(crossed, right), 4)
