"""The words of a plain text or list, from which a model learns the target's spelling."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import regex

from .. import limits
from ..errors import UserError
from ..io.text_files import numbered_lines

# Apostrophes are letters in many languages, and joiners stand within Persian and Indic words.
_WORD = regex.compile(r"[\p{L}\p{M}]++(?:['\u2019\u200c\u200d-][\p{L}\p{M}]++)*+")


def read_plain_words(locations: Sequence[str], encoding: str) -> list[str]:
    """The distinct words, sorted. Of too many, the most frequent are kept, and then the first."""
    counts: Counter[str] = Counter()
    for location in locations:
        before = counts.total()
        for _, line in numbered_lines(Path(location), encoding):
            counts.update(_WORD.findall(unicodedata.normalize("NFC", line)))
        if counts.total() == before:
            raise UserError(f"{location} has no words. Give text, or a word on each line.")
    usable = (word for word, _ in counts.most_common() if len(word) <= limits.WORD_LETTERS)
    return sorted(list(usable)[: limits.PLAIN_WORDS])
