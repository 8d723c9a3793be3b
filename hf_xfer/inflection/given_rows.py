"""Rows as the public functions take them: a file, a table, or Python tuples."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal

from .. import limits
from ..errors import UserError
from ..io.in_memory import InMemory, is_table
from ..io.sources import Location
from ..io.tables import clean
from .reading.rows import checked_row, with_each_form
from .word_lists import Reading, Row, read_questions, read_rows, read_words

Words = Location | Iterable[Any]
_IN_MEMORY = "The words"


def name_of(words: Words) -> str:
    return os.fspath(words) if isinstance(words, str | os.PathLike) else _IN_MEMORY


def rows_of(words: Words, reading: Reading, *, need_forms: bool = False) -> list[Row]:
    """What the words state. Unlike a file, tuples have no comments or header."""
    if isinstance(words, str | os.PathLike):
        return read_rows(words, reading, need_forms=need_forms)
    if is_table(words):
        return read_rows(InMemory.of(words, 1), reading, need_forms=need_forms)
    return _rows_of_items(words, with_each_form, need_forms)


def questions_of(words: Words, reading: Reading) -> list[Row]:
    """Exactly one row for each tuple, line of a list or cell of a grid, whatever its form."""
    if isinstance(words, str | os.PathLike):
        return read_questions(words, reading)
    if is_table(words) and not reading.columns and _has_pairs(words):
        words = InMemory.of(words, 1).records()
    if is_table(words):
        return read_questions(InMemory.of(words, 1), reading)
    return _rows_of_items(words, lambda row: [row], need_forms=False)


def _has_pairs(table: Any) -> bool:
    return set(getattr(table, "column_names", None) or table.columns) == {"lemma", "tags"}


def _rows_of_items(
    items: Iterable[Any], expand: Callable[[Row], list[Row]], need_forms: bool
) -> list[Row]:
    rows = []
    for number, item in enumerate(items, 1):
        try:
            lemma, form, typed = _fields(item)
            if need_forms and not form:
                raise UserError("no form. Give (lemma, form, tags).")
            rows += expand(checked_row(lemma, form, typed, line=number))
        except UserError as error:
            raise UserError(f"{_IN_MEMORY}, item {number}: {error}") from None
    return [row for row in rows if row.form] if need_forms else rows


def _fields(item: Any) -> list[str]:
    """The item's lemma, form and tags."""
    named = item._asdict() if {"lemma", "tags"} <= {*getattr(item, "_fields", ())} else item
    fields: list[Any] = []
    if isinstance(named, Mapping):
        # Our own guess, handed back as it came, is no fact.
        form = "" if named.get("origin") == "predicted" else named.get("form") or ""
        fields = [named.get("lemma"), form, named.get("tags")]
    elif isinstance(item, Iterable) and not isinstance(item, str | bytes):
        fields = list(item)
        fields[1:1] = [""] * (len(fields) == 2)
    if len(fields) == 3 and isinstance(fields[2], list | tuple):
        fields[2] = ";".join(map(str, fields[2]))
    if len(fields) != 3 or not all(isinstance(field, str) for field in fields):
        raise UserError(f"give (lemma, tags) or (lemma, form, tags) as text, not {item!r:.60}.")
    return list(map(clean, fields))


def words_of(words: Words, encoding: str, role: Literal["lemma", "form"]) -> list[str]:
    """The lemmas or the forms of a file or a table, or the texts of any other iterable."""
    if isinstance(words, str | os.PathLike):
        words = read_words(words, encoding, role)
    elif is_table(words):
        words = [record.get(role) for record in InMemory.of(words, 1).records()]
    if not (checked := checked_words(words, role)):
        raise UserError(f"Give at least one {role}.")
    return checked


def checked_words(words: Iterable[Any], kind: str) -> list[str]:
    """Lemmas or forms as a word list would hold them. `kind` names them in the message."""
    cleaned = [clean(word) if isinstance(word, str) else "" for word in words]
    if not all(0 < len(word) <= limits.WORD_LETTERS for word in cleaned):
        raise UserError(f"Give each {kind} as text of 1 to {limits.WORD_LETTERS} letters.")
    return cleaned
