"""What stands in a form's place: one form, alternatives, a gap, or one of our own guesses."""

import hashlib
import re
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

# A spreadsheet would take these for a formula, a number, a date or a truth value.
_NOT_TEXT = re.compile(r"'*(?:[=+\-@].*|\d[\d.,/:%eE -]*|true|false)", re.IGNORECASE)


def protected(text: str) -> str:
    """For a CSV file: an apostrophe in front keeps `-ka` and `007` text."""
    return f"'{text}" if _NOT_TEXT.fullmatch(text) else text


def unprotected(text: str) -> str:
    return text[1:] if text.startswith("'") and _NOT_TEXT.fullmatch(text) else text


def marked(form: str, confidence: float) -> str:
    """A guess as a grid shows it. The less sure it is, the more question marks it has."""
    return f"{form} ({'?' * (1 + (confidence < 0.9) + (confidence < 0.5))})".strip()


def is_guess(text: str) -> bool:
    return text.endswith("?)") and bool(_GUESS.fullmatch(text))


def unmarked(text: str) -> str:
    return found[1] if (found := _GUESS.fullmatch(text)) else text


class GuessRecord:
    """Tells an untouched guess from one that was corrected with its (?) left in place.

    A grid's last column holds a short digest of each guess's heading and form. Where the digests
    say nothing, because the column was deleted or a heading was renamed, the mark alone decides.
    So no change to a grid's shape can turn a guess into a fact.
    """

    def __init__(self, entries: Iterable[str]) -> None:
        self.count = 0
        self._forms: dict[str, set[str]] = defaultdict(set)
        for heading, form in re.findall(r"h(\w{5})-(\w{6})", " ".join(entries)):
            self._forms[heading].add(form)
            self.count += 1

    @staticmethod
    def entry(heading: str, form: str) -> str:
        return f"h{_digest(heading)[:5]}-{_digest(form)[:6]}"

    def was_corrected(self, heading: str, form: str) -> bool:
        guesses = self._forms.get(_digest(heading)[:5])
        return guesses is not None and _digest(form)[:6] not in guesses


def _digest(text: str) -> str:
    return hashlib.sha256(clean(text).encode()).hexdigest()


def has_our_columns(cells: Sequence[Any]) -> bool:
    """Whether a line ends as `paradigm` prints it: a confidence, and a word such as `predicted`."""
    if len(cells) < 4:
        return False
    confidence, *marks = ("" if cell is None else str(cell).strip() for cell in cells[3:])
    is_marked = bool(confidence) or "".join(marks).lower() in {"predicted", "given", "ok"}
    return is_marked and bool(_CONFIDENCE.fullmatch(confidence)) and not any(marks[1:])


def alternatives(text: str, lemma: str) -> list[str]:
    """The forms in `nalemo/nalemu`. A separator that the lemma has too is part of the word."""
    if not _MAY_BE_SEVERAL.search(text):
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
