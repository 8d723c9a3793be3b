"""Tab-separated results that spreadsheets, R and pandas all read as the text that was written."""

from collections.abc import Iterable

from .escaping import csv_cell


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str):
        return "" if value is None else f"{value:.7g}" if isinstance(value, float) else str(value)
    text = " ".join(value.split())
    if text.startswith('"'):  # it would otherwise open a cell that runs to the next quote
        return '"' + text.replace('"', '""') + '"'
    return csv_cell(text) if len(text) > 1 else text  # a lone `-` or `=` is no formula


def tsv_line(cells: Iterable[object]) -> str:
    return "\t".join(map(_cell, cells)) + "\n"


def tsv_text(header: Iterable[str], lines: Iterable[Iterable[object]]) -> str:
    return tsv_line(header) + "".join(map(tsv_line, lines))
