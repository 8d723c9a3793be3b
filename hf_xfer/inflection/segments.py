"""Forms written as spaced phonemes, as in Paralex: `t͡ʃ o k u` has four symbols."""

import re
import unicodedata
from collections.abc import Iterable

from .row import Row

_TIE_BARS = "\u035c\u0361"
# Accents, and the raised letters of aspiration, length and tone. Stress marks start a segment.
_MODIFIERS = {chr(code) for code in range(0x02B0, 0x0370)} - set(_TIE_BARS + "\u02c8\u02cc")
_FIRST_PRIVATE_LETTER = 0xF0000


def is_segmented(forms: Iterable[str]) -> bool:
    """Whether these forms are spaced phonemes, and not words or phrases."""
    listed = list(forms)
    if not listed or 4 * sum(" " in form for form in listed) < 3 * len(listed):
        return False
    sizes = [
        sum(unicodedata.category(each) not in {"Mn", "Lm", "Sk"} for each in piece)
        for form in listed
        for piece in form.split()
    ]
    return len(sizes) >= 2.5 * len(listed) and sum(sizes) <= 1.5 * len(sizes)


class Segments:
    """The symbols of a list's words: their letters, or their phonemes if the forms are spaced.

    Code that edits words letter by letter works on `pack(word)`, which has one character for each
    symbol, and gives its results to `unpack`. Both leave ordinary spelling as it is.
    """

    def __init__(self, rows: Iterable[Row]) -> None:
        forms = [row.form for row in rows if row.form]
        self.pattern = _pattern(set(" ".join(forms).split())) if is_segmented(forms) else None
        self._letters: dict[str, str] = {}
        self._segments: dict[str, str] = {}

    def split(self, word: str) -> list[str]:
        return re.findall(self.pattern, word) if self.pattern else list(word)

    def pack(self, word: str) -> str:
        return "".join(map(self._letter, self.split(word))) if self.pattern else word

    def unpack(self, word: str) -> str:
        return " ".join(self._segments.get(each, each) for each in word) if self.pattern else word

    def packed(self, row: Row) -> Row:
        if not self.pattern:
            return row
        return row._replace(lemma=self.pack(row.lemma), form=self.pack(row.form))

    def unpacked(self, row: Row) -> Row:
        if not self.pattern:
            return row
        return row._replace(lemma=self.unpack(row.lemma), form=self.unpack(row.form))

    def _letter(self, segment: str) -> str:
        if len(segment) > 1 and segment not in self._letters:
            letter = chr(_FIRST_PRIVATE_LETTER + len(self._letters))
            self._letters[segment], self._segments[letter] = letter, segment
        return self._letters.get(segment, segment)


def _pattern(inventory: set[str]) -> str:
    """Matches one segment, also in a lemma that is typed without spaces."""
    longer = sorted((each for each in inventory if each[1:]), key=lambda each: (-len(each), each))
    start = "|".join([*map(re.escape, longer), r"\S"])
    return rf"(?:{start})(?:[{_TIE_BARS}]\S|[{''.join(sorted(_MODIFIERS - inventory))}])*"
