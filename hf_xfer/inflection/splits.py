"""Choosing the target's training sample, and describing what was read."""

import random
from collections.abc import Sequence

from ..errors import UserError
from .training_rows import letters_of, tags_of
from .word_lists import Row


def as_language(rows: list[Row], name: str, location: str) -> list[Row]:
    """Label `rows` as one language. From a file that holds several, take the one of that name."""
    present = sorted({row.language for row in rows})
    if len(present) > 1:
        if name not in present:
            raise UserError(
                f"{location} holds several languages ({', '.join(present[:10])}), and none is "
                f"called '{name}'. Use one of those names, or split the file."
            )
        rows = [row for row in rows if row.language == name]
    return [row._replace(language=name) for row in rows]


def without_lemmas_of(rows: list[Row], held_out: Sequence[Row]) -> list[Row]:
    lemmas = {row.lemma for row in held_out}
    return [row for row in rows if row.lemma not in lemmas]


def without_cells_of(rows: Sequence[Row], training: Sequence[Row]) -> list[Row]:
    """The rows that can test a model of `training`: it has not been shown their answers."""
    cells = {row.cell for row in training}
    return [row for row in rows if row.cell not in cells]


def sample(rows: list[Row], size: int, seed: int | None) -> list[Row]:
    """The first rows, of a shuffle if there is a seed. A smaller sample lies within a larger."""
    if seed is not None:
        rows = random.Random(f"sample {seed}").sample(rows, len(rows))
    return rows[:size]


def interleave(languages: list[list[Row]]) -> list[Row]:
    """One row of each in turn, so that any first part of the result holds them all."""
    ranked = ((rank, row) for rows in languages for rank, row in enumerate(rows))
    return [row for _, row in sorted(ranked, key=lambda pair: pair[0])]


def describe(rows: Sequence[Row]) -> str:
    distinct, cells = {row[:3] for row in rows}, {row.cell for row in rows}
    return (
        f"{len(rows):,} rows, {len({row.lemma for row in rows}):,} lemmas, "
        f"{len({row.tags for row in rows}):,} bundles, {len(rows) - len(distinct):,} duplicates, "
        f"{len(distinct) - len(cells):,} alternative forms"
    )


def describe_overlap(rows: Sequence[Row], other: Sequence[Row]) -> str:
    cells, lemmas = {row.cell for row in other}, {row.lemma for row in other}
    same_cell = sum(row.cell in cells for row in rows)
    same_lemma = sum(row.lemma in lemmas for row in rows)
    return f"{same_lemma:,} by lemma, {same_cell:,} by lemma and tags"


def shared_symbols(target: Sequence[Row], source: Sequence[Row]) -> dict[str, list[int]]:
    """How many of the target's symbols the source has too, and how many the target has."""
    inventories = {"letters": letters_of, "tags": tags_of, "bundles": lambda r: {x.tags for x in r}}
    return {
        kind: [len(of(target) & of(source)), len(of(target))] for kind, of in inventories.items()
    }
