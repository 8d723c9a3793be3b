"""What a report holds, apart from how it is written out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..studies.records import Saved

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Plot

Plain = str | int | float | None
Texts = Mapping[str, str]  # by heading


@dataclass
class Table:
    name: str
    title: str
    note: str = ""
    is_folded: bool = False  # on the page, until it is clicked
    is_contrasts: bool = False
    # What a reader sees: each row's columns of words, then its columns of numbers.
    shown: list[tuple[Texts, Texts]] = field(default_factory=list)
    # The same for a program: plain values, one to a column.
    data: list[Mapping[str, Plain]] = field(default_factory=list)

    def add(self, labels: Texts, numbers: Texts, *data: Mapping[str, Plain]) -> None:
        self.shown.append((labels, numbers))
        self.data += data

    def _headings(self, side: int) -> list[str]:
        # The fullest rows first, so that a column which some rows lack keeps its place.
        rows = sorted((row[side] for row in self.shown), key=len, reverse=True)
        return list(dict.fromkeys(heading for row in rows for heading in row))

    @property
    def labels(self) -> int:
        """How many columns hold words."""
        return len(self._headings(0))

    @property
    def lines(self) -> list[list[str]]:
        """The header, then each row."""
        words, numbers = self._headings(0), self._headings(1)
        rows = (
            [*(left.get(each, "") for each in words), *(right.get(each, "") for each in numbers)]
            for left, right in self.shown
        )
        return [words + numbers, *rows]


@dataclass
class Figure:
    name: str
    title: str
    note: str
    draw: Callable[[], "Plot"]


class AttentionMap(Saved):
    input: list[str]
    output: list[str]
    weights: list[list[float]]  # [output, input]


@dataclass
class AttentionMaps:
    title: str
    note: str
    maps: dict[str, AttentionMap]  # by run id


Block = Table | Figure | AttentionMaps
# The page's sections.
RESULTS, HELP, AXES = "Results", "Which source helps?", "What does it depend on?"
WHY, DETAILS, METHOD = "Where does the gain come from?", "A closer look", "Method"
_ORDER = RESULTS, HELP, AXES, WHY, DETAILS, METHOD


@dataclass
class Content:
    verdict: str = ""
    notices: list[str] = field(default_factory=list)  # of runs that are missing or failed
    figure: Figure | None = None  # of the verdict
    caveats: list[str] = field(default_factory=list)
    found: dict[str, list[str]] = field(default_factory=dict)  # other findings, by section
    added: dict[str, list[Block]] = field(default_factory=dict)

    def add(self, section: str, *blocks: Block | None) -> None:
        for block in blocks:
            if block and (not isinstance(block, Table) or block.shown):
                self.added.setdefault(section, []).append(block)

    def find(self, section: str, *findings: str) -> None:
        """Add sentences that open a section, whose tables must bear them out."""
        self.found.setdefault(section, []).extend(findings)

    @property
    def sections(self) -> dict[str, list[Block]]:
        return {section: self.added[section] for section in _ORDER if section in self.added}

    @property
    def others(self) -> list[str]:
        return [finding for section in _ORDER for finding in self.found.get(section, [])]

    @property
    def findings(self) -> list[str]:
        """The verdict never travels without saying which runs it lacks."""
        return [" ".join([self.verdict, *self.notices]), *self.caveats, *self.others]

    @property
    def tables(self) -> list[Table]:
        """The main one is first."""
        return [b for blocks in self.sections.values() for b in blocks if isinstance(b, Table)]

    @property
    def figures(self) -> list[Figure]:
        blocks = [self.figure, *(block for each in self.sections.values() for block in each)]
        return [block for block in blocks if isinstance(block, Figure)]
