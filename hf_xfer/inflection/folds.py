"""Which rows each member of an ensemble leaves out, so that it can be judged on them.

The forms of one lemma share its stem and its class. So a model is judged on new lemmas by leaving
out whole lemmas, and on gaps in a table by leaving out single cells of the lemmas that remain.
"""

import math
import random
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from .calibration import FEWEST_ITEMS
from .cells import Place
from .word_lists import Row

_FEWEST_FOLDS, _MOST_LEMMAS = 4, 150  # more in a fold would cost accuracy and tell little
_CELL_FOLDS, _MOST_CELLS = 8, 200  # a member leaves out one cell in eight, up to this many
# With so much of either kind in the dev rows, the training rows need not give it.
_ENOUGH_NEW_LEMMAS, _ENOUGH_NEW_CELLS = 10, 30


class Fold(NamedTuple):
    lemmas: frozenset[str] = frozenset()
    cells: frozenset[Place] = frozenset()

    def holds(self, row: Row) -> bool:
        return row.lemma in self.lemmas or row.cell in self.cells


def choose_folds(target: Sequence[Row], dev: Sequence[Row], count: int, seed: int) -> list[Fold]:
    """`count` folds. They are empty if the dev rows can judge alone."""
    lemmas, cells = sorted({row.lemma for row in target}), sorted({row.cell for row in target})
    rng, known = random.Random(f"folds {seed}"), set(lemmas)
    rng.shuffle(lemmas)
    rng.shuffle(cells)
    size = min(math.ceil(len(lemmas) / max(count, _FEWEST_FOLDS)), len(lemmas) - 1, _MOST_LEMMAS)
    if len({row.lemma for row in dev} - known) >= _ENOUGH_NEW_LEMMAS:
        size = 0
    folds = [Fold(frozenset(lemmas[index * size :][:size])) for index in range(count)]
    if sum(row.lemma in known for row in dev) >= _ENOUGH_NEW_CELLS:
        return folds
    with_cells = [
        fold._replace(cells=_spare_cells(cells, index, fold)) for index, fold in enumerate(folds)
    ]
    return with_cells if sum(len(fold.cells) for fold in with_cells) >= FEWEST_ITEMS else folds


def _spare_cells(cells: list[Place], index: int, fold: Fold) -> frozenset[Place]:
    """The share of `cells` that falls to member `index`. Each lemma keeps at least one."""
    remaining = Counter(lemma for lemma, _ in cells)
    chosen: set[Place] = set()
    for lemma, tags in cells[index % _CELL_FOLDS :: _CELL_FOLDS]:
        if lemma not in fold.lemmas and remaining[lemma] > 1 and len(chosen) < _MOST_CELLS:
            remaining[lemma] -= 1
            chosen.add((lemma, tags))
    return frozenset(chosen)


def giveaways(source: Sequence[Row], held_out: Sequence[Row], lemmas: frozenset[str]) -> list[bool]:
    """Which source rows show a held-out pair of words, or any word of one of `lemmas`.

    Tags do not count: the source may write them in its own way, or under a cipher.
    """
    pairs = {(row.lemma, row.form) for row in held_out}
    words = lemmas | {row.form for row in held_out if row.lemma in lemmas}
    return [
        (row.lemma, row.form) in pairs
        or (row.form, row.lemma) in pairs
        or row.lemma in words
        or row.form in words
        for row in source
    ]
