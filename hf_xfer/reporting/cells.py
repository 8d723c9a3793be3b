"""Runs grouped into the cells of a table, and contrasts between cells."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..studies.runs import NO_SOURCE
from .content import Table
from .statistics import ALPHA, Estimate, Scores, holm

_CONDITION_ORDER = (
    "none matched copy original t-emb-sep t-emb t-ciph l-emb-sep l-emb l-ciph sep "
    "joint pretrain shuffled"
).split()
Record = dict[str, Any]


class Cell(NamedTuple):
    size: int
    source: str
    condition: str
    source_size: int
    variant: str

    @property
    def name(self) -> str:
        return self.condition if self.source == NO_SOURCE else f"{self.source}, {self.condition}"

    @property
    def full_name(self) -> str:
        return ", ".join(filter(None, (self.name, self.variant)))


def cell_of(run: Record) -> Cell:
    variant = ", ".join(f"{key} {value}" for key, value in run["variant"].items())
    return Cell(run["target_size"], run["source"], run["condition"], run["source_size"], variant)


def condition_rank(condition: str) -> tuple[int, str]:
    order = _CONDITION_ORDER
    return order.index(condition) if condition in order else len(order), condition


def group(records: Iterable[Record], planned: Sequence[Record]) -> dict[Cell, list[Record]]:
    """Finished runs by cell, in seed order. Sources and variants keep the study's order."""
    cells = defaultdict(list)
    for run in sorted(records, key=lambda run: run["seed"]):
        if run["status"] == "finished":
            cells[cell_of(run)].append(run)
    listed = [*map(cell_of, planned), *cells]
    sources = list(dict.fromkeys([NO_SOURCE, *(cell.source for cell in listed)]))
    variants = list(dict.fromkeys(cell.variant for cell in listed))
    order = sorted(
        cells,
        key=lambda c: (
            c.size,
            sources.index(c.source),
            condition_rank(c.condition),
            variants.index(c.variant),
        ),
    )
    return {cell: cells[cell] for cell in order}


def counterpart(cell: Cell, condition: str) -> Cell:
    """The cell that differs from this one in its condition alone."""
    source = NO_SOURCE if {"none", "matched", "copy"} & {*condition.split("+")} else cell.source
    return cell._replace(
        source=source, condition=condition, source_size=cell.source_size * (condition != "none")
    )


def as_scores(outcomes: Iterable[str]) -> Scores:
    """[runs, items] of 0 and 1, and NaN where an item is not covered."""
    codes = np.array([np.frombuffer(text.encode(), np.uint8) for text in outcomes])
    return np.where(codes == ord("-"), np.nan, codes == ord("1"))


def percent(value: float | None) -> str:
    return "\u2013" if value is None or np.isnan(value) else f"{100 * value:.1f}"


def points(value: float) -> str:
    return f"{100 * value:+.1f}".replace("-", "\u2212")


def mean_and_deviation(values: Sequence[float]) -> str:
    deviation = f" \u00b1 {percent(float(np.std(values, ddof=1)))}" if len(values) > 1 else ""
    return percent(float(np.mean(values))) + deviation


def bounds(result: Estimate) -> tuple[float, float]:
    return max(0, result.interval[0]), min(1, result.interval[1])


def with_interval(result: Estimate) -> str:
    return "{} ({} to {})".format(*map(percent, (result.value, *bounds(result))))


@dataclass
class Contrast:
    cell: Cell
    question: str
    compares: str
    result: Estimate
    p_value: float = 1.0  # corrected for its family
    detectable: float = 1.0

    @property
    def direction(self) -> int:
        """1 or -1 where the difference is established, else 0."""
        is_found = self.result.has_run_variance and self.p_value < ALPHA
        return int(np.sign(self.result.value)) if is_found else 0

    @property
    def verdict(self) -> str:
        if not self.result.has_run_variance:
            return "needs more seeds"
        return {1: "gain", -1: "loss", 0: "too close to tell"}[self.direction]

    @property
    def interval(self) -> str:
        low, high = np.clip(self.result.interval, -1, 1)
        return f"{points(low)} to {points(high)}"

    def sentence(self, subject: str) -> str:
        figures = f"{points(self.result.value)} points (95% interval {self.interval})"
        if self.direction:
            return f"{subject} {'helps' if self.direction > 0 else 'hurts'}: {figures}."
        if self.result.has_run_variance:
            size = f"{percent(self.detectable)} points" if self.detectable < 1 else "any size"
            reason = (
                f"it could easily miss a difference {'under' if self.detectable < 1 else 'of'} "
                f"{size}"
            )
        else:
            reason = (
                "one seed says nothing of how runs vary, and the items alone would hide a "
                f"difference under {percent(self.detectable)} points"
            )
        return f"{subject} makes {figures}. The study is too small to tell: {reason}."


def corrected(family: list[Contrast]) -> list[Contrast]:
    for contrast, p_value in zip(
        family, holm([each.result.p_value for each in family]), strict=True
    ):
        contrast.p_value, contrast.detectable = p_value, contrast.result.detectable(len(family))
    return family


def contrast_table(name: str, title: str, note: str, family: list[Contrast]) -> Table:
    rows = [
        [
            f"{each.cell.size:,}",
            "\u2013" if each.cell.source == NO_SOURCE else each.cell.source,
            each.question,
            each.compares,
            each.verdict,
            points(each.result.value),
            each.interval,
            "\u2013"
            if not each.result.has_run_variance
            else "<0.001"
            if each.p_value < 0.001
            else f"{each.p_value:.3f}",
            percent(each.detectable) if each.detectable < 1 else ">100",
        ]
        for each in family
    ]
    method = (
        "Differences are in points. Each 95% interval holds on its own; p is Holm-corrected "
        "within this table. Detectable is the true difference that would be found four times in "
        "five."
    )
    header = [
        "Size",
        "Source",
        "Question",
        "Contrast",
        "Verdict",
        "Difference",
        "Interval",
        "p",
        "Detectable",
    ]
    return Table(name, title, f"{note} {method}".strip(), header, rows, labels=5)
