"""Intervals and tests for scores that vary both by run and by test item.

Runs and items are crossed random effects (Clark 1973), and items come in clusters, such as the rows
of one lemma. The variance of a mean, or of a difference on the same items, is the jackknife
variance over clusters plus each side's variance over runs, less the run-by-item noise that both
contain. Degrees of freedom are Satterthwaite's.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtr, stdtrit

ALPHA, POWER = 0.05, 0.8
_ROUNDING = 1e-20  # a variance below this is zero
Floats = NDArray[np.float64]
Clusters = NDArray[np.int64]  # [items]: items with one number are not independent


class Sample(NamedTuple):
    """All that an estimate needs of one cell's runs."""

    means: Floats  # [runs]
    errors: Floats  # [runs, clusters]: what each cluster adds to the error of each run's mean
    clusters: float  # how many of equal size would say as much
    items: float
    is_trained: bool = True  # a baseline has no seed, so one run of it is all that there is

    @property
    def mean(self) -> float:
        return float(self.means.mean())


def sample_of_totals(totals: ArrayLike, counts: ArrayLike) -> Sample:
    """From each cluster's summed score and its number of items, both [runs, clusters]."""
    sums, sizes = np.asarray(totals, float), np.asarray(counts, float)
    items = sizes.sum(1, keepdims=True)
    means = sums.sum(1, keepdims=True) / items
    clusters = np.count_nonzero(sizes, axis=1, keepdims=True)
    # How far a run's mean moves when a cluster is left out, scaled as the jackknife does.
    moves = (sums - means * sizes) / np.maximum(items - sizes, 1)
    effective = 1 / ((sizes / items) ** 2).sum(1)
    errors = moves * np.sqrt((clusters - 1) / clusters)
    return Sample(means[:, 0], errors, float(effective.min()), float(items.min()))


def sample_of_items(scores: Floats, clusters: Clusters | None = None) -> Sample:
    """From scores [runs, items], which are NaN where a run leaves an item out."""
    totals, counts = np.nan_to_num(scores), ~np.isnan(scores)
    if clusters is None:
        return sample_of_totals(totals, counts)
    return sample_of_totals(
        [np.bincount(clusters, run) for run in totals],
        [np.bincount(clusters, run) for run in counts],
    )


def as_scores(outcomes: Iterable[str]) -> Floats:
    """The outcomes of records as [runs, items] of 0 and 1, and NaN where an item is left out."""
    codes = np.array([np.frombuffer(text.encode(), np.uint8) for text in outcomes])
    return np.where(codes == ord("-"), np.nan, codes == ord("1"))


class Estimate(NamedTuple):
    value: float
    error: float  # standard error; NaN with a single cluster, which says nothing of others
    freedom: float
    has_run_variance: bool  # false with one run a side: then only the items' variance is known

    @property
    def is_testable(self) -> bool:
        return self.has_run_variance and not math.isnan(self.error)

    def margin(self, alpha: float = ALPHA) -> float:
        return float(stdtrit(self.freedom, 1 - alpha / 2)) * self.error

    @property
    def interval(self) -> tuple[float, float]:
        margin = self.margin()
        return self.value - margin, self.value + margin

    @property
    def p_value(self) -> float:
        return float(2 * stdtr(self.freedom, -abs(self.value) / self.error))

    def detectable(self, tests: int) -> float:
        """The smallest true difference that would usually be found among so many tests."""
        return self.margin(ALPHA / tests) + float(stdtrit(self.freedom, POWER)) * self.error


def estimate(first: Sample, second: Sample | None = None, *, paired: bool = False) -> Estimate:
    """The mean of `first`, less that of `second` on the same items.

    With `paired`, each run of one shares its training sample with the same run of the other.
    """
    sides = [first]
    if second and paired:
        means, errors = first.means - second.means, first.errors - second.errors
        sides = [first._replace(means=means, errors=errors)]
    elif second:
        sides.append(second._replace(means=-second.means, errors=-second.errors))
    # Rounded, so that equal scores differ by nothing whatever the order of their sums.
    value = round(sum(side.mean for side in sides), 12)
    has_run_variance = all(len(side.means) > 1 or not side.is_trained for side in sides)
    if first.clusters == 1:
        return Estimate(value, math.nan, 1, has_run_variance)
    item_freedom = max(1, first.clusters - 1)
    by_items = float((np.sum([side.errors.mean(0) for side in sides], 0) ** 2).sum())
    variance, spread = by_items, by_items**2 / item_freedom
    for side in sides:
        if (runs := len(side.means)) > 1:
            by_runs = side.means.var(ddof=1) / runs
            variance += max(0, by_runs - side.errors.var(0, ddof=1).sum() / runs)
            spread += by_runs**2 / (runs - 1)
    # Even the steadiest result leaves an item's worth of doubt. If all clusters agree exactly,
    # nothing shows how alike the items of one are, so it is a cluster's worth.
    variance = max(variance, 1 / (first.items if variance > _ROUNDING else first.clusters) ** 2)
    freedom = min(max(1, variance**2 / spread), item_freedom) if spread else item_freedom
    return Estimate(value, math.sqrt(variance), float(freedom), has_run_variance)


def share_interval(sample: Sample) -> tuple[float, float]:
    """The interval of an accuracy, which is lopsided near 0 and 1.

    It is Wilson's, for as many independent items as would give the same standard error.
    """
    share, error, freedom, _ = estimate(sample)
    if math.isnan(error):
        return math.nan, math.nan
    items = share * (1 - share) / error**2 or sample.clusters
    pull = float(stdtrit(freedom, 1 - ALPHA / 2)) ** 2 / items
    margin = math.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low, high = ((share + pull / 2 + sign * margin) / (1 + pull) for sign in (-1, 1))
    return min(max(0, low), share), max(min(1, high), share)


def holm(p_values: Sequence[float], tests: int = 0) -> list[float]:
    """Adjusted so that the whole family has at most the nominal chance of a false find.

    `tests` is the size of the family, if these were picked from a larger one.
    """
    order = np.argsort(p_values)
    factors = max(tests, len(order)) - np.arange(len(order))
    adjusted = np.maximum.accumulate(np.asarray(p_values)[order] * factors)
    return [min(1.0, float(value)) for value in adjusted[np.argsort(order)]]


def correlation_within_rows(outcome: Floats, predictor: Floats) -> tuple[float, float]:
    """The mean over rows of two matrices' rank correlation, and its p-value. NaN marks a gap.

    The entries of a row, or of a column, are not independent. So the test shuffles whole columns
    of `predictor`, as Mantel's does.
    """
    shuffles, columns = 1999, np.arange(outcome.shape[1])
    orders = np.random.default_rng(0).permuted(np.tile(columns, (shuffles, 1)), axis=1)
    predictor = np.where(np.isnan(outcome), np.nan, predictor)
    by_row = np.array(
        [
            _correlations(_ranks(first), _ranks(second)[np.vstack([columns, orders])])
            for first, second in zip(outcome, predictor, strict=True)
        ]
    )  # [rows, 1 + shuffles]
    if not (usable := ~np.isnan(by_row[:, 0])).any():
        return math.nan, math.nan
    means = np.nan_to_num(by_row[usable]).mean(0)
    return float(means[0]), float(np.mean(abs(means) >= abs(means[0]) - 1e-9))


def _ranks(values: Floats) -> Floats:
    below, equal = ((compare(values, values[:, None])).sum(1) for compare in (np.less, np.equal))
    return np.where(np.isnan(values), np.nan, below + equal / 2)


def _correlations(first: Floats, second: Floats) -> Floats:
    """Pearson's, of `first` with each row of `second`, where both have a value."""
    is_there = ~np.isnan(first + second)
    with np.errstate(invalid="ignore", divide="ignore"):
        x, y = (
            is_there * (side - side.sum(1, keepdims=True) / is_there.sum(1, keepdims=True))
            for side in (np.where(is_there, first, 0), np.where(is_there, second, 0))
        )
        result: Floats = (x * y).sum(1) / np.sqrt((x * x).sum(1) * (y * y).sum(1))
    return result
