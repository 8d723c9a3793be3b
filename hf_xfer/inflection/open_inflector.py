"""A model in memory, with the word list and the cells that came with it."""

import functools
import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from .calibration import calibrated
from .cells import Bundles
from .prediction import Candidate, predict, with_unseen_symbols
from .word_lists import Row

log = logging.getLogger(__name__)

_ROWS_NAMED, _LINES_LISTED = 20, 200


@dataclass(frozen=True, repr=False)
class OpenInflector:
    """What `hf_xfer.open_inflector` returns."""

    model: Any
    tokenizer: Any
    language: str
    lexicon: list[Row]  # empty if the model was shared without its rows
    bundles: Bundles

    @functools.cached_property
    def lemmas(self) -> set[str]:
        return {row.lemma for row in self.lexicon}

    @property
    def is_calibrated(self) -> bool:
        return getattr(self.model.config, "calibration", None) is not None

    def predict(self, rows: Sequence[Row], **search: Any) -> list[list[Candidate]]:
        return predict(self.model, self.tokenizer, rows, language=self.language, **search)

    def confidences(self, rows: Sequence[Row], guesses: Sequence[Candidate]) -> list[float]:
        """The chance that each guess is right. Nothing vouches for one with an unseen tag."""
        # A tag that only a source has is in the vocabulary, but no held-out row has tested it.
        seen = {tag for tags in self.bundles for tag in tags}
        unseen = with_unseen_symbols(self.tokenizer, rows, self.language)
        unread = {symbol for row, symbols in unseen for symbol in symbols if symbol in row.tags}
        for_new = getattr(self.model.config, "calibration", None)
        for_known = getattr(self.model.config, "known_lemma_calibration", None) or for_new
        chances = []
        for row, guess in zip(rows, guesses, strict=True):
            is_read = seen.issuperset(row.tags) if seen else unread.isdisjoint(row.tags)
            line = for_known if row.lemma in self.lemmas else for_new
            chance = float(calibrated(guess.probability, line)) if line else guess.probability
            chances.append(chance if is_read and not guess.cut_off else 0.0)
        return chances


def warn_about_rows(
    tokenizer: Any, language: str, name: str, rows: Sequence[Row], cut_off: Sequence[Row]
) -> None:
    """Tell the user which rows the model could not read or finish."""
    unseen = with_unseen_symbols(tokenizer, rows, language)
    # A table has the same lemma or tags in many rows, which have no line numbers.
    distinct = {(row.line, *symbols): (row, symbols) for row, symbols in unseen}
    unseen = list(distinct.values())
    for row, symbols in unseen[:_ROWS_NAMED]:
        place = f"{name}, line {row.line}" if row.line else name
        listed = " ".join(map(repr, dict.fromkeys(symbols)))
        log.warning(
            "%s: '%s' has letters or tags unseen in training: %s.", place, row.lemma, listed
        )
    if rest := unseen[_ROWS_NAMED:]:
        log.warning(
            "%d more rows have unseen symbols: %s", len(rest), _lines(row for row, _ in rest)
        )
    if cut_off:
        log.warning("%d forms were cut off at the length limit: %s", len(cut_off), _lines(cut_off))


def _lines(rows: Iterable[Row]) -> str:
    numbers = [str(row.line or row.lemma) for row in rows]
    rest = " and others" if numbers[_LINES_LISTED:] else ""
    return f"lines {', '.join(numbers[:_LINES_LISTED])}{rest}."
