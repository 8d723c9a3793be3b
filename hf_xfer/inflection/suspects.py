"""Finding mistakes in a word list, by predicting each row from the others.

A row is suspect not when it is surprising, as every irregular form is, but when one small mistake
would explain it much better: a typo in a form that we expect, or the tags of another cell.
"""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .cells import Tags, bundles_of
from .counts.cell_guesser import CellGuesser
from .counts.rewriter import Pair, Rewriter, State
from .row import Row
from .segments import Segments

_FOLDS = 10
_ROWS_AT_ONCE = 5_000
_UNSURPRISING = 0.15  # a row whose every step is likelier than this is not examined
_PLACES_REPAIRED, _CELLS_TRIED = 2, 3
# How often we expect each kind of mistake in a row.
_TYPOS, _WRONG_TAGS, _OTHER_WORDS = 0.02, 0.005, 0.001


class Suspect(NamedTuple):
    line: int
    lemma: str
    form: str
    tags: str
    suggestion: str
    field: str  # that the suggestion would replace: "form" or "tags"
    odds: float  # the logarithm of the odds that the row is wrong


class Repair(NamedTuple):
    pair: Pair
    log_chance: float  # that someone who meant `pair` wrote the row instead


def find_suspects(rows: Sequence[Row]) -> list[Suspect]:
    """The rows that look odd at all, worst first."""
    segments, typed = Segments(rows), bundles_of(rows)
    copies = defaultdict(list)  # a row that stands twice must not vouch for itself
    for row in rows:
        copies[Pair(segments.pack(row.lemma), segments.pack(row.form), row.tags)].append(row)
    suspects = []
    for part in _parts(list(copies)):
        for pair, (odds, meant) in Checker(part).verdicts().items():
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


class Checker:
    def __init__(self, pairs: list[Pair]) -> None:
        self.pairs, self.folds = pairs, [number % _FOLDS for number in range(len(pairs))]
        self.rewriter, self.guesser = Rewriter(pairs, self.folds), CellGuesser(pairs, self.folds)
        self.letters = Counter(letter for pair in pairs for letter in f"{pair.new}\n")
        self.bundles = Counter(pair.tags for pair in pairs)
        self.tags = Counter(tag for pair in pairs for tag in pair.tags)

    def verdicts(self) -> dict[Pair, tuple[float, Pair]]:
        """For each odd pair, the log-odds that it is wrong, and what was probably meant."""
        is_odd = self.rewriter.least_chances() < _UNSURPRISING
        odd = {
            pair: fold
            for pair, fold, surprises in zip(self.pairs, self.folds, is_odd, strict=True)
            if surprises or self._has_new_tag(pair.tags)
        }
        first = self._judge(odd)
        # Mistakes make other mistakes look ordinary, so the suspects are judged again without them.
        self.rewriter.distrust([pair in first and first[pair][0] > 0 for pair in self.pairs])
        return self._judge({pair: odd[pair] for pair in first if first[pair][0] > -4})

    def _judge(self, folds: dict[Pair, int]) -> dict[Pair, tuple[float, Pair]]:
        verdicts = {}
        for fold in set(folds.values()):
            pairs = [pair for pair in folds if folds[pair] == fold]
            forms = self.rewriter.search([State(pair.old, pair.tags) for pair in pairs], fold)
            cells = self.guesser.guess(pairs, _CELLS_TRIED + 1, fold)
            for pair, expected, bundles in zip(pairs, forms, cells, strict=True):
                repairs = [
                    *self._typos(pair, fold, expected),
                    *self._other_word(pair, expected),
                    *(self._wrong_tags(pair, tags) for tags in bundles if tags != pair.tags),
                ]
                if repairs:
                    tried = [pair, *(repair.pair for repair in repairs)]
                    scores = self.rewriter.log_probabilities(tried, fold)
                    odds = scores[1:] + [repair.log_chance for repair in repairs] - scores[0]
                    verdicts[pair] = float(np.logaddexp.reduce(odds)), tried[1 + odds.argmax()]
        return verdicts

    def _typos(self, pair: Pair, fold: int, expected: dict[str, float]) -> list[Repair]:
        """Four kinds are equally common, at any place in the word and with any wrong letter."""
        form, any_letter = pair.new, 1 / len(self.letters)
        chances = {}
        for at, letters in self.rewriter.surprises(pair, fold, _PLACES_REPAIRED):
            start, here, rest = form[:at], form[at : at + 1], form[at + 1 :]
            chances[start + rest] = any_letter
            chances[start + rest[:1] + here + rest[1:]] = 1
            for letter in filter(None, letters):
                chances[start + letter + rest] = any_letter
                chances[start + letter + here + rest] = 1
        return [
            Repair(pair._replace(new=meant), math.log(_TYPOS * chance / (4 * len(form))))
            for meant, chance in chances.items()
            if meant and meant != form
        ]

    def _other_word(self, pair: Pair, expected: dict[str, float]) -> list[Repair]:
        """The form has nothing to do with its lemma, as when a column has slipped."""
        best = max(expected, key=expected.__getitem__, default="")
        if best in {"", pair.new}:
            return []
        total = self.letters.total()
        spelling = sum(math.log(self.letters[letter] / total) for letter in f"{pair.new}\n")
        return [Repair(pair._replace(new=best), math.log(_OTHER_WORDS) + spelling)]

    def _wrong_tags(self, pair: Pair, meant: Tags) -> Repair:
        share = self.bundles[meant] / len(self.pairs)
        # Another cell's tags are written as often as that cell occurs. A misspelt tag is new.
        is_misspelt = self._has_new_tag(pair.tags) and len(set(pair.tags) - set(meant)) == 1
        is_misspelt &= len(pair.tags) >= len(meant)
        chance = 1 + share if is_misspelt else _WRONG_TAGS * share
        return Repair(pair._replace(tags=meant), math.log(chance))

    def _has_new_tag(self, tags: Tags) -> bool:
        return any(self.tags[tag] == 1 for tag in tags)
