"""The one reader of word lists: which column is which, and what each row says."""

import logging
import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from .. import limits
from ..errors import UserError
from ..io import sources
from ..io.in_memory import InMemory, is_table
from ..io.sources import Location
from ..io.tables import Line, clean, in_memory_table, read_table
from .tags import looks_like_bundle, parse_bundle, unimorph_tags

if TYPE_CHECKING:
    from datasets import Dataset

log = logging.getLogger(__name__)

# A Dataset or a DataFrame can stand for a file. Naming their types would take seconds of importing.
WordList = Location | Any

_HEADINGS = {
    "lemma": "lemma lemmas lemmata lexeme headword citation citationform base baseform infinitive",
    "form": (
        "form forms inflected inflectedform inflection wordform surface surfaceform word target"
    ),
    "tags": "tags tag features feature feats msd bundle tagbundle morphology unimorph analysis",
    "language": "language lang",
}
_ROLES = {heading: role for role, names in _HEADINGS.items() for heading in names.split()}
_MOST_TITLE_LINES = 10


class Row(NamedTuple):
    lemma: str
    form: str  # empty in a covered file
    tags: tuple[str, ...]  # in canonical order
    language: str = ""
    typed_tags: str = ""
    line: int = 0

    @property
    def cell(self) -> tuple[str, tuple[str, ...]]:
        return self.lemma, self.tags


@dataclass(frozen=True)
class Reading:
    """What a user can say about a file that the file itself does not."""

    encoding: str = "utf-8"
    columns: str | None = None  # such as "lemma,tags,form"; "_" skips a column


def read_rows(location: WordList, reading: Reading, *, need_forms: bool = True) -> list[Row]:
    """Read a file, a named or Hub data set, a `datasets.Dataset` or a pandas `DataFrame`."""
    name = name_of(location)
    if is_table(location) or isinstance(location, InMemory):
        table = in_memory_table(location.table if isinstance(location, InMemory) else location)
        return parse_rows(name, table, reading.columns, need_forms=need_forms)
    if sources.is_hub(name):
        table = in_memory_table(sources.load_hub_split(name))
        return parse_rows(name, table, None, need_forms=need_forms)
    if sources.is_named(name):
        paths = sources.fetch(name)
        rows = [row for path in paths for row in read_rows(path, Reading(), need_forms=need_forms)]
        return [row._replace(tags=unimorph_tags(name, row.tags)) for row in rows]
    table = read_table(Path(name), reading.encoding)
    return parse_rows(name, table, reading.columns, need_forms=need_forms)


def name_of(location: WordList) -> str:
    """What messages call a word list."""
    return f"The {type(location).__name__}" if is_table(location) else os.fspath(location)


def rows_of_pairs(pairs: Iterable[Sequence[str]], name: str = "The words") -> list[Row]:
    """Exactly one row, without a form, for each `(lemma, tags)`."""
    rows = []
    for number, pair in enumerate(pairs, 1):
        if isinstance(pair, str) or len(pair) != 2:
            raise UserError(f"{name}, line {number}: give a lemma and tags, not {pair!r:.60}.")
        rows.append(_parse_row(name, Line(number, list(pair)), {"lemma": 0, "tags": 1}, 2))
    return rows


def read_word_list(
    location: WordList, *, encoding: str = "utf-8", columns: str | None = None
) -> "Dataset":
    """A word list as a `datasets.Dataset` of `lemma`, `form` and `tags` in canonical order."""
    from datasets import Dataset

    rows = read_rows(location, Reading(encoding, columns), need_forms=False)
    return Dataset.from_list(
        [{"lemma": row.lemma, "form": row.form, "tags": ";".join(row.tags)} for row in rows]
    )


def parse_rows(name: str, table: list[Line], columns: str | None, *, need_forms: bool) -> list[Row]:
    table = [line for line in table if not _is_comment(line)]
    if not table:
        raise UserError(f"{name} has no rows. Each row needs a lemma, a form and tags.")
    header = next((line for line in table[: _MOST_TITLE_LINES + 1] if _header_roles(line)), None)
    if header:
        roles, table = _under_header(name, table, header)
        width = len(header.cells)
    else:
        # Empty cells at the end of a row are what a spreadsheet or a stray tab leaves.
        width = Counter(map(_filled_width, table)).most_common(1)[0][0]
        roles = _named_roles(columns) if columns else _infer_roles(name, table, width)
        width = max(width, max(roles.values()) + 2 if width > 3 else max(roles.values()) + 1, 3)
        _refuse_unknown_header(name, table, roles["tags"])
    rows = [_parse_row(name, line, roles, width) for line in table]
    if not rows:
        raise UserError(f"{name} has a header but no rows. Add rows of lemma, form and tags.")
    if need_forms and (missing := next((row for row in rows if not row.form), None)):
        covered = not any(row.form for row in rows)
        raise UserError(
            f"{name}, line {missing.line}: "
            + ("the forms are missing, as in a covered test file. " if covered else "no form. ")
            + "Training and evaluation need a form in every row, under the heading `form` if "
            "there are headings; `inflect` does not."
        )
    return rows


def _filled_width(line: Line) -> int:
    return max(i for i, cell in enumerate(line.cells, 1) if cell is not None and str(cell).strip())


def _is_comment(line: Line) -> bool:
    first = str(line.cells[0]) if line.cells else ""
    return first.startswith("# ") or (first.startswith("#") and _filled_width(line) == 1)


def _headings(line: Line) -> list[str | None]:
    return [_ROLES.get("".join(filter(str.isalpha, str(cell).lower()))) for cell in line.cells]


def _header_roles(line: Line) -> dict[str, int]:
    roles = {role: index for index, role in enumerate(_headings(line)) if role}
    return roles if {"lemma", "tags"} <= roles.keys() else {}


def _under_header(name: str, table: list[Line], header: Line) -> tuple[dict[str, int], list[Line]]:
    roles, start = _header_roles(header), table.index(header)
    for role, count in Counter(filter(None, _headings(header))).items():
        if count > 1:
            raise UserError(f"{name}, line {header.number}: two columns give the {role}. Keep one.")
    for title in table[:start]:
        if all(index < len(title.cells) and title.cells[index] for index in roles.values()):
            raise UserError(f"{name}, line {title.number}: a row above the header. Move it below.")
        log.info("%s, line %d: skipped as a title.", name, title.number)
    return roles, [line for line in table[start + 1 :] if line.cells != header.cells]


def _named_roles(columns: str) -> dict[str, int]:
    names = [name.strip().lower() for name in columns.split(",")]
    if sorted(name for name in names if name != "_") not in (
        ["form", "lemma", "tags"],
        ["lemma", "tags"],
    ):
        raise UserError(
            f"--columns {columns}: name lemma, tags and perhaps form, once each and in the file's "
            "order, such as lemma,tags,form. Write _ for a column to skip."
        )
    return {name: index for index, name in enumerate(names) if name != "_"}


def _share(
    table: list[Line], column: int, test: Callable[[str], bool] = looks_like_bundle
) -> float:
    cells = [str(line.cells[column] or "") for line in table[:1000] if column < len(line.cells)]
    return sum(test(cell[:1000]) for cell in cells) / len(table[:1000])


def _infer_roles(name: str, table: list[Line], width: int) -> dict[str, int]:
    """The shared tasks put the lemma first, and the tags second or third."""
    place = f"{name}, line {table[0].number}"
    if width < 2:
        raise UserError(f"{place}: only one column. Separate lemma, form and tags by tabs.")
    first, second, third, fourth = (_share(table, column) for column in range(4))
    firsts = [str(line.cells[0]).strip() for line in table[:4]]
    is_numbered = firsts in (["0", "1", "2", "3"], ["1", "2", "3", "4"])
    if first < 0.5 and fourth < 0.5 and not is_numbered:
        if width == 2 and second >= 0.5:
            return {"lemma": 0, "tags": 1, "form": 2}
        if abs(second - third) >= 0.5:
            tags = 1 if second > third else 2
            return {"lemma": 0, "tags": tags, "form": 3 - tags}
    # Words in capitals look like tags too, but have no separators.
    separated = [c for c in range(width) if _share(table, c, lambda cell: ";" in cell) > 0.5]
    if separated[:1] in ([1], [2]) and not is_numbered and 3 - separated[0] not in separated:
        return {"lemma": 0, "tags": separated[0], "form": 3 - separated[0]}
    raise UserError(
        f"{place}: cannot tell which column holds the tags. Add a header row (lemma, form, tags) "
        "or give the order with --columns (`columns` in a study file), such as lemma,form,tags."
    )


def _refuse_unknown_header(name: str, table: list[Line], tags: int) -> None:
    first, rest = table[0], table[1:]
    cell = str(first.cells[tags]) if tags < len(first.cells) else ""
    is_odd = rest and _share(rest, tags) > 0.9 and not looks_like_bundle(cell)
    if cell and (is_odd or sum(map(bool, _headings(first))) > 1):
        raise UserError(
            f"{name}, line {first.number}: this looks like a header with unknown names. "
            "Call the columns lemma, form and tags, or delete the line."
        )


def _parse_row(name: str, line: Line, roles: dict[str, int], width: int) -> Row:
    place = f"{name}, line {line.number}"
    if len(line.cells) > width and _filled_width(line) > width:
        raise UserError(
            f"{place}: {_filled_width(line)} columns where the other rows have {width}. "
            "Remove the extra separator, or put the cell that holds it in quotes."
        )
    cells = {
        role: _cell_text(place, line.cells[index])
        for role, index in roles.items()
        if index < len(line.cells)
    }
    lemma, form, typed = (cells.get(role, "") for role in ("lemma", "form", "tags"))
    if max(len(lemma), len(form), len(typed) // 10) > limits.WORD_LETTERS:
        raise UserError(f"{place}: a word may have at most {limits.WORD_LETTERS} letters.")
    tags = parse_bundle(typed)
    if not lemma or not tags:
        raise UserError(
            f"{place}: no {'tags' if lemma else 'lemma'}. Fill in the row, separate its columns "
            "as in the other rows, or delete it."
        )
    if len(tags) > limits.BUNDLE_TAGS:
        raise UserError(f"{place}: a bundle may have at most {limits.BUNDLE_TAGS} tags.")
    if (
        ";" in form
        and ";" not in typed
        and looks_like_bundle(form)
        and not looks_like_bundle(typed)
    ):
        raise UserError(f"{place}: form and tags have changed places. Use one order in all rows.")
    return Row(lemma, form, tags, cells.get("language", ""), typed, line.number)


def _cell_text(place: str, cell: Any) -> str:
    if isinstance(cell, str):
        return clean(cell)
    if cell is None:
        return ""
    if isinstance(cell, list):
        return ";".join(_cell_text(place, tag) for tag in cell)
    if type(cell) is int:
        return str(cell)
    raise UserError(
        f"{place}: the cell {cell!s:.40} is not text, so its spelling is lost. "
        "Format the column as text and type it again."
    )
