"""Any tabular file as numbered rows of text: TSV, CSV, JSON Lines, Parquet or xlsx."""

import csv
import itertools
import json
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from .. import limits
from ..errors import UserError, suggest
from .text_files import numbered_lines, plain_suffix

_QUOTED = re.compile(r'\s*"((?:[^"]|"")*)"\s*')
_SAMPLED_LINES = 200


class Line(NamedTuple):
    number: int
    cells: list[Any]  # text, or whatever else a spreadsheet or a JSON file holds


def clean(text: str) -> str:
    """One spelling for text that looks the same: composed accents, plain single spaces."""
    return " ".join(unicodedata.normalize("NFC", text).replace("\u200b", "").split())


def file_and_sheet(location: str) -> tuple[str, str]:
    """`words.xlsx#Verbs` names one sheet of a file."""
    found = re.fullmatch(r"(.*?\.xlsx)#([^/\\]+)", location, re.IGNORECASE)
    return (found[1], found[2]) if found and not Path(location).exists() else (location, "")


def read_sheets(
    path: Path, encoding: str = "utf-8", *, quoted: bool = False
) -> dict[str, list[Line]]:
    """The lines that are not blank, by sheet. Any file but a workbook has one sheet, named "".

    `quoted` says that tab-separated text follows CSV quoting.
    """
    file, wanted = file_and_sheet(str(path))
    path = Path(file)
    if path.is_file():
        check_size(path, path.stat().st_size, 0)
    suffix = plain_suffix(path)
    if suffix in {".xls", ".ods", ".numbers", ".docx", ".pdf"}:
        raise UserError(f"{path}: {suffix} files cannot be read. Save it as xlsx, CSV or TSV.")
    sheets: Mapping[str, Iterable[Line]]
    if suffix == ".xlsx" and path.is_file():
        sheets = _workbook(path, wanted)
    elif suffix == ".parquet" and path.is_file():
        sheets = {"": _parquet(path)}
    else:
        sheets = {"": _text(path, encoding, quoted)}
    tables = {title: list(filter(_is_filled, lines)) for title, lines in sheets.items()}
    check_size(path, 0, sum(map(len, tables.values())))
    return {title: table for title, table in tables.items() if table} or {"": []}


def read_table(path: Path, encoding: str = "utf-8", *, quoted: bool = False) -> list[Line]:
    """The lines of a file that has one sheet."""
    sheets = read_sheets(path, encoding, quoted=quoted)
    first, *others = sheets
    if others:
        raise UserError(
            f"{path} has several sheets ({', '.join(sheets)}). Name one, as in '{path}#{first}'."
        )
    return sheets[first]


def from_records(records: Iterable[tuple[int, dict[str, Any]]]) -> Iterator[Line]:
    """A header, then the values of each record under it."""
    listed = list(itertools.islice(records, limits.WORD_LIST_ROWS + 1))
    names = list(dict.fromkeys(name for _, record in listed for name in record))
    yield Line(0, names)
    for number, record in listed:
        yield Line(number, [record.get(name) for name in names])


def in_memory_table(data: Any) -> list[Line]:
    """A `datasets.Dataset` or a pandas `DataFrame` as a header and its rows."""
    check_size(type(data).__name__, 0, len(data))
    if hasattr(data, "features") and hasattr(data, "with_format"):
        columns = data.with_format(None)[:]
        for name, feature in data.features.items():
            if labels := getattr(feature, "names", None):  # a ClassLabel holds their numbers
                columns[name] = [dict(enumerate(labels)).get(index) for index in columns[name]]
        names, rows = list(columns), zip(*columns.values(), strict=True)
    else:
        frame = data.reset_index() if any(data.index.names) else data
        names = list(frame.columns)
        rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    lines = [Line(number, list(cells)) for number, cells in enumerate(rows, 1)]
    is_unnamed = names == list(range(len(names)))  # pandas numbers columns that have no headings
    return list(filter(_is_filled, [Line(0, [] if is_unnamed else names), *lines]))


def _is_filled(line: Line) -> bool:
    return any(cell.strip() if isinstance(cell, str) else cell is not None for cell in line.cells)


def check_size(path: Path | str, size: int, rows: int) -> None:
    if size > limits.TABLE_BYTES or rows > limits.WORD_LIST_ROWS:
        raise UserError(
            f"{path} is beyond the limit of {limits.TABLE_BYTES // 10**6} MB or "
            f"{limits.WORD_LIST_ROWS:,} rows. Split it."
        )


def _text(path: Path, encoding: str, quoted: bool) -> Iterable[Line]:
    lines: list[tuple[int, str]] = []
    size = 0
    for number, text in numbered_lines(path, encoding):
        size += len(text)
        check_size(path, size, len(lines))
        if text.strip() and not re.fullmatch(r"sep=.|\x1a", text):  # Excel's hint; DOS's end
            lines.append((number, text))
    if any(re.match(r'\s*(\{\s*"|\[\s*(\{|$))', text) for _, text in lines[:2]):
        return from_records((number, _record(path, number, text)) for number, text in lines)
    delimiter = _delimiter([text for _, text in lines[:_SAMPLED_LINES]])
    if delimiter == "\t" and not quoted:
        return (Line(number, _tab_separated(text)) for number, text in lines)
    return (_csv_line(path, number, text, delimiter) for number, text in lines)


def _record(path: Path, number: int, text: str) -> dict[str, Any]:
    try:
        record = json.loads(text)
        json.dumps(record, ensure_ascii=False).encode()  # an escape may stand for half a letter
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise UserError(f"{path}, line {number}: JSON Lines has one whole object on each line.")
    return record


def _delimiter(sample: list[str]) -> str:
    """A tab if there are any. Else whichever of comma and semicolon splits the lines evenly."""
    if 2 * sum("\t" in text for text in sample) >= len(sample):
        return "\t"

    def evenness(delimiter: str) -> int:
        unquoted = (re.sub(r'"[^"]*"', "", text) for text in sample)
        counts = Counter(text.count(delimiter) for text in unquoted)
        return max((lines for count, lines in counts.items() if count), default=0)

    # Tags hold semicolons, so commas decide unless they are clearly the rarer pattern.
    return "," if 2 * evenness(",") > evenness(";") else ";"


def _tab_separated(text: str) -> list[str]:
    """Quotes are text, unless they are those that spreadsheets and R put around a cell."""
    cells = text.split("\t")
    if '"' not in text:
        return cells
    matches = [_QUOTED.fullmatch(cell) for cell in cells]
    all_quoted = all(m or not c or c.isdigit() for m, c in zip(matches, cells, strict=True))
    return [
        match[1].replace('""', '"')
        if match and (all_quoted or re.search('[",;]', match[1]))
        else cell
        for match, cell in zip(matches, cells, strict=True)
    ]


def _csv_line(path: Path, number: int, text: str, delimiter: str) -> Line:
    # Line by line, so that an unclosed quote cannot swallow the rows after it.
    tidied = re.sub(f'" +(?={delimiter}|$)', '"', text)
    try:
        reader = csv.reader([tidied], delimiter=delimiter, skipinitialspace=True, strict=True)
        return Line(number, next(reader))
    except csv.Error as error:
        raise UserError(
            f"{path}, line {number}: {error}. Keep each cell on one line, and write a quote "
            'inside a quoted cell as "".'
        ) from None


def _workbook(path: Path, wanted: str) -> dict[str, Iterator[Line]]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            check_size(path, sum(part.file_size for part in archive.infolist()), 0)
        book = openpyxl.load_workbook(path, data_only=True)
    except (zipfile.BadZipFile, KeyError, SyntaxError, OSError):
        raise UserError(f"{path} is not a whole xlsx file. Save it again.") from None
    sheets = {
        sheet.title: _sheet_lines(sheet)
        for sheet in book.worksheets
        if wanted.casefold() in ("", sheet.title.casefold())
    }
    if wanted and not sheets:
        raise UserError(f"{path} has no sheet '{wanted}'. {suggest(wanted, book.sheetnames)}")
    return sheets


def _sheet_lines(sheet: Any) -> Iterator[Line]:
    # A lemma merged down over its forms belongs to each of those lines.
    merged = {
        (row, area.min_col): area.start_cell
        for area in sheet.merged_cells.ranges
        if area.min_col == area.max_col
        for row in range(area.min_row, area.max_row + 1)
    }
    for number, own in enumerate(sheet.iter_rows(), 1):
        is_blank = all(cell.value is None for cell in own)
        cells = own if is_blank else [merged.get((number, cell.column), cell) for cell in own]
        # An error such as #NAME? is what Excel leaves of a typed suffix such as -ar.
        yield Line(number, [ValueError(c.value) if c.data_type == "e" else c.value for c in cells])


def _parquet(path: Path) -> Iterator[Line]:
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(path)
        check_size(path, 0, file.metadata.num_rows)
        return from_records(enumerate(file.read().to_pylist(), 1))
    except (pyarrow.ArrowException, OSError):
        raise UserError(f"{path} is not a whole Parquet file. Write it again.") from None
