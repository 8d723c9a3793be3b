"""What a report holds, apart from how it is written out."""

import csv
import io
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..io import escaping

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Plot


@dataclass
class Table:
    name: str
    title: str
    note: str
    header: list[str]
    rows: list[list[str]]
    labels: int = 1  # leading columns of text; the others hold numbers

    def _lines(self, escape: Any) -> list[list[str]]:
        return [[escape(cell) for cell in row] for row in (self.header, *self.rows)]

    def markdown(self, escape: Any = escaping.markdown) -> str:
        lines = self._lines(escape)
        widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, ["-" * (w - 1) + "-:"[i >= self.labels] for i, w in enumerate(widths)])
        aligned = (
            [
                c.ljust(w) if i < self.labels else c.rjust(w)
                for i, (c, w) in enumerate(zip(line, widths, strict=True))
            ]
            for line in lines
        )
        return "".join(f"| {' | '.join(line)} |\n" for line in aligned)

    def latex(self) -> str:
        header, *rows = (" & ".join(line) + r" \\" for line in self._lines(escaping.latex))
        columns = "l" * self.labels + "r" * (len(self.header) - self.labels)
        caption = escaping.latex(f"{self.title}. {self.note}")
        body = [r"\toprule", header, r"\midrule", *rows, r"\bottomrule"]
        tabular = [rf"\begin{{tabular}}{{{columns}}}", *body, r"\end{tabular}"]
        return "\n".join(
            [
                r"\begin{table}",
                r"\centering",
                *tabular,
                rf"\caption{{{caption}}}",
                r"\end{table}",
                "",
            ]
        )

    def csv(self) -> str:
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(self._lines(escaping.csv_cell))
        return text.getvalue()


@dataclass
class Figure:
    name: str
    title: str
    note: str
    plot: "Plot"


@dataclass
class AttentionMaps:
    title: str
    note: str
    maps: dict[str, dict[str, Any]]  # by run id


Block = Table | Figure | AttentionMaps


@dataclass
class Content:
    findings: list[str] = field(default_factory=list)
    sections: dict[str, list[Block]] = field(default_factory=dict)

    def add(self, section: str, *blocks: Block | None) -> None:
        for block in blocks:
            if block and (not isinstance(block, Table) or block.rows):
                self.sections.setdefault(section, []).append(block)

    @property
    def blocks(self) -> list[Block]:
        return [block for blocks in self.sections.values() for block in blocks]

    def main_table(self) -> str:
        """The first table, for a terminal."""
        tables = [block for block in self.blocks if isinstance(block, Table)]
        return f"{tables[0].title}\n\n{tables[0].markdown(str)}\n{tables[0].note}" if tables else ""
