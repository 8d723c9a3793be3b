"""Checking a word list for mistakes. This needs no model and no torch."""

from typing import TYPE_CHECKING

from ..errors import UserError
from ..inflection.given_rows import Words, name_of, rows_of
from ..inflection.word_lists import Reading

if TYPE_CHECKING:
    from ..inflection.checking.suspects import Suspect

_FEWEST_ROWS = 20


def check(
    words: Words, *, top: int = 30, encoding: str = "utf-8", columns: str | None = None
) -> "list[Suspect]":
    """Find likely typos and wrong tags in a word list, by predicting each row from the others.

    Args:
        words: A word list: a file, a `Dataset`, a `DataFrame`, or tuples of `(lemma, form, tags)`.
        top: The most suspects to return.
        encoding: The encoding of a text file, such as "cp1252".
        columns: Which column is which, such as "lemma,tags,form".

    Returns:
        The suspects, worst first. Each has its row's `line`, `lemma`, `form` and `tags`, and a
        `suggestion` for its `field`, which is "form" or "tags". `odds` is the logarithm of the odds
        that the row is wrong, so above 0 a mistake is the likelier explanation.

    Example:
        ```python
        for suspect in hf_xfer.check("es.tsv", top=5):
            print(suspect.line, suspect.form, suspect.suggestion)
        ```
    """
    if top < 1:
        raise UserError("--top must be at least 1.")
    rows = rows_of(words, Reading(encoding, columns), need_forms=True)
    if (count := len({(row.cell, row.form) for row in rows})) < _FEWEST_ROWS:
        raise UserError(
            f"{name_of(words)}: rows are checked against each other, which takes at least "
            f"{_FEWEST_ROWS} different ones, not {count}."
        )
    from ..inflection.checking.suspects import find_suspects  # scipy takes a moment to import

    return find_suspects(rows)[:top]
