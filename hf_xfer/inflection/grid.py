"""Inflection tables as a spreadsheet to correct: a row for each lemma, a column for each cell.

A guess ends in (?), and the reader takes no such cell for data. The mark is part of the text,
because colours are lost when a workbook is saved as CSV. So a guess is confirmed by deleting the
mark, and corrected by typing over it.
"""

import csv
import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ..errors import UserError
from ..io.files import replacing
from .cells import Cell, Place
from .reading import forms
from .reading.account import counted
from .reading.headings import RECORD_HEADING
from .row import Row
from .tags import names_a_cell, parse_bundle
from .word_lists import Reading, read_contents

log = logging.getLogger(__name__)

_SHADES = {1: "E6F4EA", 2: "FFF2C2", 3: "FBD5D0"}  # by the number of question marks
_LEGEND = (
    f"Shaded cells are guesses: (?) is at least {forms.SURE:.0%} sure, (??) at least "
    f"{forms.LIKELY:.0%}, and (???) less.\nType over a wrong one. Delete the mark of a right one. "
    "Write -- where there is no form, and a / b for alternatives.\nCells that keep their mark are "
    "never read as data."
)
# The limits of a worksheet.
_MOST_COLUMNS, _MOST_CHARACTERS = 16_384, 32_767


class _Entry(NamedTuple):
    text: str
    doubt: int = 0  # from 1 to 3 for a guess


def check_grid_path(path: Path) -> None:
    if path.suffix.lower() not in {".xlsx", ".csv"}:
        raise UserError(f"--out {path}: give a file name that ends in .xlsx or .csv.")


def typed_rows(path: Path) -> list[Row]:
    """The forms, and the dashes for no form, of the grid that is to be replaced."""
    try:
        _, rows, account = read_contents(path, Reading())
    except UserError:
        raise UserError(f"{path} exists, and is not a grid. Give --out another name.") from None
    if account.skipped or "skipped" in dict(account.columns).values():
        raise UserError(
            f"{path} has notes, columns or sheets that a new grid would not have. "
            "Give --out another name."
        )
    return [row for row in rows if row.form or forms.is_absent(row.gap)]


def write_grid(path: Path, cells: Sequence[Cell]) -> None:
    """No form or dash in an old file is lost."""
    kept: set[tuple[Place, str]] = set()
    entries: dict[str, dict[str, _Entry]] = defaultdict(dict)
    for cell in cells:
        line = entries[cell.lemma]
        if cell.origin != "predicted":
            earlier = f"{line[cell.tags].text} / " if cell.tags in line else ""
            line[cell.tags] = _Entry(earlier + cell.form)
            place = cell.lemma, parse_bundle(cell.tags)
            kept.add((place, cell.form))
        else:
            doubt = forms.doubt(cell.confidence)
            line[cell.tags] = _Entry(forms.marked(cell.form, doubt), doubt)
    if path.exists():
        _refuse_to_lose(path, kept)
    table = _table(entries, list(dict.fromkeys(cell.tags for cell in cells)))
    with replacing(path) as scratch:
        (_write_csv if path.suffix.lower() == ".csv" else _write_workbook)(scratch, table)
    guesses = sum(bool(each.doubt) for line in table for each in line)
    log.info(
        "%s has %s and %s. Type over a wrong guess, and delete the (?) of a right one.",
        *(path, counted(len(entries), "lemma"), counted(guesses, "guess")),
    )


def _refuse_to_lose(path: Path, kept: set[tuple[Place, str]]) -> None:
    if lost := [row for row in typed_rows(path) if (row.cell, row.form or row.gap) not in kept]:
        raise UserError(
            f"{path} has {counted(len(lost), 'form')} that the new grid would lose, such as "
            f"'{lost[0].form or lost[0].gap}' in line {lost[0].line}. Give --out another name, or "
            "give that file as --known, with all its lemmas and cells."
        )


def _table(entries: dict[str, dict[str, _Entry]], headings: list[str]) -> list[list[_Entry]]:
    table = [list(map(_Entry, ["lemma", *headings, RECORD_HEADING]))]
    odd = [heading for heading in headings if not names_a_cell(forms.protected(heading))]
    for lemma, line in entries.items():
        guesses = [(heading, each.text) for heading, each in line.items() if each.doubt]
        record = forms.GuessRecord.text_for(guesses, odd)
        # A part of a record would mislead. Without one, the marks alone decide.
        record = record if len(record) <= _MOST_CHARACTERS else ""
        own = [line.get(heading, _Entry("")) for heading in headings]
        table.append([_Entry(lemma), *own, _Entry(record)])
    return table


def _write_csv(path: Path, table: Iterable[list[_Entry]]) -> None:
    # Excel takes a file for UTF-8 only if it starts with a byte-order mark.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([forms.protected(each.text) for each in line] for line in table)


def _write_workbook(path: Path, table: list[list[_Entry]]) -> None:
    # Importing these takes a third of a second, which a table that is only printed does not need.
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.comments import Comment
    from openpyxl.formatting.rule import FormulaRule
    from openpyxl.styles import Font, PatternFill
    from openpyxl.utils import get_column_letter

    width = len(table[0])
    texts = (each.text for line in table for each in line)
    if width > _MOST_COLUMNS or any(map(ILLEGAL_CHARACTERS_RE.search, texts)):
        raise UserError(
            f"A workbook cannot hold control characters, or over {_MOST_COLUMNS:,} columns. "
            "Give --out a name that ends in .csv."
        )
    book, bold = Workbook(), Font(name="Calibri", size=11, bold=True)
    sheet = book.active
    sheet.title, sheet.freeze_panes = "Paradigms", "B2"
    fills = {doubt: PatternFill("solid", fgColor=shade) for doubt, shade in _SHADES.items()}
    for number, line in enumerate(table, 1):
        for column, (text, doubt) in enumerate(line, 1):
            cell = sheet.cell(number, column, forms.protected(text, is_text_cell=True) or None)
            # The type keeps our =ka from being a formula, and the format does so for a typed one.
            cell.data_type, cell.number_format = "s", "@"
            if doubt:
                cell.fill = fills[doubt]
            if 1 in (number, column):
                cell.font = bold
    for column, entries in enumerate(zip(*table, strict=True), 1):
        dimensions = sheet.column_dimensions[get_column_letter(column)]
        dimensions.width = min(60, 4 + 1.1 * max(len(each.text) for each in entries))
        dimensions.number_format, dimensions.hidden = "@", column == width
    # A cell loses its shade together with its mark.
    plain = PatternFill("solid", bgColor="FFFFFF")
    confirmed = FormulaRule(formula=['RIGHT(B2,2)<>"?)"'], fill=plain)
    sheet.conditional_formatting.add(f"B2:{get_column_letter(width)}{len(table) + 1}", confirmed)
    sheet["A1"].comment = Comment(_LEGEND, "hf-xfer", height=150, width=380)
    book.save(path)
