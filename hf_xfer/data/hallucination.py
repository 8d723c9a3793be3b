"""Made-up training rows: real affixes on invented stems (after Anastasopoulos & Neubig 2019)."""

import random
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher

from .word_lists import Row

# A private-use letter. It is in no vocabulary, so it teaches the model what unseen ones look like.
_UNSEEN, _UNSEEN_RATE = "\uf8ff", 0.01
_SHORTEST_STEM = 3


class Hallucinator:
    """Rewrites the stretch that lemma and form share, with letter pairs of the same language."""

    def __init__(self, rows: Sequence[Row], rng: random.Random) -> None:
        self.rng = rng
        self.followers: dict[str, list[str]] = defaultdict(list)
        for lemma in dict.fromkeys(row.lemma for row in rows):
            for before, letter in zip(f" {lemma}", lemma, strict=False):
                if letter != " ":
                    self.followers[before].append(letter)
        self.letters = [letter for letters in self.followers.values() for letter in letters]
        self.stems = {
            row: [
                block
                for block in SequenceMatcher(None, row.lemma, row.form).get_matching_blocks()
                if block.size >= _SHORTEST_STEM
            ]
            for row in rows
        }

    def __call__(self, row: Row) -> Row:
        lemma, form = row.lemma, row.form
        for in_lemma, in_form, size in reversed(self.stems[row]):
            # The edges of a stem often decide its affixes, so some of each edge stays.
            start = self.rng.choice((0, 0, 1))
            end = max(start + 1, size - self.rng.choice((1, 2, 2, 3)))
            old = lemma[in_lemma + start : in_lemma + end]
            new = self._invent(f" {lemma}"[in_lemma + start], old)
            lemma = lemma[: in_lemma + start] + new + lemma[in_lemma + end :]
            form = form[: in_form + start] + new + form[in_form + end :]
        return row._replace(lemma=lemma, form=form)

    def _invent(self, before: str, old: str) -> str:
        words = []
        for word in old.split(" "):
            letters = [before]
            for _ in range(max(1, len(word) + self.rng.randint(-2, 2)) if word else 0):
                choices = self.followers.get(letters[-1]) if self.rng.random() < 0.9 else None
                is_unseen = self.rng.random() < _UNSEEN_RATE
                letters.append(_UNSEEN if is_unseen else self.rng.choice(choices or self.letters))
            words.append("".join(letters[1:]))
            before = " "
        return " ".join(words)
