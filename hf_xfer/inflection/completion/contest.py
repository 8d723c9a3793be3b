"""Paradigm completion: known forms improve the guesses in their table and in their column.

The model stays as it is. Its best few forms compete with those that analogy suggests, in one
softmax that also has a place for "none of these". So the winner's share is its confidence.
"""

import itertools
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib import resources
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..open_inflector import OpenInflector
from ..prediction import Candidate
from ..row import Row
from ..segments import Segments
from .evidence import PartialTable
from .features import KINDS, Analogy, Evidence
from .word_list import WordList, as_bundle

_GUESSES = 4  # of the model, for each cell
_CELLS_AT_ONCE = 2_000
WEIGHTS_FILE = "weights.json"  # written by scripts/fit_completion.py
# By group, then by feature. They are the same for every language.
Weights = dict[str, Tensor]


class Contest(NamedTuple):
    """The evidence for many cells, as tensors."""

    merits: Tensor  # [suggestions, features]
    cell: Tensor  # [suggestions]: whose suggestion each is
    rank: Tensor  # [suggestions]: its place among that cell's
    analogies: Tensor  # [votes, features]
    ballot: Tensor  # [votes]: the suggestion times the number of kinds, plus the kind
    doubts: Tensor  # [cells, features]

    @classmethod
    def of(cls, cells: Sequence[Evidence]) -> "Contest":
        def floats(rows: Sequence[Sequence[float]]) -> Tensor:
            return torch.from_numpy(np.array(rows, np.float32))

        counts = torch.tensor([len(cell.forms) for cell in cells])
        starts = counts.cumsum(0) - counts
        ballots = [
            (start + vote.suggestion) * len(KINDS) + vote.kind
            for start, cell in zip(starts.tolist(), cells, strict=True)
            for vote in cell.votes
        ]
        owners = torch.repeat_interleave(counts)
        analogies = floats([vote.analogy for cell in cells for vote in cell.votes])
        return cls(
            floats([merits for cell in cells for merits in cell.merits]),
            owners,
            torch.arange(len(owners)) - starts[owners],
            analogies.view(-1, len(Analogy._fields)),
            torch.tensor(ballots, dtype=torch.long),
            floats([cell.doubts for cell in cells]),
        )

    def log_chances(self, weights: Weights) -> Tensor:
        """[cells, 1 + suggestions]. The first column is the chance that none is right."""
        kinds = self.ballot % len(KINDS)
        strengths = (self.analogies @ weights["analogy"] + weights["kind"][kinds]).exp()
        tallies = torch.zeros(len(self.merits) * len(KINDS)).index_add(0, self.ballot, strengths)
        # Analogies tend to fail together, so each further vote of a kind adds less.
        support = tallies.view(-1, len(KINDS)).log1p() @ weights["support"]
        scores = torch.full((len(self.doubts), int(self.rank.max()) + 1), -torch.inf)
        scores[self.cell, self.rank] = self.merits @ weights["merits"] + support
        return torch.cat([(self.doubts @ weights["doubts"]).unsqueeze(1), scores], 1).log_softmax(1)


def saved_weights() -> Weights:
    groups = json.loads(resources.files(__package__ or "").joinpath(WEIGHTS_FILE).read_bytes())
    return {name: torch.tensor(list(group.values())) for name, group in groups.items()}


def gather_evidence(
    inflector: OpenInflector, gaps: Sequence[Row], known: Sequence[Row]
) -> Iterator[Evidence]:
    """For each of `gaps`. `known` is the whole word list, learnt or not."""
    lemmas, segments = {row.lemma for row in gaps}, Segments(known)
    rows = [*gaps, *(row for row in known if row.lemma in lemmas)]
    found = inflector.predict(rows, beams=_GUESSES, n_best=_GUESSES)
    confidences = inflector.confidences(gaps, [best for best, *_ in found[: len(gaps)]])
    guesses: dict[str, dict[frozenset[str], list[Candidate]]] = defaultdict(dict)
    for row, (best, *others) in zip(rows, found, strict=True):
        guesses[segments.pack(row.lemma)][as_bundle(row.tags)] = [
            each._replace(form=segments.pack(each.form))
            for each in (best, *(other for other in others if other.form))
        ]
    learnt = {(row.cell, row.form) for row in map(segments.packed, inflector.lexicon)}
    words = WordList(map(segments.packed, known), learnt)
    tables = {
        each: PartialTable(each, words.tables[each], guesses[each], words) for each in guesses
    }
    for row, confidence in zip(gaps, confidences, strict=True):
        evidence = tables[segments.pack(row.lemma)].evidence(as_bundle(row.tags), confidence)
        yield evidence._replace(forms=list(map(segments.unpack, evidence.forms)))


def complete(
    inflector: OpenInflector, gaps: Sequence[Row], known: Sequence[Row]
) -> list[tuple[str, float]]:
    """The best form for each of `gaps`, and the chance that it is right."""
    evidence, weights = gather_evidence(inflector, gaps, known), saved_weights()
    winners: list[tuple[str, float]] = []
    for _ in range(0, len(gaps), _CELLS_AT_ONCE):
        cells = list(itertools.islice(evidence, _CELLS_AT_ONCE))
        chances, ranks = Contest.of(cells).log_chances(weights)[:, 1:].exp().max(1)
        winners += [
            (cell.forms[rank], chance if cell.is_vouched_for else 0.0)
            for cell, rank, chance in zip(cells, ranks.tolist(), chances.tolist(), strict=True)
        ]
    return winners
