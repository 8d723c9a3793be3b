"""Figures along the axes of a study: curves over sizes and epochs, and heat maps of a matrix."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ..studies.records import Record
from .cells import Cell, Grid, grouped
from .content import Figure
from .contrasts import Contrast, compare
from .measures import Measure, Point
from .plots import levels
from .plots.base import MOST_SERIES
from .plots.matrix import Panel, heat_maps
from .transfer import Transfer
from .wording import listed, number, signed

_MOST_PANELS = 9
_INTERVALS = "Bars are 95% intervals over runs and items."
Curves = dict[str, dict[str, dict[float, Point]]]  # by panel, series and x


def _first(panels: Mapping[str, Any], most: int = _MOST_PANELS) -> tuple[dict[str, Any], str]:
    """As many panels as stay readable, and a note if that is not all."""
    note = f" The first {most} of {len(panels):,} panels are drawn." if len(panels) > most else ""
    return dict(list(panels.items())[:most]), note


def curve_figure(
    name: str, title: str, panels: Curves, labels: tuple[str, str], *, is_log: bool
) -> Figure | None:
    """None unless a series has two points. A crowded panel is split."""
    readable = {}
    for heading, series in panels.items():
        if any(len(points) > 1 for points in series.values()):
            names = list(series)
            for start in range(0, len(names), MOST_SERIES):
                part = f" ({start // MOST_SERIES + 1})" * (len(names) > MOST_SERIES)
                readable[heading + part] = {n: series[n] for n in names[start:][:MOST_SERIES]}
    shown, note = _first(readable)
    draw = functools.partial(levels.curves, shown, *labels, is_log=is_log)
    return Figure(name, title, _INTERVALS + note, draw) if shown else None


def size_curves(grid: Grid[Any], measure: Measure, cells: Sequence[Cell]) -> list[Figure | None]:
    """The scores of `cells` against the target's size, and against the source's."""
    by_target: Curves = {}
    by_source: Curves = {}
    has_conditions = len({cell.condition for cell in cells if cell.has_source}) > 1
    for cell in cells:
        if cell not in measure.samples or not (len(grid.sizes) > 1 or grid.has_source_sizes):
            continue
        point = measure.level(cell)
        name = grid.name(cell) if has_conditions else grid.source(cell)
        panel = by_target.setdefault(grid.setting(cell, "Size"), {})
        panel.setdefault(name, {})[cell.target_size] = point
        if grid.has_source_sizes:
            unsized = cell._replace(source_size=0)
            name = grid.name(unsized) if has_conditions else grid.source(unsized)
            series = by_source.setdefault(grid.setting(cell), {}).setdefault(name, {})
            # The target alone is the same at every size of source.
            series |= dict.fromkeys(
                [cell.source_size] if cell.source_size else grid.source_sizes, point
            )
    return [
        curve_figure(
            f"{side}-size",
            f"By the size of the {side}",
            panels,
            (f"{side.title()} {unit.removeprefix(f'{side} ')}", measure.axis),
            is_log=True,
        )
        for side, unit, panels in (
            ("target", grid.terms.target_unit, by_target),
            ("source", grid.terms.source_unit, by_source),
        )
    ]


def gain_map(transfer: Transfer) -> Figure | None:
    """The verdict's gains by target and source, beside the scores that they are measured from."""
    grid, base = transfer.grid, transfer.base

    def beside(each: Contrast) -> dict[str, str]:
        start = each.measure.level(each.other).value
        columns = {transfer.words[base]: number(start) + each.measure.level_unit}
        for control, words in transfer.words.items():
            other = grid.counterpart(each.cell, control)
            gain = compare(each.measure, other, each.other, control)
            if gain and control != base and not gain.cell.has_source:
                columns[words] = signed(gain.point.value)
        return {words.removeprefix("the "): text for words, text in columns.items()}

    def adding(each: Contrast) -> str:
        return f"Adding the {transfer.as_given('source', each.cell.condition)}"

    title = "Gain by target and source"
    against = f"against {transfer.words[base]}"
    return heat_map(grid, "matrix", title, transfer.gains, against, adding, beside)


def heat_map(
    grid: Grid[Any],
    name: str,
    title: str,
    family: Sequence[Contrast],
    against: str,
    heading: Callable[[Contrast], str],
    beside: Callable[[Contrast], dict[str, str]] = lambda each: {},
) -> Figure | None:
    """Targets by sources, with a panel for each of the other things that `family` varies.

    `heading` names a contrast's panel, and `beside` gives the texts before its row, by heading.
    """
    if len({each.cell.target for each in family}) < 2:
        return None
    has_measures = len({each.measure.name for each in family}) > 1

    def setting(each: Contrast) -> list[str]:
        size = f"{each.cell.source_size:,} source {grid.terms.source_unit}"
        parts = grid.setting(each.cell, "Target"), size * grid.has_source_sizes
        return [*filter(None, [*parts, each.measure.name * has_measures])]

    # What all panels have in common is said once, below them.
    common = [part for part in setting(family[0]) if all(part in setting(c) for c in family)]
    groups = grouped(
        family, lambda c: ", ".join([heading(c), *(p for p in setting(c) if p not in common)])
    )
    shown, cut = _first(groups, 6 if len(grid.targets) * len(grid.sources) < 150 else 2)
    panels = [
        Panel(
            panel,
            {(c.cell.target, c.cell.source): (c.point.value, c.direction) for c in contrasts},
            {each.cell.target: beside(each) for each in contrasts},
        )
        for panel, contrasts in shown.items()
    ]
    measure = family[0].measure
    key = (
        f"{measure.difference_axis}, {against}{f', with {listed(common)}' * bool(common)}.",
        f"* Significant after Holm's correction over all {len(family):,} cells.",
    )
    is_falling = measure.shown(0.1) < 0
    draw = functools.partial(heat_maps, panels, grid.targets, grid.sources, key, is_falling)
    return Figure(name, title, cut.strip(), draw)


def learning_curves[AnyRecord: Record](
    grid: Grid[AnyRecord],
    label: str,
    values: Callable[[AnyRecord], Sequence[float | None]],
    note: str = "",
) -> Figure | None:
    """`values` gives a run's score in each epoch."""
    panels: dict[str, list[Cell]] = {}
    for setting, cells in grouped(grid.runs, lambda c: grid.setting(c, "Settings")).items():
        parts = {setting: cells}
        if len(cells) > MOST_SERIES:
            parts = grouped(
                cells,
                lambda c: (
                    f"{c.source if c.has_source else 'no source'}, {grid.setting(c, 'Settings')}"
                ),
            )
        panels |= parts
    shown, cut = _first(panels, 6)
    if any(len(cells) > MOST_SERIES for cells in shown.values()):
        cut += f" The first {MOST_SERIES} lines of a panel."
    has_one_source = all(len({cell.source for cell in cells}) == 1 for cells in shown.values())

    def name(cell: Cell) -> str:
        plain = grid.condition(cell) if has_one_source else grid.name(cell)
        return ", ".join(filter(None, (plain, cell.variant)))

    means = {
        title: {name(c): _mean([values(run) for run in grid.runs[c]]) for c in cells[:MOST_SERIES]}
        for title, cells in shown.items()
    }
    if not any(len(line) > 1 for lines in means.values() for line in lines.values()):
        return None
    draw = functools.partial(levels.by_epoch, means, label)
    return Figure("curves", "Learning curves", f"Means over seeds.{note}{cut}", draw)


def _mean(runs: list[Sequence[float | None]]) -> list[float]:
    """Over the epochs that all runs have, because some recipes stop early."""
    epochs = min(map(len, runs))
    return list(np.array([run[:epochs] for run in runs], float).mean(0))
