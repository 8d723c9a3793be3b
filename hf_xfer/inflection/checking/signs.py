"""What speaks for a row being wrong, and how it might be repaired.

Surprise alone says little, as every irregular form is surprising. A mistake also leaves unusual
letter sequences, and one small repair makes it ordinary.
"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA, Postfix, Prefix

from ..calibration import Floats
from ..counts.cell_guesser import CellGuesser
from ..counts.rewriter import Pair, Rewriter, State
from ..recipes.hallucination import find_vowels

FOLDS = 10
_PLACES_REPAIRED, _CELLS_TRIED = 2, 3
_UNSURPRISING = 0.15  # a row whose every step is likelier than this is not worth examining
_GRAMS = (2, 3, 4)
_NO_REPAIR = -30.0  # the log-probability of one that was not found


class Signs(NamedTuple):
    """Chances are logarithms. Those of forms are given the lemma and the tags."""

    chance: float
    length: float
    expected_chance: float  # of the likeliest form
    distance: float  # from that form, in edits
    other_chance: float  # of the form, as random letters
    # The best form that is one typo away.
    typo_chance: float
    typo_gain: float
    typo_adds: float  # -1 if the typo dropped a letter, 1 if it added one
    typo_swaps: float
    typo_vowels: float  # the share of the letters concerned that are vowels
    typo_rarity: float  # of the rarest of those letters
    typo_from_start: float
    typo_from_end: float
    typo_in_stem: float  # whether the repair brings the form nearer to the lemma
    # Sequences of 2, 3 and 4 letters that neither other rows nor the lemma have.
    new_2: float
    new_3: float
    new_4: float
    repaired_2: float  # how many fewer the repair has
    repaired_3: float
    repaired_4: float
    spelling_gain: float  # how much more common the repair's sequences are
    # The other tags that fit the form best.
    tags_chance: float
    tags_gain: float
    own_tags: float  # their chance, given the lemma and the form
    other_tags: float
    cell_size: float  # the logarithm of how many other rows have the row's tags
    has_new_tag: float  # that no other row has
    list_surprise: float  # of the list's average row


class Finding(NamedTuple):
    signs: Signs
    typo: Pair  # what was meant if the row has a typo
    other_form: Pair  # if its form is another word altogether
    other_tags: Pair  # if its tags are wrong


def _grams(word: str, size: int) -> list[str]:
    padded = f"\n{word}\n"
    return [padded[at : at + size] for at in range(len(padded) - size + 1)]


def _all_grams(pair: Pair) -> set[str]:
    return {gram for word in pair[:2] for size in _GRAMS for gram in _grams(word, size)}


class Examiner:
    """Knows a list in folds, and examines pairs without one of them."""

    def __init__(self, pairs: list[Pair]) -> None:
        self.pairs, self.folds = pairs, [number % FOLDS for number in range(len(pairs))]
        self.rewriter, self.guesser = Rewriter(pairs, self.folds), CellGuesser(pairs, self.folds)
        self.letters = Counter(letter for pair in pairs for letter in f"{pair.new}\n")
        self.vowels = find_vowels(pair.new for pair in pairs)
        steps = self.rewriter.step_chances()
        self.surprise = -float(np.log(np.concatenate(steps)).sum()) / len(pairs)
        uses = Counter(tag for pair in pairs for tag in pair.tags)
        self.odd = {
            pair
            for pair, chances in zip(pairs, steps, strict=True)
            if chances.min() < _UNSURPRISING or any(uses[tag] == 1 for tag in pair.tags)
        }

    def examine(self, pairs: Sequence[Pair], fold: int) -> list[Finding]:
        if not pairs:
            return []
        others = [pair for pair, own in zip(self.pairs, self.folds, strict=True) if own != fold]
        grams = Counter(gram for pair in others for gram in _all_grams(pair))
        cell_sizes = Counter(pair.tags for pair in others)
        known_tags = set().union(*cell_sizes)
        forms = self.rewriter.search([State(pair.old, pair.tags) for pair in pairs], fold)
        bundles = self.guesser.guess(pairs, len(self.guesser.mixture.outcomes), fold)
        places = self.rewriter.surprises(pairs, fold, _PLACES_REPAIRED)
        typos = list(map(_typo_repairs, pairs, places, forms))
        retagged = [
            [pair._replace(tags=tags) for tags in own if tags != pair.tags][:_CELLS_TRIED]
            for pair, own in zip(pairs, bundles, strict=True)
        ]
        tried = [*pairs, *(each for some in typos + retagged for each in some)]
        chances = dict(zip(tried, self.rewriter.log_probabilities(tried, fold), strict=True))

        def best(repairs: list[Pair], pair: Pair) -> tuple[Pair, float]:
            found = max(repairs, key=chances.__getitem__, default=None)
            return (found, max(chances[found], _NO_REPAIR)) if found else (pair, _NO_REPAIR)

        findings = []
        for at, pair in enumerate(pairs):
            expected = max(forms[at], key=forms[at].__getitem__, default=pair.old)
            (typo, typo_chance), (tags, tags_chance) = (
                best(typos[at], pair),
                best(retagged[at], pair),
            )
            chance = max(chances[pair], 2 * _NO_REPAIR)
            values = (
                chance,
                len(pair.new),
                math.log(forms[at].get(expected, 1e-9)),
                OSA.distance(pair.new, expected),
                sum(map(self._letter_chance, f"{pair.new}\n")),
                typo_chance,
                typo_chance - chance,
                *self._kind_of_typo(pair, typo.new),
                *_spelling(pair, typo.new, grams),
                tags_chance,
                tags_chance - chance,
                *(math.log(bundles[at].get(each.tags, 1e-9)) for each in (pair, tags)),
                math.log1p(cell_sizes[pair.tags]),
                not known_tags.issuperset(pair.tags),
                self.surprise,
            )
            findings.append(Finding(Signs._make(values), typo, pair._replace(new=expected), tags))
        return findings

    def _letter_chance(self, letter: str) -> float:
        return math.log((self.letters[letter] + 1) / self.letters.total())

    def _kind_of_typo(self, pair: Pair, meant: str) -> Floats:
        form, start = pair.new, Prefix.similarity(pair.new, meant)
        end = Postfix.similarity(form[start:], meant[start:])
        letters = form[start : len(form) - end] + meant[start : len(meant) - end]
        return np.array(
            [
                len(form) - len(meant),
                len(letters) == 4,
                sum(letter in self.vowels for letter in letters) / max(1, len(letters)),
                min(map(self._letter_chance, letters), default=0),
                start,
                end,
                OSA.distance(pair.old, form) - OSA.distance(pair.old, meant),
            ]
        )


def _spelling(pair: Pair, meant: str, grams: Counter[str]) -> list[float]:
    """The fields of `Signs` from `new_2` to `spelling_gain`."""
    of_lemma = _all_grams(pair._replace(new=pair.old))

    def counts(word: str, size: int) -> list[int]:
        return [grams[gram] + (gram in of_lemma) for gram in _grams(word, size)]

    def commonness(word: str) -> float:
        return len(pair.new) * float(np.log1p(counts(word, 3)).mean())

    new, left = ([counts(word, size).count(0) for size in _GRAMS] for word in (pair.new, meant))
    return [*new, *np.subtract(new, left), commonness(meant) - commonness(pair.new)]


def _typo_repairs(
    pair: Pair, places: list[tuple[int, list[str]]], expected: dict[str, float]
) -> list[Pair]:
    """A letter dropped, swapped, replaced or added where the form surprises."""
    form = pair.new
    meant = [each for each in expected if OSA.distance(each, form) == 1]
    for at, letters in places:
        start, here, rest = form[:at], form[at : at + 1], form[at + 1 :]
        meant += [start + rest, start + rest[:1] + here + rest[1:]]
        meant += [start + letter + each + rest for letter in letters for each in ("", here)]
    return [pair._replace(new=each) for each in dict.fromkeys(meant) if each not in {"", form}]
