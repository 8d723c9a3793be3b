"""Differences between two cells, tested in families."""

import functools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from .cells import Cell, Grid
from .content import Plain, Table
from .measures import Measure, Point
from .statistics import ALPHA, Estimate, estimate, holm
from .wording import MISSING, number, p_text, signed

GAIN, LOSS = "gain", "loss"


@dataclass
class Contrast:
    """`cell` less `other`."""

    measure: Measure
    cell: Cell
    other: Cell
    question: str
    result: Estimate
    p_value: float | None = None  # corrected for its family; None where no test is possible
    tests: int = 1  # in that family

    @property
    def direction(self) -> int:
        """1 where `cell` is significantly better, -1 where it is significantly worse, else 0."""
        is_found = self.p_value is not None and self.p_value < ALPHA
        return int(math.copysign(1, self.result.value)) if is_found else 0

    @property
    def verdict(self) -> str:
        if self.p_value is None:
            return "needs more items" if self.result.has_run_variance else "needs more seeds"
        if self.direction:
            return GAIN if self.direction > 0 else LOSS
        # Its interval then leaves out zero, which would otherwise look like a contradiction.
        return "not significant" + " after correction" * (self.result.p_value < ALPHA)

    @functools.cached_property
    def point(self) -> Point:
        ends = sorted(map(self.measure.shown, self.result.interval))
        return Point(self.measure.shown(self.result.value), *ends)

    @functools.cached_property
    def detectable(self) -> float:
        return abs(self.measure.shown(self.result.detectable(self.tests)))

    @property
    def axis(self) -> str:
        """What the two cells differ in. A control also differs in its source."""
        axes = ("condition", "source", "recipe", "target_size")
        return next(each for each in axes if getattr(self.cell, each) != getattr(self.other, each))

    @property
    def compares(self) -> str:
        """Such as `original \u2212 none`."""
        sides = (getattr(cell, self.axis) for cell in (self.cell, self.other))
        return " \u2212 ".join(f"{side:,}" if isinstance(side, int) else side for side in sides)

    @property
    def interval(self) -> str:
        _, low, high = self.point
        return MISSING if math.isnan(low) else f"{signed(low)} to {signed(high)}"

    @property
    def difference(self) -> str:
        return signed(self.point.value) + self.measure.unit

    def figures(self, *, judged: bool = False) -> str:
        """Such as `+4.1 points (95% interval \u22120.3 to +8.5, not significant)`."""
        parts = [] if self.interval == MISSING else [f"95% interval {self.interval}"]
        if judged:
            parts.append("significant" if self.direction else self.verdict)
        return self.difference + (f" ({', '.join(parts)})" if parts else "")

    def data(self) -> dict[str, Plain]:
        others = {f"other_{axis}": value for axis, value in self.other._asdict().items()}
        del others["other_target"], others["other_variant"]
        return {
            "measure": self.measure.name,
            "question": self.question,
            **self.cell._asdict(),
            **others,
            **self.point.data("difference"),
            "p_uncorrected": None if self.p_value is None else self.result.p_value,
            "p": self.p_value,
            "detectable": self.detectable,
            "verdict": self.verdict,
        }


def compare(
    measure: Measure, cell: Cell | None, other: Cell | None, question: str
) -> Contrast | None:
    """None unless both cells have this measure."""
    if not (cell and other and cell in measure.samples and other in measure.samples):
        return None
    # Where a seed failed on one side, the others are compared unpaired. The difference then stays
    # that of the two means in the table.
    paired = cell in measure.seeds and measure.seeds[cell] == measure.seeds.get(other)
    result = estimate(measure.samples[cell], measure.samples[other], paired=paired)
    return Contrast(measure, cell, other, question, result)


def corrected(contrasts: Iterable[Contrast | None], tests: int = 0) -> list[Contrast]:
    """The distinct contrasts as one family. `tests` is its size, if they were picked from it."""
    family = list({(c.measure.name, c.cell, c.other): c for c in contrasts if c}.values())
    tested = [each for each in family if each.result.is_testable]
    for contrast, p_value in zip(
        tested, holm([each.result.p_value for each in tested], tests), strict=True
    ):
        contrast.p_value = p_value
    for contrast in family:
        contrast.tests = max(tests, len(tested) or len(family))
    return family


def tally(family: Sequence[Contrast]) -> tuple[int, int]:
    """How many are significant gains, and how many are significant losses."""
    directions = [each.direction for each in family]
    return directions.count(1), directions.count(-1)


def contrast_table(
    grid: Grid[Any],
    name: str,
    title: str,
    family: Sequence[Contrast],
    note: str = "",
    *,
    correction: str = "within this table",
) -> Table:
    if not family:
        return Table(name, title)
    method = (
        f"{family[0].measure.difference_axis}. Each 95% interval holds "
        f"on its own; p is Holm-corrected {correction}. Detectable is the true difference that "
        "would be found four times in five."
    )
    table = Table(name, title, f"{note} {method}".strip(), is_contrasts=True)
    has_measures = len({each.measure.name for each in family}) > 1
    for each in family:
        labels = grid.labels(each.cell)
        if each.axis != "condition":
            labels["Condition"] = each.cell.condition
        if has_measures:
            labels["Measure"] = each.measure.name
        if each.question != name:
            labels["Question"] = each.question
        labels |= {"Contrast": each.compares, "Verdict": each.verdict}
        # The contrast already names both sides.
        if each.axis == "recipe":
            del labels["Recipe"]
        elif each.axis == "source":
            del labels["Source"], labels["Condition"]
        numbers = {
            "Difference": signed(each.point.value),
            "Interval": each.interval,
            "p": p_text(each.p_value),
            "Detectable": "\u2265100" if each.detectable >= 100 else number(each.detectable),
        }
        table.add(labels, numbers, each.data())
    return table
