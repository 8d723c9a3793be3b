"""Intervals and tests for scores that vary both by run and by test item.

Runs and items are crossed random effects (Clark 1973). The variance of a mean, or of a difference
on the same items, is the cluster-robust variance over items plus each side's variance over runs,
less the run-by-item noise that both contain. Degrees of freedom are Satterthwaite's.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

ALPHA, POWER = 0.05, 0.8
Scores = NDArray[np.float64]  # [runs, items]
Clusters = NDArray[np.int64]  # [items]: items with one number are not independent


class Estimate(NamedTuple):
    value: float
    error: float  # standard error
    freedom: float
    has_run_variance: bool  # false with one run a side: then only the items' variance is known

    def margin(self, alpha: float = ALPHA) -> float:
        return float(stdtrit(self.freedom, 1 - alpha / 2)) * self.error

    @property
    def interval(self) -> tuple[float, float]:
        return self.value - self.margin(), self.value + self.margin()

    @property
    def p_value(self) -> float:
        return float(2 * stdtr(self.freedom, -abs(self.value) / self.error))

    def detectable(self, tests: int) -> float:
        """The smallest true difference that would usually be found among so many tests."""
        return self.margin(ALPHA / tests) + float(stdtrit(self.freedom, POWER)) * self.error


def estimate(
    scores: Scores,
    minus: Scores | None = None,
    clusters: Clusters | None = None,
    *,
    paired: bool = False,
) -> Estimate:
    """The mean of `scores`, less that of `minus`.

    With `paired`, their rows share a training sample.
    """
    if paired and minus is not None:
        scores, minus = scores - minus, None
    sides = [scores] if minus is None else [scores, -minus]
    items = scores.shape[1]
    labels = np.arange(items) if clusters is None else np.unique(clusters, return_inverse=True)[1]
    groups = int(labels.max()) + 1
    correction = groups / max(1, groups - 1)
    # What each cluster adds to the error of each run's mean: [runs, clusters] for each side.
    shares = [
        np.array([np.bincount(labels, run - run.mean()) for run in side]) / items for side in sides
    ]
    by_items = correction * float((np.sum([each.mean(0) for each in shares], 0) ** 2).sum())
    variance, spread = by_items, by_items**2 / max(1, groups - 1)
    for side, share in zip(sides, shares, strict=True):
        if (runs := len(side)) > 1:
            by_runs = side.mean(1).var(ddof=1) / runs
            variance += max(0, by_runs - correction * share.var(0, ddof=1).sum() / runs)
            spread += by_runs**2 / (runs - 1)
    # Identical answers on every item still leave about one item's worth of doubt.
    variance = max(variance, 1 / groups**2)
    freedom = np.clip(variance**2 / spread if spread else groups, 1, max(1, groups - 1))
    value = sum(side.mean() for side in sides)
    return Estimate(
        float(value), float(np.sqrt(variance)), float(freedom), min(map(len, sides)) > 1
    )


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the whole family has at most the nominal chance of a false find."""
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return [min(1.0, float(value)) for value in adjusted[np.argsort(order)]]
