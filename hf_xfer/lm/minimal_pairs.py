"""Agreement benchmarks: Gulordava's .tab files, CLAMS, BLiMP and MultiBLiMP."""

import itertools
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from .. import limits
from ..errors import UserError
from ..io import sources
from ..io.sources import Location
from ..io.tables import Line, clean, from_records, read_table
from ..io.text_files import numbered_lines, plain_suffix

_SENTENCE_COLUMNS = (("sentence_good", "sentence_bad"), ("sen", "wrong_sen"), ("good", "bad"))
_PAIR_MARKS = re.compile(
    r'^\W*(true|false)"?\s*(\t|[,;]\S)|(sentence.good|wrong.sen|constr.id)(["\t,;]|$)',
    re.IGNORECASE,
)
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
    """Whether a file is a benchmark, as against running text."""
    name = os.fspath(location)
    if sources.is_named(name):
        return True
    if sources.is_hub(name):
        return "text" not in next(iter(sources.load_hub_split(name, streaming=True)))
    if plain_suffix(Path(name)) in {".tab", ".tsv", ".csv", ".parquet", ".xlsx"}:
        return True
    lines = itertools.islice(numbered_lines(Path(name), encoding), 10)
    return not Path(name).is_dir() and any(_PAIR_MARKS.search(line) for _, line in lines)


def read_pairs(location: Location, encoding: str = "utf-8") -> list[Pair]:
    name = os.fspath(location)
    if sources.is_hub(name):
        table = list(from_records(enumerate(sources.load_hub_split(name), 1)))
    elif sources.is_named(name):
        table = read_table(sources.fetch(name)[0], quoted=True)
    else:
        table = read_table(Path(name), encoding)
        if any("constr_id" in map(_heading, line.cells) for line in table[:10]):
            table = read_table(Path(name), encoding, quoted=True)
    pairs: list[Pair] = []
    for number, pair in _parse(name, table):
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


def _heading(cell: Any) -> str:
    return re.sub("[ -]", "_", _text(cell).lower())


def _parse(name: str, table: list[Line]) -> Iterator[tuple[int, Pair]]:
    for start, header in enumerate(table[:10]):
        columns = [_heading(cell) for cell in header.cells]
        if start == 0 and columns[0] in {"true", "false"}:
            return _clams(name, _records(name, ["label", "sentence"], table))
        if {"prefix", "form", "class"} <= set(columns):
            return _gulordava(name, _records(name, columns, table[start + 1 :]))
        for good, bad in _SENTENCE_COLUMNS:
            if good in columns and bad in columns:
                records = _records(name, columns, table[start + 1 :])
                return (
                    (number, _named_pair(name, number, row, good, bad)) for number, row in records
                )
    raise UserError(
        f"{name}, line 1: not a file of minimal pairs. It needs the columns prefix, form and class "
        "(Gulordava), sentence_good and sentence_bad (BLiMP), sen and wrong_sen (MultiBLiMP), or "
        "lines that start with True or False (CLAMS)."
    )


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


def _named_pair(name: str, number: int, row: dict[str, str], good: str, bad: str) -> Pair:
    construction = row.get("uid") or row.get("phenomenon") or row.get("construction", "")
    pair = Pair("", row[good], row[bad], construction=construction)
    if good != "good":
        return pair
    # The columns that `hf-xfer dataset` writes.
    own = {
        field: row[field] for field in ("prefix", "kind", "attractors", "cluster") if field in row
    }
    return pair._replace(
        **own,
        good_frequency=_frequency(name, number, row.get("good_frequency")),
        bad_frequency=_frequency(name, number, row.get("bad_frequency")),
    )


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
                good.get("n_attr", ""),
                f"{good.get('pattern')} {good['constr_id']}" if "constr_id" in good else "",
                _frequency(name, number, good.get("freq")),
                _frequency(name, number + 1, bad.get("freq")),
            ),
        )
