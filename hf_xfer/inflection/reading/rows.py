"""From the lines of a table to rows."""

import re
from collections import Counter
from typing import Any

from ... import limits
from ...errors import UserError
from ...io.tables import Line, clean
from ..row import Row
from ..tags import looks_like_bundle, names_a_cell, parse_bundle
from . import forms
from .features import TagColumns
from .headings import SURE_ROLES, key_of, text_of
from .layout import Layout, cell_of, filled_width

_DITTO_MARKS = {'"', "''", "\u201d", "\u3003", '-"-'}
# A form without any of these characters is surely just that one form.
_SPECIAL = re.compile(r"[^\w ']|^[_' ]*$")


def checked_row(lemma: str, form: str, typed: str, language: str = "", line: int = 0) -> Row:
    """The row of these clean texts, taken as they stand."""
    if max(len(lemma), len(form), len(typed) // 10) > limits.WORD_LETTERS:
        raise UserError(f"a word may have at most {limits.WORD_LETTERS} letters.")
    tags = parse_bundle(typed)
    if not lemma or not tags:
        raise UserError(
            f"no {'tags' if lemma else 'lemma'}. Fill in the row, separate its columns as in the "
            "other rows, or delete it."
        )
    if len(tags) > limits.BUNDLE_TAGS:
        raise UserError(f"a bundle may have at most {limits.BUNDLE_TAGS} tags.")
    return Row(lemma, form, tags, language, typed, line)


def with_each_form(row: Row) -> list[Row]:
    """A row for each alternative in `row.form`, or one without a form for a gap or a guess."""
    if forms.GAP.fullmatch(row.form) and row.form != row.lemma:
        return [row._replace(form="", gap=row.form)]
    if row.form.startswith("*") and "*" not in row.lemma and " / " not in row.form:
        return [row._replace(form="", gap="*")]  # ungrammatical, and no reconstruction
    each_form = forms.alternatives(row.form, row.lemma)
    stated = [form for form in each_form if not forms.is_guess(form)]
    if each_form[1:]:
        stated = [form for form in stated if not forms.GAP.fullmatch(form)]
    for form in stated:
        forms.refuse_broken_mark(form)
    return [
        checked_row(row.lemma, form, row.typed_tags, row.language, row.line)
        for form in stated or [""]
    ]


def cell_text(cell: Any) -> str:
    if isinstance(cell, str):
        return clean(cell)
    if cell is None:
        return ""
    if isinstance(cell, list) or getattr(cell, "ndim", None):  # pandas holds lists as arrays
        return ";".join(map(cell_text, cell))
    # pandas makes floats of a column of persons that has an empty cell.
    if type(cell) is int or (type(cell) is float and cell in {0, 1, 2, 3, 4}):
        return str(int(cell))
    raise UserError(
        f"the cell {cell!s:.40} is not text, so its spelling is lost. "
        "Format the column as text and type it again."
    )


class Rows:
    """Reads the lines of a layout.

    Attributes:
        stated: What the table states: each form, and each line of a list whose form is empty.
        every: Those, and a row without a form for each gap, guess and empty cell of a grid.
        counts: How many "gaps", "guesses", "empty cells" and "alternatives" there are.
    """

    def __init__(self, name: str, layout: Layout, *, is_literal: bool = False) -> None:
        """With `is_literal`, each form is one form whatever it looks like."""
        self.layout, self.is_literal = layout, is_literal
        self.stated: list[Row] = []
        self.every: list[Row] = []
        self.counts: Counter[str] = Counter()
        self.tag_columns = TagColumns(layout)
        self._typed: dict[tuple[str, ...], str] = {}
        self._unused = sorted(set(range(layout.width + 2)) - layout.roles().keys())
        records = () if layout.record is None else (cell_of(x, layout.record) for x in layout.body)
        self.record = forms.GuessRecord(records)
        read = self._read_grid_line if layout.cells else self._read_list_line
        for line in layout.body:
            try:
                read(line)
            except UserError as error:
                raise UserError(f"{name}, line {line.number}: {error}") from None

    def _start(self, line: Line) -> tuple[list[Any], str, str, str]:
        """A line's cells, up to the table's width, and its lemma, typed tags and language."""
        layout, cells = self.layout, line.cells
        if len(cells) < layout.width:
            cells = cells + [None] * (layout.width - len(cells))
        elif len(cells) > layout.width and filled_width(line) > layout.width:
            is_ours = forms.has_our_columns(cells) or self._is_predicted(cells)
            if layout.cells or not is_ours:
                raise UserError(
                    f"{filled_width(line)} columns where the "
                    f"{'header has' if layout.headings else 'other rows have'} {layout.width}. "
                    'Put a cell that holds a separator in quotes, as in "N;PL", or remove it'
                    + (". If it is a column, give it a heading." if layout.headings else ".")
                )
        parts = tuple([cell_text(cells[column]) for column in layout.tags])
        if (typed := self._typed.get(parts)) is None:
            typed = self._typed[parts] = self.tag_columns.typed(parts)
        language = "" if layout.language is None else cell_text(cells[layout.language])
        if (lemma := cell_text(cells[layout.lemma])) in _DITTO_MARKS and self.every:
            raise UserError(f"{lemma} stands for the lemma above it. Write that out.")
        return cells, lemma, typed, language

    def _is_predicted(self, cells: list[Any]) -> bool:
        marks = (cells[column] for column in self._unused if column < len(cells))
        return any(str(mark).strip().lower() == "predicted" for mark in marks)

    def _read_list_line(self, line: Line) -> None:
        cells, lemma, typed, language = self._start(line)
        form = "" if self.layout.form is None else _form_text(cells[self.layout.form])
        if len(cells) > self.layout.width and _is_appended_answer(cells, self.layout.width):
            lemma, form, typed = map(cell_text, cells[:3])
        row = checked_row(lemma, form, typed, language, line.number)
        if len(cells) > 3 and self._is_predicted(cells):
            self._leave_open(row, "guesses")
        elif not form or not _SPECIAL.search(form):
            self.stated.append(row)
            self.every.append(row)
        elif _is_swapped(form, typed):
            raise UserError("form and tags have changed places. Use one order in all rows.")
        else:
            self._add(row)

    def _read_grid_line(self, line: Line) -> None:
        layout = self.layout
        cells, lemma, typed, language = self._start(line)
        texts = [text for column in layout.cells if (text := text_of(cells[column]))]
        is_repeated = lemma == layout.headings[layout.lemma] and key_of(lemma) in SURE_ROLES
        if is_repeated or (texts and not lemma.isupper() and all(map(_is_heading, texts))):
            raise UserError("a second header. Put each grid on a sheet, or in a file, of its own.")
        if not texts and not lemma.islower() and len(lemma) > 2 and names_a_cell(lemma):
            raise UserError(
                f"'{lemma}' looks like the title of a section. Put it in a column `tags`, on each "
                "line that it applies to."
            )
        lemma = forms.unprotected(lemma)
        has_record = layout.record is not None and bool(cell_of(line, layout.record))
        for column in layout.cells:
            heading = forms.unprotected(layout.headings[column])
            text = forms.unprotected(_form_text(cells[column]))
            form = self.record.typed_part(heading, text) if has_record else text
            number = layout.lines_of_cells.get(column, line.number)
            bundle = f"{typed};{heading}" if typed and not _says(heading, typed) else heading
            # The limit is on each form, so it is checked once alternatives are apart.
            row = checked_row(lemma, "", bundle, language, number)._replace(form=form)
            if form:
                self._add(row)
            else:
                self._leave_open(row, "guesses" if text else "empty cells")

    def _add(self, row: Row) -> None:
        rows = [row] if self.is_literal else with_each_form(row)
        self.every += rows
        if rows[0].form:
            self.stated += rows
            self.counts["alternatives"] += len(rows) - 1
        else:
            self.counts["gaps" if rows[0].gap else "guesses"] += 1

    def _leave_open(self, row: Row, reason: str) -> None:
        self.counts[reason] += 1
        self.every.append(row._replace(form=""))


def _is_heading(text: str) -> bool:
    return text.isupper() and names_a_cell(text)


def _form_text(cell: Any) -> str:
    """In a spreadsheet, alternatives may stand on lines of their own within the cell."""
    if isinstance(cell, str) and "\n" in cell:
        return " / ".join(filter(None, map(clean, cell.split("\n"))))
    return " / ".join(map(cell_text, cell)) if isinstance(cell, list) else cell_text(cell)


def _is_appended_answer(cells: list[Any], width: int) -> bool:
    """A line as `paradigm` prints it keeps that order, whatever the order of the list above it."""
    if not any(cells[width:]) or not forms.has_our_columns(cells):
        return False
    return looks_like_bundle(text_of(cells[2])) and not looks_like_bundle(text_of(cells[1]))


def _says(heading: str, typed: str) -> bool:
    return set(parse_bundle(typed)) < set(parse_bundle(heading))


def _is_swapped(form: str, typed: str) -> bool:
    has_separator = ";" in form or "." in form
    return has_separator and looks_like_bundle(form) and not looks_like_bundle(typed)
