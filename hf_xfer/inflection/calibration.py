"""What held-out rows say about a model's probabilities: how to mix them, how far to trust them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
_FEWEST_ITEMS = 10
_BINS = 5


def source_weight(alone: Floats, helped: Floats) -> float:
    """The share of the members that read the source, from both halves' held-out log-likelihoods.

    It maximises the chance that the mixture is right, counting items softly. A source that does
    not help gets none, which leaves exactly the members that never saw it.
    """
    if not len(alone):
        return 0.5
    weights = np.linspace(0, 1, 11)[:, None]
    mixed = (1 - weights) * np.exp(alone) + weights * np.exp(helped)
    # The floor keeps forms that neither half could ever get from deciding.
    return round(float(weights[np.log(mixed + 0.05).sum(1).argmax(), 0]), 1)


def _features(probabilities: ArrayLike) -> Floats:
    clipped = np.clip(np.asarray(probabilities, float), 1e-6, 1 - 1e-6)
    return np.stack([np.log(clipped / (1 - clipped)), np.ones_like(clipped)], -1)


def calibrated(probabilities: ArrayLike, calibration: ArrayLike) -> Floats:
    """The chance that a best form is right, given the model's probability for it."""
    confidences: Floats = 1 / (1 + np.exp(-_features(probabilities) @ np.asarray(calibration)))
    return confidences


def _platt(probabilities: Floats, outcomes: Floats) -> Floats:
    """Platt scaling, pulled gently towards leaving the probabilities as they are."""
    from scipy.optimize import minimize

    features, unchanged = _features(probabilities), np.array([1.0, 0.0])

    def loss(line: Floats) -> float:
        logits = features @ line
        penalty = ((line - unchanged) ** 2).sum() / 2
        return float((np.logaddexp(0, logits) - outcomes * logits).sum() + penalty)

    line: Floats = minimize(loss, unchanged, bounds=[(0.01, 10), (-20, 20)]).x
    return line


def calibration_error(confidences: ArrayLike, outcomes: ArrayLike) -> float:
    """The mean gap between confidence and accuracy, over bins of equal size."""
    gaps = (np.asarray(confidences) - np.asarray(outcomes))[np.argsort(confidences)]
    return float(sum(abs(part.sum()) for part in np.array_split(gaps, _BINS)) / len(gaps))


def fit_calibration(
    probabilities: Sequence[float], outcomes: Sequence[bool]
) -> tuple[list[float] | None, float | None]:
    """Slope and intercept, and their calibration error on items that they were not fitted to."""
    if len(outcomes) < _FEWEST_ITEMS:
        return None, None
    chances, right = np.array(probabilities), np.array(outcomes, float)
    folds, crossed = np.arange(len(right)) % _BINS, np.zeros(len(right))
    for fold in range(_BINS):
        line = _platt(chances[folds != fold], right[folds != fold])
        crossed[folds == fold] = calibrated(chances[folds == fold], line)
    return _platt(chances, right).round(4).tolist(), round(calibration_error(crossed, right), 4)
