"""Ranking a list's rows by the odds that they are wrong.

The odds come from a logistic regression on each row's `Signs`. `scripts/fit_check.py` fits its
weights on mistakes planted in lists of many languages.
"""

import json
import math
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from ..cells import bundles_of
from ..counts.rewriter import Pair
from ..row import Row
from ..segments import Segments
from .signs import FOLDS, Examiner, Finding, Signs

WEIGHTS_FILE = "weights.json"
MISTAKES = Finding._fields[1:]
_ROWS_AT_ONCE = 5_000


class Suspect(NamedTuple):
    line: int
    lemma: str
    form: str
    tags: str
    suggestion: str
    field: str  # that the suggestion would replace: "form" or "tags"
    odds: float  # the logarithm of the odds that the row is wrong


def find_suspects(rows: Sequence[Row]) -> list[Suspect]:
    """The rows that look odd at all, worst first."""
    segments, typed = Segments(rows), bundles_of(rows)
    copies = defaultdict(list)  # a row that stands twice must not vouch for itself
    for row in rows:
        copies[Pair(segments.pack(row.lemma), segments.pack(row.form), row.tags)].append(row)
    suspects = []
    for part in _parts(list(copies)):
        for pair, odds, meant in _verdicts(part):
            is_form = meant.tags == pair.tags
            advice = (
                (segments.unpack(meant.new), "form") if is_form else (typed[meant.tags], "tags")
            )
            suspects += [
                Suspect(row.line, row.lemma, row.form, row.typed_tags, *advice, odds)
                for row in copies[pair]
            ]
    return sorted(suspects, key=lambda suspect: (-suspect.odds, suspect.line))


def _parts(pairs: list[Pair]) -> Iterator[list[Pair]]:
    """Random lemmas with all their rows, so that a long list needs no more memory."""
    tables = defaultdict(list)
    for pair in sorted(pairs):
        tables[pair.old].append(pair)
    shuffled = random.Random(0).sample(list(tables.values()), len(tables))
    ordered = [pair for table in shuffled for pair in table]
    size = math.ceil(len(ordered) / math.ceil(len(ordered) / _ROWS_AT_ONCE))
    return (ordered[start : start + size] for start in range(0, len(ordered), size))


def _verdicts(pairs: list[Pair]) -> Iterator[tuple[Pair, float, Pair]]:
    """Each odd pair, the log-odds that it is wrong, and what was probably meant."""
    named = json.loads(files(__package__).joinpath(WEIGHTS_FILE).read_bytes())
    weights = np.array([[named[kind][sign] for sign in Signs._fields] for kind in MISTAKES])
    constants = np.array([named[kind]["constant"] for kind in MISTAKES])
    examiner = Examiner(pairs)
    for fold in range(FOLDS):
        odd = [pair for pair in pairs[fold::FOLDS] if pair in examiner.odd]
        for pair, (signs, *repairs) in zip(odd, examiner.examine(odd, fold), strict=True):
            # The inverse hyperbolic sine keeps one extreme sign from outvoting the others.
            odds = weights @ np.arcsinh(signs) + constants
            if changes := [repairs[kind] for kind in (-odds).argsort() if repairs[kind] != pair]:
                yield pair, float(np.logaddexp.reduce(odds)), changes[0]
