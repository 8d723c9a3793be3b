"""The cells of a model's tables. They are saved apart from its words, which may stay private."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ..io.files import FORMAT_VERSION, read_versioned, write_json
from ..studies.records import CELLS
from .tags import parse_bundle, tag_order
from .word_lists import Row

Tags = tuple[str, ...]
Place = tuple[str, Tags]  # in the tables: a lemma and its tags, as `Row.cell` gives them
Bundles = dict[Tags, str]  # each as the user typed it


class Cell(NamedTuple):
    lemma: str
    form: str
    tags: str
    confidence: float
    origin: str  # "predicted", "training" or "given"


def bundles_of(rows: Iterable[Row]) -> Bundles:
    return {row.tags: row.typed_tags or ";".join(row.tags) for row in rows}


def in_table_order(bundles: Bundles) -> Bundles:
    return dict(sorted(bundles.items(), key=lambda pair: [tag_order(tag) for tag in pair[0]]))


def with_tags(bundles: Bundles, typed: str) -> Bundles:
    """The bundles that have all the tags in `typed`. V.PTCP counts as a V."""
    wanted = set(parse_bundle(typed))
    return {
        tags: text
        for tags, text in bundles.items()
        if wanted <= {*tags, *(tag.partition(".")[0] for tag in tags)}
    }


def write_cells(folder: Path, rows: Iterable[Row]) -> None:
    bundles = in_table_order(bundles_of(rows))
    cells = [{"typed": typed, "tags": tags} for tags, typed in bundles.items()]
    write_json(folder / CELLS, {"format_version": FORMAT_VERSION, "cells": cells})


def read_cells(path: Path) -> Bundles:
    return {tuple(cell["tags"]): cell["typed"] for cell in read_versioned(path)["cells"]}
