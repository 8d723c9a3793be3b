"""Romanisation lets languages of different scripts share letters."""

import functools
import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ...studies.runs import Run
from ..training_rows import TrainingRows
from ..word_lists import Row
from .base import Perturbation


class Romanize(Perturbation):
    """The source goes into Latin letters, by uroman (Hermjakob, May & Knight 2018).

    The target keeps its own spelling, on which it is scored. Where that is not Latin, each of its
    letters takes the place of its romanisation in the source, so that the two still meet.
    """

    name = "romanize"
    description = "the source romanised, and so in the same letters as the target"
    is_random, keeps_size = False, True

    def apply(self, training: TrainingRows, run: Run) -> TrainingRows:
        respell = _into_letters_of(training.target)

        def changed(word: str) -> str:
            return respell(_romanized(word)) or word  # a word of silent signs would vanish

        rows = [r._replace(lemma=changed(r.lemma), form=changed(r.form)) for r in training.source]
        return replace(training, source=rows)


@functools.cache
def _uroman() -> Any:
    import uroman  # only this condition pays for it: its tables take two seconds to load

    return uroman.Uroman()


@functools.lru_cache(maxsize=200_000)
def _romanized(word: str) -> str:
    return " ".join(_uroman().romanize_string(word).split())


def _into_letters_of(target: list[Row]) -> Callable[[str], str]:
    counts = Counter("".join(row.lemma + row.form for row in target))
    letters: dict[str, str] = {}
    for letter, _ in counts.most_common():  # of two with one romanisation, the commoner wins
        if latin := _romanized(letter):
            letters.setdefault(latin, letter)
    # An Indic consonant is romanised with an "a", which it loses before another vowel.
    for latin, letter in list(letters.items()):
        if latin[1:].endswith("a") and unicodedata.category(letter) == "Lo":
            letters.setdefault(latin[:-1], letter)
    latin_count = sum(count for letter, count in counts.items() if _is_latin(letter))
    if not letters or 2 * latin_count > counts.total():
        return str
    longest_first = re.compile("|".join(map(re.escape, sorted(letters, key=len, reverse=True))))
    return functools.partial(longest_first.sub, lambda match: letters[match[0]])


def _is_latin(letter: str) -> bool:
    return "LATIN" in unicodedata.name(letter, "")
