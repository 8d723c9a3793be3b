"""Correcting an estimate for the rows that a member lacked when it was judged.

A member that leaves out two of six lemmas meets many more unknown tags, bundles and changes than
the finished model will. So held-out rows are sorted by how much of them had a precedent, and each
kind is weighted by how common it will be once the whole list is known.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from .calibration import Floats
from .edits import edit_between
from .word_lists import Row

# A row's level is how many of these the list shows in other lemmas: all its tags, its bundle, and
# its bundle with the same change to the lemma.
_KEYS = 3


class Precedents:
    """Which lemmas of a list show each tag, bundle and change."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.edits = {row: edit_between(row.lemma, row.form) for row in rows}

    def _keys(self, row: Row) -> list[list[Hashable]]:
        return [[*row.tags], [row.tags], [(row.tags, self.edits[row])]]

    def _counts(self, rows: Sequence[Row], seen: Sequence[Row]) -> Floats:
        """[rows, 3]: how many other lemmas of `seen` show its rarest tag, bundle and change."""
        lemmas: dict[Hashable, set[str]] = defaultdict(set)
        for row in seen:
            for keys in self._keys(row):
                for key in keys:
                    lemmas[key].add(row.lemma)
        counts = [
            min((len(lemmas[key]) - (row.lemma in lemmas[key]) for key in keys), default=0)
            for row in rows
            for keys in self._keys(row)
        ]
        return np.array(counts, float).reshape(-1, _KEYS)

    def levels(self, rows: Sequence[Row], seen: Sequence[Row]) -> list[int]:
        """Both are parts of the list."""
        levels: list[int] = (self._counts(rows, seen) > 0).sum(1).tolist()
        return levels

    def _shares(self, of_new_lemmas: bool) -> Floats:
        """How often each level will occur, in rows that are like the list's own."""
        rows = list(self.edits)
        counts, others = self._counts(rows, rows), len({row.lemma for row in rows}) - 1
        missing = (counts == 0).mean(0)
        if of_new_lemmas and others:
            # A new lemma has one more lemma to learn from than these had. That one takes away
            # the same part of what is missing as the last one did.
            with_one_fewer = missing + (counts == 1).mean(0) / others
            missing = np.maximum.accumulate(missing**2 / np.maximum(with_one_fewer, 1e-9))
        return np.diff([0, *missing, 1])

    def weights(self, levels: list[int], *, of_new_lemmas: bool) -> list[float]:
        """Weights with a mean of 1 that give each level its share, among those that occur."""
        if not levels:
            return []
        each = (self._shares(of_new_lemmas)[levels] + 1e-9) / np.bincount(levels)[levels]
        scaled: list[float] = (each / each.mean()).tolist()
        return scaled
