"""Rows as the public functions take them: a file, a table, or Python tuples."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from .. import limits
from ..errors import UserError
from ..io.in_memory import InMemory, is_table
from ..io.sources import Location
from ..io.tables import clean
from .tags import parse_bundle
from .word_lists import Reading, Row, read_rows

Words = Location | Iterable[Any]
_IN_MEMORY = "The words"


def name_of(words: Words) -> str:
    return os.fspath(words) if isinstance(words, str | os.PathLike) else _IN_MEMORY


def rows_of(words: Words, reading: Reading, *, need_forms: bool = False) -> list[Row]:
    """Each tuple gives one row, whatever its text: unlike a file, it has no comments or header."""
    if isinstance(words, str | os.PathLike):
        return read_rows(words, reading, need_forms=need_forms)
    if is_table(words) and not reading.columns and not need_forms and _has_pairs(words):
        words = InMemory.of(words, 1).records()
    if is_table(words):
        return read_rows(InMemory.of(words, 1), reading, need_forms=need_forms)
    return [_row(number, item, need_forms) for number, item in enumerate(words, 1)]


def _has_pairs(table: Any) -> bool:
    return set(getattr(table, "column_names", None) or table.columns) == {"lemma", "tags"}


def _row(number: int, item: Any, need_form: bool) -> Row:
    place = f"{_IN_MEMORY}, item {number}"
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
        raise UserError(
            f"{place}: give (lemma, tags) or (lemma, form, tags) as text, not {item!r:.60}."
        )
    lemma, form, typed = map(clean, fields)
    if max(len(lemma), len(form), len(typed) // 10) > limits.WORD_LETTERS:
        raise UserError(f"{place}: a word may have at most {limits.WORD_LETTERS} letters.")
    tags = parse_bundle(typed)
    if not lemma or not 0 < len(tags) <= limits.BUNDLE_TAGS:
        raise UserError(f"{place}: give a lemma, and 1 to {limits.BUNDLE_TAGS} tags.")
    if need_form and not form:
        raise UserError(f"{place}: no form. Give (lemma, form, tags).")
    return Row(lemma, form, tags, typed_tags=typed, line=number)


def checked_words(words: Iterable[Any], kind: str) -> list[str]:
    """Lemmas or forms as a word list would hold them. `kind` names them in the message."""
    cleaned = [clean(word) if isinstance(word, str) else "" for word in words]
    if not all(0 < len(word) <= limits.WORD_LETTERS for word in cleaned):
        raise UserError(f"Give each {kind} as text of 1 to {limits.WORD_LETTERS} letters.")
    return cleaned
