"""What stands in a form's place: one form, alternatives, a gap, or one of our own guesses."""

import functools
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from typing import Any

from ...errors import UserError
from ...io.tables import clean

# Dashes, question marks and dots. #DEF# (defective) and #MISSING# are Paralex's.
GAP = re.compile(r"[-\u2010-\u2015\u2212?_*.\u2026\u2205 ]+|#DEF#|#MISSING#|#?N/A|n/a|\(\?+\)")
_GUESS = re.compile(r"(.+?) ?\(\?{1,3}\)")
# A tilde without spaces marks reduplication in the Leipzig rules, so it does not separate.
_SEPARATORS = {"/": r" ?/ ?", ",": r" ?, ?", "~": r" ~ ", ";": r" ?; ?"}
_MAY_BE_SEVERAL = re.compile("[/,~;]")
_CONFIDENCE = re.compile(r"[01]([.,]\d+)?|\d([.,]\d+)?[eE]-\d+|\d+([.,]\d+)? ?%|")

_ABSENT = re.compile(r"[-\u2010-\u2015\u2212*\u2205]+|#DEF#")
_BROKEN_MARK = re.compile(r"\(\?|\?\)| \(\)?$")
SURE, LIKELY = 0.9, 0.5  # the least confidence of a guess with one question mark, and with two

# A spreadsheet would take these for a formula, a number, a date or a truth value, and the reader
# would take the last for a comment.
_NOT_TEXT = re.compile(r"'*(?:[=+\-@].*|\d[\d.,/:%eE -]*|true|false|# .*)", re.IGNORECASE)


def protected(text: str, *, is_text_cell: bool = False) -> str:
    """An apostrophe in front keeps `-ka` and `007` text. A workbook's text cells need none."""
    is_at_risk = not is_text_cell or text.startswith(("'", "#"))
    return f"'{text}" if is_at_risk and _NOT_TEXT.fullmatch(text) else text


def unprotected(text: str) -> str:
    return text[1:] if text.startswith("'") and _NOT_TEXT.fullmatch(text) else text


def is_absent(gap: str) -> bool:
    """Whether a gap says that there is no such form (--), and not that it is unknown (?)."""
    return bool(_ABSENT.fullmatch(gap))


def doubt(confidence: float) -> int:
    """How many question marks a guess gets."""
    return 1 + (confidence < SURE) + (confidence < LIKELY)


def marked(form: str, question_marks: int) -> str:
    return f"{form} ({'?' * question_marks})".strip()


def is_guess(text: str) -> bool:
    return text.endswith("?)") and bool(_GUESS.fullmatch(text))


def unmarked(text: str) -> str:
    return found[1] if (found := _GUESS.fullmatch(text)) else text


class GuessRecord:
    """Tells an untouched guess from one that was corrected with its (?) left in place.

    A grid's last column repeats each guess of its line, after a number that stands for the
    heading. The copies are plain text, so a search-and-replace or a lossy encoding changes both
    alike. Where the record says nothing, because the column was deleted or a heading was renamed,
    the mark alone decides. So no change to a grid as a whole turns a guess into a fact.

    Numbers in braces come first. They stand for headings that only the record shows to be cells.
    """

    def __init__(self, texts: Iterable[str]) -> None:
        self._guesses: dict[str, set[str]] = defaultdict(set)
        self._cells: set[str] = set()
        for text in texts:
            start, *parts = re.split(r"\[(\d{9})\]", text)
            self._cells.update(re.findall(r"\{(\d{9})\}", start))
            for code, form in zip(parts[::2], parts[1::2], strict=True):
                self._guesses[code].add(form.strip())

    @staticmethod
    def text_for(guesses: Iterable[tuple[str, str]], odd_headings: Iterable[str]) -> str:
        """The record of a line's headings and marked guesses."""
        cells = [f"{{{_code(heading)}}}" for heading in odd_headings]
        return " ".join(cells + [f"[{_code(head)}] {unmarked(text)}" for head, text in guesses])

    def names_a_cell(self, heading: str) -> bool:
        return _code(unprotected(heading)) in self._cells

    def typed_part(self, heading: str, text: str) -> str:
        """What the user wrote in a cell. It is empty for an untouched guess."""
        guesses = self._guesses.get(_code(heading))
        if not is_guess(text) or guesses is None:
            return text
        if unmarked(text) in guesses:
            return ""
        *others, last = unmarked(text).split(" / ")
        return " / ".join(others) if last in guesses else unmarked(text)


@functools.lru_cache(maxsize=20_000)
def _code(heading: str) -> str:
    return f"{zlib.crc32(clean(heading).encode()) % 10**9:09}"


def refuse_broken_mark(form: str) -> None:
    if _BROKEN_MARK.search(form):
        raise UserError(f"'{form}' has a part of a guess's (?). Delete all of the mark, or none.")


def has_our_columns(cells: Sequence[Any]) -> bool:
    """Whether a line ends as `paradigm` prints it: a confidence, and a word such as `predicted`."""
    if len(cells) < 4:
        return False
    confidence, *marks = ("" if cell is None else str(cell).strip() for cell in cells[3:])
    is_marked = bool(confidence) or "".join(marks).lower() in {"predicted", "given", "ok"}
    return is_marked and bool(_CONFIDENCE.fullmatch(confidence)) and not any(marks[1:])


def alternatives(text: str, lemma: str) -> list[str]:
    """The forms in `nalemo/nalemu`. A separator that the lemma has too is part of the word."""
    # In a/b (?), the doubt may be about both.
    if not _MAY_BE_SEVERAL.search(text) or (is_guess(text) and " / " not in text):
        return [text]
    separators = [pattern for mark, pattern in _SEPARATORS.items() if mark not in lemma]
    forms = re.split("|".join(separators or [" / "]), text)
    if not all(forms):  # such as /kasi/
        return [text]
    sizes = [len(form) for form in forms]
    is_short = min(sizes) <= 3 and 2 * min(sizes) < max(sizes)
    is_partial = any(form[0] == "-" for form in forms[1:]) and forms[0][0] != "-"
    is_uneven = len({" " in form for form in forms}) > 1 and "/" in text
    if " / " not in text and (is_short or is_partial or is_uneven):
        raise UserError(
            f"'{text}' may be short for several forms. Write each in full, with ' / ' between them."
        )
    return list(dict.fromkeys(forms))


def resembles(form: str, lemma: str) -> bool:
    """Whether a text could well be a form of the lemma."""
    if form.count(" ") > lemma.count(" ") + 2:
        form = form.replace(" ", "") if len(form) <= 3 * form.count(" ") + 3 else ""  # phonemes
    shared = SequenceMatcher(None, form[:200].lower(), lemma[:200].lower()).find_longest_match()
    return shared.size >= min(3, max(2, len(lemma) - 2))
