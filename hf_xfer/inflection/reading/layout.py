"""Which column of a table is which."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ...errors import UserError
from ...io.tables import Line
from .headings import text_of

_SAMPLED_LINES = 200


class NoLayoutError(UserError):
    """Nothing shows that the table is a word list at all."""


@dataclass
class Layout:
    """A list has a form on each line. A grid has a form under each of its `cells`."""

    body: list[Line]
    width: int
    lemma: int
    form: int | None = None
    tags: list[int] = field(default_factory=list)  # their tags are joined
    cells: list[int] = field(default_factory=list)  # their headings are tags
    language: int | None = None
    record: int | None = None
    dismissed: list[int] = field(default_factory=list)  # the user said to skip them
    headings: list[str] = field(default_factory=list)
    titles: list[int] = field(default_factory=list)  # the numbers of lines above the header
    # For a grid with a column for each lemma, which is read turned over: each cell's line.
    lines_of_cells: dict[int, int] = field(default_factory=dict)

    def roles(self) -> dict[int, str]:
        single = {self.lemma: "lemma", self.form: "form", self.language: "language"}
        single[self.record] = "record"
        roles = {index: role for index, role in single.items() if index is not None}
        return roles | dict.fromkeys(self.tags, "tags") | dict.fromkeys(self.cells, "cell")

    def heading(self, column: int) -> str:
        return "".join(self.headings[column : column + 1]) or f"column {column + 1}"


def cell_of(line: Line, column: int) -> str:
    return text_of(line.cells[column]) if column < len(line.cells) else ""


def filled_width(line: Line) -> int:
    """Empty cells at the end of a line are what a spreadsheet or a stray tab leaves."""
    width = len(line.cells)
    while width and (line.cells[width - 1] is None or not str(line.cells[width - 1]).strip()):
        width -= 1
    return width


def values(lines: Sequence[Line], column: int) -> list[str]:
    """The first filled cells of a column."""
    cells = (cell_of(line, column)[:1000] for line in lines[:_SAMPLED_LINES])
    return [cell for cell in cells if cell]


def share(lines: Sequence[Line], column: int, test: Callable[[str], bool]) -> float:
    """How many of a column's filled cells pass `test`."""
    cells = values(lines, column)
    return sum(map(test, cells)) / len(cells) if cells else 0.0
