"""Made-up training rows: real affixes on invented stems (after Anastasopoulos & Neubig 2019)."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from difflib import Match, SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from ..word_lists import Row

# A private-use letter. It is in no vocabulary, so it teaches the model what unseen ones look like.
_UNSEEN, _UNSEEN_RATE = "\uf8ff", 0.01
_SHORTEST_STEM = 3
# The end of a stem often decides its affixes, so this many of its letters stay, chosen at random.
_KEPT_AT_END = (0, 0, 1, 2)
_CONSONANT_CHANGE = 0.7


class Style(NamedTuple):
    """How far made-up stems depart from real ones."""

    invented: float = 0.5  # the share of whole new stems; in the others, letters are swapped
    vowel_change: float = 0.35  # the chance of a swap, for each vowel but a stem's last


def find_vowels(words: Iterable[str]) -> set[str]:
    """Sukhotin's algorithm: vowels stand beside consonants more often than beside each other."""
    neighbours: dict[str, Counter[str]] = defaultdict(Counter)
    for word in sorted(words):
        for first, second in pairwise(word):
            if first != second and " " not in (first, second):
                neighbours[first][second] += 1
                neighbours[second][first] += 1
    evidence, vowels = {letter: counts.total() for letter, counts in neighbours.items()}, set()
    while evidence and evidence[vowel := max(evidence, key=evidence.__getitem__)] > 0:
        vowels.add(vowel)
        del evidence[vowel]
        for letter in evidence:
            evidence[letter] -= 2 * neighbours[letter][vowel]
    return vowels


class Hallucinator:
    """Changes the stretches that lemma and form share, alike in both, in one of two ways.

    Inventing a whole new stem teaches that affixes do not depend on it. Swapping letters within
    their class keeps what they do depend on in many languages: vowel harmony and stem patterns.
    """

    def __init__(self, rows: Sequence[Row], rng: random.Random, style: Style) -> None:
        self.rng, self.style = rng, style
        self.lemmas = list(dict.fromkeys(row.lemma for row in rows))
        self.followers: dict[str, list[str]] = defaultdict(list)
        for lemma in self.lemmas:
            for before, letter in pairwise(f" {lemma}"):
                if letter != " ":
                    self.followers[before].append(letter)
        self.letters = [letter for letters in self.followers.values() for letter in letters]
        self.vowels = find_vowels({word for row in rows for word in (row.lemma, row.form)})
        self.classes = {
            is_vowel: [each for each in self.letters if (each in self.vowels) == is_vowel]
            for is_vowel in (False, True)
        }
        self.shared: dict[Row, list[Match]] = {}

    def __call__(self, row: Row) -> Row:
        if row not in self.shared:
            self.shared[row] = SequenceMatcher(None, row.lemma, row.form).get_matching_blocks()[:-1]
        lemma, form, keeps_classes = row.lemma, row.form, self.rng.random() >= self.style.invented
        longest = max(self.shared[row], key=lambda block: block.size, default=None)
        for block in reversed(self.shared[row]):
            i, j, size = block
            stem = lemma[i : i + size]
            if keeps_classes:
                stem = self._swap_letters(stem, block is longest)
            elif size >= _SHORTEST_STEM:
                stem = self._invent(f" {lemma}"[i], stem)
            lemma, form = lemma[:i] + stem + lemma[i + size :], form[:j] + stem + form[j + size :]
        return row._replace(lemma=lemma, form=form)

    def _swap_letters(self, stem: str, is_main: bool) -> str:
        rng, letters, is_long = self.rng, list(stem), len(stem) >= _SHORTEST_STEM
        end = len(stem) - is_long * rng.choice(_KEPT_AT_END)
        last_vowel = max((i for i, each in enumerate(stem) if each in self.vowels), default=-1)
        for index, letter in enumerate(stem[:end]):
            is_vowel = letter in self.vowels
            chance = _CONSONANT_CHANGE
            if is_vowel:
                chance = self.style.vowel_change * (is_long and index != last_vowel)
            if letter != " " and rng.random() < chance:
                letters[index] = rng.choice(self.classes[is_vowel])
        if is_main and is_long and " " not in stem and rng.random() < 0.5:
            # The start of another lemma, so that stems vary in length.
            cut = rng.randint(0, max(0, min(end, last_vowel) - 1))
            other = rng.choice(self.lemmas).partition(" ")[0]
            letters[:cut] = other[: rng.randint(min(1, cut), max(1, min(len(other) - 2, cut + 3)))]
        return "".join(letters)

    def _invent(self, before: str, stem: str) -> str:
        """New words of about the same length, from the language's own letter pairs."""
        rng = self.rng
        words: list[str] = []
        start = rng.choice((0, 0, 1))
        end = max(start + 1, len(stem) - rng.choice(_KEPT_AT_END))
        for word in stem[start:end].split(" "):
            letters = [" " if words else (before + stem)[start]]
            for _ in range(max(1, len(word) + rng.randint(-2, 2)) if word else 0):
                likely = self.followers.get(letters[-1]) if rng.random() < 0.9 else None
                is_unseen = rng.random() < _UNSEEN_RATE
                letters.append(_UNSEEN if is_unseen else rng.choice(likely or self.letters))
            words.append("".join(letters[1:]))
        return stem[:start] + " ".join(words) + stem[end:]
