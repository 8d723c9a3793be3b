"""Agreement benchmarks: Gulordava's .tab files, CLAMS, BLiMP and its relatives, or any table."""

import itertools
import logging
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from .. import limits
from ..errors import UserError
from ..io import sources
from ..io.in_memory import InMemory
from ..io.sources import Location
from ..io.tables import Line, clean, from_records, in_memory_table, read_table
from ..io.text_files import STANDARD_INPUT, numbered_lines
from .documents import files_of, is_table_file, table_records
from .pair_columns import KNOWN_COLUMNS, PairColumns, chosen_columns, heading

log = logging.getLogger(__name__)

_HEADINGS = "|".join(known.bad.replace("_", ".") for known in KNOWN_COLUMNS if known.bad != "bad")
_PAIR_MARKS = re.compile(
    r'^\W*(true|false)"?\s*(\t|[,;]\S)'  # CLAMS
    rf'|(^|["\t,;])\s*({_HEADINGS}|constr.id)\s*("\s*[:,;\t]|"?$|[\t,;]\S)'
    r'|^\W*good"?[\t,;]"?bad\W*$'
    r'|^\s*\{\s*"(?!(.*")?text"\s*:)',  # JSON without "text" cannot be running text
    re.IGNORECASE,
)
_OWN_FIELDS = ("prefix", "kind", "attractors", "cluster")
Records = list[tuple[int, dict[str, str]]]


class Pair(NamedTuple):
    prefix: str  # empty where whole sentences are compared
    good: str
    bad: str
    kind: str = "all"  # or "original" and "nonce"
    construction: str = ""
    attractors: str = ""
    cluster: str = ""  # nonce items share this with the sentence that they were made from
    good_frequency: int | None = None
    bad_frequency: int | None = None


def holds_pairs(location: Location, encoding: str) -> bool:
    """Whether a file, a folder or a data set is a benchmark, as against running text."""
    name = os.fspath(location)
    if isinstance(name, InMemory):
        return _are_pairs(name.records())
    if sources.is_hub(name):
        return _are_pairs(iter(sources.load_hub_split(name, streaming=True)))
    if Path(name).is_dir():
        return any(holds_pairs(path, encoding) for path in files_of(name))
    if sources.is_named(name) or name == STANDARD_INPUT:  # the latter cannot be read twice
        return True
    if is_table_file(Path(name)):
        return _are_pairs(table_records(Path(name), encoding))
    lines = itertools.islice(numbered_lines(Path(name), encoding), 10)
    return any(_PAIR_MARKS.search(line) for _, line in lines)


def _are_pairs(records: Iterator[dict[str, Any]]) -> bool:
    headings = [heading(str(key)) for key in next(records, {})]
    return "text" not in headings or any(known.are_in(headings) for known in KNOWN_COLUMNS)


def read_benchmark(
    location: Location, encoding: str = "utf-8", columns: str | None = None
) -> dict[str, list[Pair]]:
    """The pairs of each file of a folder, by its name. Anything else has the one name ""."""
    name = os.fspath(location)
    if isinstance(name, InMemory) or not Path(name).is_dir():
        return {"": _read(name, encoding, columns)}
    files = {path.relative_to(name).as_posix(): path for path in files_of(name)}
    others = [] if columns else [n for n, path in files.items() if not holds_pairs(path, encoding)]
    if len(others) == len(files):
        raise UserError(f"{name} has no file of minimal pairs. Give a folder that has.")
    if others:
        log.warning("%s: left out, as they are not minimal pairs: %s.", name, ", ".join(others))
    return {n: _read(str(path), encoding, columns) for n, path in files.items() if n not in others}


def read_pairs(location: Location, encoding: str = "utf-8") -> list[Pair]:
    """One benchmark of a study. In a folder, each file is one construction."""
    return [
        pair._replace(construction=file, cluster=f"{file} {pair.cluster}") if file else pair
        for file, pairs in read_benchmark(location, encoding).items()
        for pair in pairs
    ]


def _table(name: str, encoding: str) -> list[Line]:
    if isinstance(name, InMemory):
        return in_memory_table(name.table)
    if sources.is_hub(name):
        return list(from_records(enumerate(sources.load_hub_split(name), 1)))
    if sources.is_named(name):
        return read_table(sources.fetch(name)[0], quoted=True)
    table = read_table(Path(name), encoding)
    if name != STANDARD_INPUT and any("constr_id" in _headings(line) for line in table[:10]):
        return read_table(Path(name), encoding, quoted=True)
    return table


def _read(name: str, encoding: str, columns: str | None) -> list[Pair]:
    table = _table(name, encoding)
    pairs: list[Pair] = []
    for number, pair in _parse_chosen(name, table, columns) if columns else _parse(name, table):
        if not pair.good or not pair.bad:
            raise UserError(f"{name}, line {number}: one member of the pair is empty. Fill it in.")
        if len(f"{pair.prefix} {pair.good} {pair.bad}".split()) > 2 * limits.SENTENCE_TOKENS:
            raise UserError(
                f"{name}, line {number}: over {limits.SENTENCE_TOKENS} words. Shorten it."
            )
        pairs.append(pair._replace(cluster=pair.cluster or str(len(pairs))))
    if not pairs:
        raise UserError(f"{name} has no pairs. Give a benchmark with at least one.")
    return pairs


def _text(cell: Any) -> str:
    return "" if cell is None else clean(str(cell))


def _headings(line: Line) -> list[str]:
    return [heading(_text(cell)) for cell in line.cells]


def _parse(name: str, table: list[Line]) -> Iterator[tuple[int, Pair]]:
    for start, header in enumerate(table[:10]):
        columns = _headings(header)
        if start == 0 and columns[:1] in (["true"], ["false"]):
            return _clams(name, _records(name, ["label", "sentence"], table))
        if {"prefix", "form", "class"} <= set(columns):
            return _gulordava(name, _records(name, columns, table[start + 1 :]))
        for known in KNOWN_COLUMNS:
            if known.are_in(columns):
                return _named_pairs(name, _records(name, columns, table[start + 1 :]), known)
    raise UserError(
        f"{name}, line 1: not a file of minimal pairs. It needs the columns prefix, form and class "
        "(Gulordava), sentence_good and sentence_bad (BLiMP), or lines that start with True or "
        "False (CLAMS). Name any other columns with --columns good=HEADING,bad=HEADING."
    )


def _parse_chosen(name: str, table: list[Line], option: str) -> Iterator[tuple[int, Pair]]:
    if not table:
        return iter(())
    chosen, columns, start = chosen_columns(name, option, [_headings(line) for line in table[:10]])
    return _named_pairs(name, _records(name, columns, table[start:]), chosen)


def _records(name: str, columns: list[str], lines: list[Line]) -> Records:
    records = []
    for number, cells in lines:
        if any(map(_text, cells[len(columns) :])):
            raise UserError(
                f"{name}, line {number}: more cells than columns. Remove the extra separator."
            )
        records.append(
            (number, dict(itertools.zip_longest(columns, map(_text, cells), fillvalue="")))
        )
    return records


def _named_pairs(name: str, records: Records, columns: PairColumns) -> Iterator[tuple[int, Pair]]:
    for number, row in records:
        construction = row.get("uid") or row.get("phenomenon") or row.get("construction", "")
        prefix = row[columns.prefix] if columns.prefix else ""
        pair = Pair(prefix, row[columns.good], row[columns.bad], construction=construction)
        if columns == ("good", "bad", ""):  # the columns that `hf-xfer dataset` writes
            own: dict[str, Any] = {f: row[f] for f in _OWN_FIELDS if f in row}
            for field in ("good_frequency", "bad_frequency"):
                own[field] = _frequency(name, number, row.get(field))
            pair = pair._replace(**own)
        yield number, pair


def _frequency(name: str, number: int, cell: str | None) -> int | None:
    if cell and not re.fullmatch(r"\d+(\.0*)?", cell):
        raise UserError(
            f"{name}, line {number}: the frequency '{cell}' is not a plain whole number."
        )
    return int(float(cell)) if cell else None


def _clams(name: str, records: Records) -> Iterator[tuple[int, Pair]]:
    """Each False line is paired with the True line above it."""
    good, construction = "", Path(name).name.partition(".")[0]
    labels = [row["label"].lower() for _, row in records]
    for (number, row), label, following in zip(records, labels, [*labels[1:], ""], strict=True):
        if label == "true" and following == "false":
            good = row["sentence"]
        elif label == "false" and good:
            yield number, Pair("", good, row["sentence"], construction=construction)
        else:
            raise UserError(f"{name}, line {number}: each True line needs a False line after it.")


def _gulordava(name: str, records: Records) -> Iterator[tuple[int, Pair]]:
    for start in range(0, len(records), 2):
        number, rows = (
            records[start][0],
            {row["class"].lower(): row for _, row in records[start : start + 2]},
        )
        if (
            rows.keys() != {"correct", "wrong"}
            or rows["correct"]["prefix"] != rows["wrong"]["prefix"]
        ):
            raise UserError(
                f"{name}, line {number}: each `correct` row needs the `wrong` row with the same "
                "prefix next to it. Restore the file's order."
            )
        good, bad = rows["correct"], rows["wrong"]
        kind = good.get("type", "all").lower()
        yield (
            number,
            Pair(
                good["prefix"],
                good["form"],
                bad["form"],
                "nonce" if kind == "generated" else kind,
                good.get("pattern", ""),
                good.get("n_attr", "").removesuffix(".0"),  # as pandas may have written it
                f"{good.get('pattern')} {good['constr_id']}" if "constr_id" in good else "",
                _frequency(name, number, good.get("freq")),
                _frequency(name, number + 1, bad.get("freq")),
            ),
        )
