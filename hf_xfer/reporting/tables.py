"""A table as Markdown and as CSV."""

import csv
import io
import math
from collections.abc import Callable

from ..io import escaping
from .content import Plain, Table


def as_markdown(table: Table, escape: Callable[[str], str] = escaping.markdown) -> str:
    lines, labels = [[escape(text) for text in line] for line in table.lines], table.labels
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * (w - 1) + "-:"[i >= labels] for i, w in enumerate(widths)])
    aligned = (
        [
            text.ljust(width) if i < labels else text.rjust(width)
            for i, (text, width) in enumerate(zip(line, widths, strict=True))
        ]
        for line in lines
    )
    return "".join(f"| {' | '.join(line)} |\n" for line in aligned)


def as_text(table: Table) -> str:
    """For a terminal."""
    return f"{table.title}\n\n{as_markdown(table, str)}\n{table.note}"


def as_csv(table: Table) -> str:
    columns = list(dict.fromkeys(name for row in table.data for name in row))
    text = io.StringIO()
    rows = ([_plain(row.get(name)) for name in columns] for row in table.data)
    csv.writer(text, lineterminator="\n").writerows([columns, *rows])
    return text.getvalue()


def _plain(value: Plain) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:z.8g}"
    if isinstance(value, str):
        return escaping.csv_cell(value)
    return "" if value is None else str(value)
