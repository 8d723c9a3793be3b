"""How a word list was read, for its owner to check."""

import re
from dataclasses import dataclass
from typing import Literal

from ..row import Row
from ..segments import is_segmented
from .layout import values
from .rows import Rows

_MOST_NAMED = 6
_NOTE_MARKS = re.compile(r"[?(\[\u2713\u2714]")


@dataclass(frozen=True)
class Account:
    """How a word list was read. `str(account)` says it in a line.

    Attributes:
        layout: A "list" has a form on each line, and a "grid" has a heading for each cell.
        columns: Each column's heading and role: lemma, form, tags, cell, language or skipped.
        forms: The rows that have a form, with each alternative as a row.
        lemmas: The distinct lemmas.
        bundles: The distinct bundles of tags.
        alternatives: Forms that stand after another in one cell, as in `a/b`.
        gaps: Cells marked as having no form, such as `--`, `?` or `#DEF#`.
        guesses: Cells marked `predicted` or `(?)`, which are not data.
        empty_cells: Cells without anything in the form's place.
        is_segmented: Whether the forms are spaced phonemes.
        odd_forms: Forms that may be notes, such as `canto (rare)` or `TODO`, and are read as typed.
        skipped: The titles, comments, sheets and translations that were left out, as phrases.
    """

    layout: Literal["list", "grid", "treebank"]
    columns: tuple[tuple[str, str], ...]
    forms: int
    lemmas: int
    bundles: int
    alternatives: int
    gaps: int
    guesses: int
    empty_cells: int
    is_segmented: bool
    odd_forms: tuple[str, ...]
    skipped: tuple[str, ...]

    def remarks(self) -> list[str]:
        """What is worth knowing beyond the counts of a plain list."""
        headings = {role: [h for h, own in self.columns if own == role] for _, role in self.columns}
        remarks = [
            f"{role.replace('cell', 'cells')} from {_some(names)}"
            for role, names in headings.items()
            if role != "skipped" and [name.lower() for name in names] != [role]
            if not names[0].startswith("column ")
        ]
        remarks += ["each spaced phoneme is one symbol"] * self.is_segmented
        if self.alternatives:
            remarks.append(counted(self.alternatives, "alternative form"))
        if self.odd_forms:
            remarks.append(f"read as forms, though they may be notes: {_some([*self.odd_forms])}")
        left_out = [
            *([counted(self.gaps, "gap")] if self.gaps else []),
            *([counted(self.guesses, "unconfirmed guess")] if self.guesses else []),
            *([_some(headings["skipped"])] if "skipped" in headings else []),
            *self.skipped,
        ]
        return remarks + [f"left out: {', '.join(left_out)}"] * bool(left_out)

    def __str__(self) -> str:
        size = (
            f"a {self.layout} of {counted(self.forms, 'form')}, {counted(self.lemmas, 'lemma')} "
            f"and {counted(self.bundles, 'bundle')}"
        )
        return "; ".join([size, *self.remarks()])


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"


def _some(names: list[str]) -> str:
    quoted = [name if name.startswith("column ") else f"'{name}'" for name in names]
    more = f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else ""
    return ", ".join(quoted[:_MOST_NAMED]) + more


def _may_be_note(row: Row) -> bool:
    if row.form.isalpha():  # nearly all are
        return row.form.isupper() and len(row.form) > 1 and row.lemma.islower()
    return bool(_NOTE_MARKS.search(row.form)) and not _NOTE_MARKS.search(row.lemma)


def account_of(rows: Rows, skipped: list[str], *, is_treebank: bool = False) -> Account:
    layout, roles = rows.layout, rows.layout.roles()
    forms = [row.form for row in rows.stated if row.form]
    skipped = [*(f"line {number} (a title)" for number in layout.titles), *skipped]
    if translations := sorted(rows.tag_columns.translations):
        skipped.append(f"the translations in the glosses ({_some(translations)})")
    return Account(
        "treebank" if is_treebank else "grid" if layout.cells else "list",
        tuple(
            (layout.heading(column), roles.get(column, "skipped"))
            for column in range(layout.width)
            if column != layout.record and (column in roles or values(layout.body, column))
        ),
        forms=len(forms),
        lemmas=len({row.lemma for row in rows.every}),
        bundles=len({row.tags for row in rows.every}),
        alternatives=rows.counts["alternatives"],
        gaps=rows.counts["gaps"],
        guesses=rows.counts["guesses"],
        empty_cells=rows.counts["empty cells"] + len(rows.stated) - len(forms),
        is_segmented=is_segmented(forms),
        odd_forms=tuple(dict.fromkeys(row.form for row in rows.stated if _may_be_note(row))),
        skipped=tuple(skipped),
    )
