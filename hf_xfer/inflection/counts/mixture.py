"""A mixture of count-based experts, after Neubig & Dyer (2016).

An event is seen in several contexts, such as "after the letters ab" or "in the plural". Each
context is an expert, who predicts the outcomes that it has had before. How far to trust each kind
of expert is learned by predicting each fold of the events from the others.
"""

from collections.abc import Hashable, Iterable, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array

from ..calibration import Floats

Context = tuple[Hashable, ...]  # the first item is its kind, as a number from 0
Indices = NDArray[np.intp]

_EVENTS_FITTED = 8_000
_FITTING_STEPS = 25


class Mixture[Outcome: Hashable]:
    def __init__(
        self, events: Iterable[list[Context]], outcomes: Sequence[Outcome], folds: Sequence[int]
    ) -> None:
        self.contexts: dict[Context, int] = {}
        number = self.contexts.setdefault
        self.shown = self._matrix([[number(c, len(self.contexts)) for c in e] for e in events])
        self.kinds = np.array([context[0] for context in self.contexts], np.intp)
        self.outcomes = list(dict.fromkeys(outcomes))
        self.numbers = {outcome: number for number, outcome in enumerate(self.outcomes)}
        self.actual, self.folds = self.numbered(outcomes), np.array(folds)
        self.floor = 1 / (len(outcomes) * (len(self.outcomes) + 1))  # for what no expert expects
        self.total = self._counts(np.ones(len(outcomes), bool))
        self.trust = self._fitted_trust()
        self._votes: dict[int | None, csr_array] = {}

    def _matrix(self, events: list[list[int]]) -> csr_array:
        """[events, contexts], with a 1 for each context of an event."""
        starts = np.cumsum([0, *map(len, events)])
        columns = np.fromiter(chain.from_iterable(events), np.intp, starts[-1])
        return csr_array(
            (np.ones(len(columns)), columns, starts), (len(events), len(self.contexts))
        )

    def numbered(self, outcomes: Iterable[Outcome]) -> Indices:
        """Columns of `predict`. The last one is for any outcome that has never occurred."""
        return np.array([self.numbers.get(each, len(self.numbers)) for each in outcomes], np.intp)

    def _counts(self, chosen: NDArray[np.bool_]) -> csr_array:
        """[contexts, outcomes + 1]."""
        outcomes = np.repeat(self.actual[chosen], np.diff(self.shown.indptr)[chosen])
        places = self.shown[chosen].indices, outcomes
        return csr_array(
            (np.ones(len(outcomes)), places), (len(self.kinds), len(self.outcomes) + 1)
        )

    def _without(self, fold: int | None) -> csr_array:
        return self.total - self._counts(self.folds == fold)

    def _fitted_trust(self) -> Floats:
        """[kinds, features]: an expert's weight is exp(trust of its kind · its features)."""
        step = -(-len(self.folds) // _EVENTS_FITTED)
        sample = np.arange(len(self.folds)) % step == 0
        parts = [self._held_out(sample, fold) for fold in np.unique(self.folds)]
        events, kinds, features, chances = map(np.concatenate, zip(*parts, strict=True))
        events, width = np.unique(events, return_inverse=True)[1], features.shape[1]
        columns = (kinds[:, None] * width + np.arange(width)).ravel()
        size, starts = (self.kinds.max() + 1) * width, np.arange(len(kinds) + 1) * width
        design = csr_array((features.ravel(), columns, starts), (len(kinds), size))
        chances += self.floor

        def loss(trust: Floats) -> tuple[float, Floats]:
            weights = np.exp(design @ trust)
            right, total = np.bincount(events, weights * chances), np.bincount(events, weights)
            slopes = weights * (1 / total[events] - chances / right[events])
            penalty = trust @ trust / 10
            return float(np.log(total / right).sum() + penalty), slopes @ design + trust / 5

        options = {"bounds": [(-15, 15)] * size, "options": {"maxiter": _FITTING_STEPS}}
        fitted: Floats = minimize(loss, np.zeros(size), jac=True, **options).x
        return fitted.reshape(-1, width)

    def _held_out(
        self, sample: NDArray[np.bool_], fold: int
    ) -> tuple[Indices, Indices, Floats, Floats]:
        """For each expert of each event of a fold: the event, the expert's kind and features, and
        the chance that it gives to the actual outcome."""
        counts, chosen = self._without(fold), np.flatnonzero(sample & (self.folds == fold))
        shown, seen = self.shown[chosen], counts.sum(1)
        is_known = seen[shown.indices] > 0
        events, contexts = (
            np.repeat(chosen, np.diff(shown.indptr))[is_known],
            shown.indices[is_known],
        )
        right = counts[contexts, self.actual[events]] if len(events) else np.zeros(0)
        return events, self.kinds[contexts], _features(counts[contexts]), right / seen[contexts]

    def predict(self, events: Iterable[list[Context]], without: int | None = None) -> Floats:
        """[events, outcomes + 1]: probabilities, from the events of all folds but `without`."""
        known = self.contexts.get
        numbers = [[n for n in map(known, event) if n is not None] for event in events]
        return self._mixed(self._matrix(numbers), without)

    def own_chances(self) -> Floats:
        """The probability of each event's outcome, from the other folds."""
        chances = np.zeros(len(self.folds))
        for fold in np.unique(self.folds).tolist():
            chosen = np.flatnonzero(self.folds == fold)
            mixed = self._mixed(self.shown[chosen], fold)
            chances[chosen] = mixed[np.arange(len(chosen)), self.actual[chosen]]
        return chances

    def _mixed(self, shown: csr_array, without: int | None) -> Floats:
        if without not in self._votes:
            counts = self._without(without)
            weights = np.exp((_features(counts) * self.trust[self.kinds]).sum(1))
            self._votes[without] = (counts * (weights / counts.sum(1).clip(1))[:, None]).tocsr()
        votes = (shown @ self._votes[without]).toarray()
        mixed: Floats = votes / votes.sum(1, keepdims=True).clip(1e-300) + self.floor
        return mixed


def _features(counts: csr_array) -> Floats:
    """[contexts, 4]: how often a context has occurred, and how varied its outcomes were."""
    seen, distinct = counts.sum(1).clip(1), np.diff(counts.indptr).clip(1)
    return np.stack([np.ones(len(seen)), np.log(seen) / 3, np.log(distinct), distinct == 1], 1)
