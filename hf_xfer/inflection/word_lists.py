"""The one reader of word lists. `reading/` has its steps."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from ..errors import UserError
from ..io import sources
from ..io.in_memory import InMemory, is_table
from ..io.sources import Location
from ..io.tables import Line, in_memory_table, read_sheets
from ..io.text_files import plain_suffix
from .reading.account import Account, account_of, counted
from .reading.bare_tables import bare_layout
from .reading.distinctions import refuse_merged_cells
from .reading.headed_tables import headed_layout
from .reading.headings import by_heading
from .reading.layout import Layout, NoLayoutError, cell_of, filled_width, values
from .reading.rows import Rows
from .reading.treebanks import treebank_layout
from .row import Row
from .tags import unimorph_tags

if TYPE_CHECKING:
    from datasets import Dataset

log = logging.getLogger(__name__)

# A Dataset or a DataFrame can stand for a file. Naming their types would take seconds of importing.
WordList = Location | Any


@dataclass(frozen=True)
class Reading:
    """What a user can say about a file that the file itself does not."""

    encoding: str = "utf-8"
    columns: str | None = None  # such as "lemma,tags,form" or "lemma=lexeme,tags=cell"


class Contents(NamedTuple):
    stated: list[Row]  # each form, and each line of a list whose form is empty
    every: list[Row]  # those, and a row without a form for each gap, guess and empty cell
    account: Account


def read_rows(location: WordList, reading: Reading, *, need_forms: bool = True) -> list[Row]:
    """Read a file, a named or Hub data set, a `datasets.Dataset` or a pandas `DataFrame`.

    With `need_forms`, each row has a form that the list states. Without it, gaps, guesses and
    empty cells are rows too, with an empty form.
    """
    name = name_of(location)
    stated, every, account = read_contents(location, reading)
    if remarks := account.remarks():
        log.info("%s: %s.", name, "; ".join(remarks))
    if not need_forms:
        return every
    if not account.forms and account.guesses:
        raise UserError(
            f"{name} has only guesses, which are not data. Correct or confirm some: in a list, "
            "replace `predicted` with `ok`; in a grid, delete the (?)."
        )
    if not account.forms:
        raise UserError(
            f"{name}, line {every[0].line}: the forms are missing, as in a covered test file. "
            "Training and evaluation need them, under the heading `form` if there are headings; "
            "`inflect` does not."
        )
    if len(stated) > account.forms:
        line = next(row.line for row in stated if not row.form)
        raise UserError(f"{name}, line {line}: no form. Fill it in, or write ? for a gap.")
    return stated


def read_questions(location: WordList, reading: Reading) -> list[Row]:
    """One row for each line of a list or each cell of a grid, whatever stands as its form."""
    return read_contents(location, reading, is_literal=True).every


def read_words(location: Location, encoding: str, role: Literal["lemma", "form"]) -> list[str]:
    """A file with one word on each line, or the lemmas or the forms of a word list."""
    name = name_of(location)
    if sources.is_hub(name) or sources.is_named(name) or plain_suffix(Path(name)) == ".conllu":
        rows = read_rows(location, Reading(encoding), need_forms=role == "form")
        return [getattr(row, role) for row in rows]
    sheets = read_sheets(Path(name), encoding)
    table = sheets[_sheet_with_words(name, sheets, None)]
    if all(filled_width(line) == 1 for line in table):
        # Only JSON Lines and Parquet have a line 0, with their column's name.
        return [cell_of(line, 0) for line in table if line.number]
    rows = _rows(name, _layout(name, table, None, [])).every
    return [word for row in rows if (word := getattr(row, role))]


def read_word_list(
    location: WordList,
    *,
    encoding: str = "utf-8",
    columns: str | None = None,
    as_typed: bool = False,
) -> "Dataset":
    """Read a word list as every command does.

    Args:
        location: A file, a data set's name, a `datasets.Dataset` or a pandas `DataFrame`.
        encoding: The encoding of a text file, such as "cp1252".
        columns: Which column is which, such as "lemma,tags,form" or "lemma=lexeme,tags=cell".
        as_typed: Give the tags as the list has them, and not in canonical order.

    Returns:
        A `datasets.Dataset` of `lemma`, `form` and `tags`. Each alternative form has a row.
        Gaps, guesses and the empty cells of a grid have none.

    Example:
        `hf_xfer.read_word_list("verbs.xlsx")[0]`
    """
    from datasets import Dataset

    rows = read_contents(location, Reading(encoding, columns)).stated
    lemmas, forms = [row.lemma for row in rows], [row.form for row in rows]
    tags = [row.typed_tags if as_typed else ";".join(row.tags) for row in rows]
    return Dataset.from_dict({"lemma": lemmas, "form": forms, "tags": tags})


def describe_word_list(
    location: WordList, *, encoding: str = "utf-8", columns: str | None = None
) -> Account:
    """Say how a word list is read. The arguments are those of `read_word_list`.

    Returns:
        Its layout, the role of each column, its counts, and what is left out.

    Example:
        `print(hf_xfer.describe_word_list("verbs.xlsx"))`
    """
    return read_contents(location, Reading(encoding, columns)).account


def name_of(location: WordList) -> str:
    """What messages call a word list."""
    return f"The {type(location).__name__}" if is_table(location) else os.fspath(location)


def read_contents(location: WordList, reading: Reading, *, is_literal: bool = False) -> Contents:
    """With `is_literal`, whatever stands in a form's place is taken for one form."""
    name = name_of(location)
    skipped: list[str] = []
    if is_table(location) or isinstance(location, InMemory):
        table = in_memory_table(location.table if isinstance(location, InMemory) else location)
        layout = _layout(name, table, reading.columns, skipped)
    elif sources.is_hub(name):
        table = in_memory_table(sources.load_hub_split(name))
        layout = _layout(name, table, reading.columns, skipped)
    elif sources.is_named(name):
        return _named(name)
    elif plain_suffix(Path(name)) == ".conllu":
        rows = _rows(name, treebank_layout(Path(name), reading.encoding), is_literal=True)
        return Contents(rows.stated, rows.every, account_of(rows, [], is_treebank=True))
    else:
        sheets = read_sheets(Path(name), reading.encoding)
        table = sheets.pop(_sheet_with_words(name, sheets, reading.columns))
        skipped += [f"the sheet '{title}'" for title in sheets]
        layout = _layout(name, table, reading.columns, skipped)
    rows = _rows(name, layout, is_literal=is_literal)
    refuse_merged_cells(name, layout, rows.stated)
    return Contents(rows.stated, rows.every, account_of(rows, skipped))


def _named(name: str) -> Contents:
    """The shared tasks have one form on each line, and their results are for exactly those."""
    table = [line for path in sources.fetch(name) for line in read_sheets(path)[""]]
    rows = _rows(name, _layout(name, table, None, []), is_literal=True)
    if name.startswith("sigmorphon2016"):
        rows.stated = [row._replace(tags=unimorph_tags(name, row.tags)) for row in rows.stated]
    return Contents(rows.stated, rows.stated, account_of(rows, []))


def _rows(name: str, layout: Layout, *, is_literal: bool = False) -> Rows:
    if not layout.body:
        raise UserError(f"{name} has no rows. Add rows of lemma, form and tags.")
    return Rows(name, layout, is_literal=is_literal)


def _layout(name: str, table: list[Line], columns: str | None, skipped: list[str]) -> Layout:
    lines = [line for line in table if not _is_comment(line)]
    if not lines:
        raise NoLayoutError(f"{name} has no rows. Each row needs a lemma, a form and tags.")
    if len(lines) < len(table):
        skipped.append(counted(len(table) - len(lines), "comment"))
    if not columns or "=" not in columns:
        return headed_layout(name, lines, {}, has_order=bool(columns)) or bare_layout(
            name, lines, columns
        )
    return headed_layout(name, lines, by_heading(columns)) or bare_layout(name, lines, None)


def _is_comment(line: Line) -> bool:
    first = line.cells[0]
    if not isinstance(first, str) or not first.startswith("#"):
        return False
    return first.startswith("# ") or filled_width(line) == 1


def _sheet_with_words(name: str, sheets: dict[str, list[Line]], columns: str | None) -> str:
    """The title of the one sheet that is a word list, beside any of notes or abbreviations."""
    if len(sheets) == 1:
        return next(iter(sheets))
    with_forms: list[str] = []
    without: list[str] = []
    for title, table in sheets.items():
        try:
            layout = _layout(name, table, columns, [])
        except NoLayoutError:
            continue
        except UserError:  # a word list with a fault must not give way to another sheet
            with_forms.append(title)
        else:
            has_forms = layout.cells or (
                layout.form is not None and values(layout.body, layout.form)
            )
            (with_forms if has_forms else without).append(title)
    titles = with_forms or without or [max(sheets, key=lambda title: len(sheets[title]))]
    if titles[1:]:
        raise UserError(
            f"{name} has words on several sheets ({', '.join(titles)}). Name one, as in "
            f"'{name}#{titles[0]}'."
        )
    return titles[0]
