"""Figures of paired differences."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from ..cells import grouped
from ..measures import Point
from ..wording import signed
from .base import BLUE, GREY, INK, ORANGE, inches, label

_COLOURS = {1: BLUE, -1: ORANGE, 0: GREY}
SIGNED = FuncFormatter(lambda value, _: f"{value:+g}".replace("-", "\u2212") if value else "0")


class Difference(NamedTuple):
    group: str
    name: str
    point: Point
    direction: int  # 1 for a significant gain, -1 for a significant loss


def _dots(direction: int, size: float) -> dict[str, Any]:
    colour = _COLOURS[direction]
    face = colour if direction else "white"
    return {"linestyle": "", "marker": "o", "color": colour, "mfc": face, "markersize": size}


def forest(rows: Sequence[Difference], axis_label: str) -> Figure:
    """A line for each difference, under its group's heading. It is narrow enough for a phone."""
    groups = grouped(rows, lambda row: row.group)
    lines = len(rows) + 1.2 * sum(map(bool, groups))
    names, headings = max(inches(row.name) for row in rows), 1.15 * max(map(inches, groups))
    height = 0.6 + lines * (0.22 if lines < 24 else 0.165)
    figure = Figure((max(4.6, 3.2 + names, headings), height), layout="constrained")
    axis = figure.subplots()
    places: list[float] = []
    y = -1.0
    for heading, members in groups.items():
        if heading:
            y += 1.2
            axis.axhspan(y - 0.7, y + 0.4, color="white", zorder=1.5)  # hides the grid
            axis.annotate(
                label(heading),
                (0.01, y),
                xycoords=("figure fraction", "data"),
                va="center",
                weight="bold",
                annotation_clip=False,
                in_layout=False,
            )
        for _, _, (value, low, high), direction in members:
            places.append(y := y + 1)
            axis.plot([low, high], [y, y], color=_COLOURS[direction], linewidth=1.6)
            axis.plot(value, y, **_dots(direction, 6))
    ordered = [row for members in groups.values() for row in members]
    axis.axvline(0, color=INK, linewidth=0.8, zorder=1)
    axis.set(xlabel=axis_label, ylim=(y + 0.7, -0.5))
    axis.set_yticks(places, [label(row.name) for row in ordered])
    values = axis.secondary_yaxis("right")
    values.set_yticks(places, [signed(row.point.value) for row in ordered])
    values.spines["right"].set_visible(False)
    values.tick_params(length=0, pad=32)
    for text, row in zip(values.get_yticklabels(), ordered, strict=True):
        text.set(color=_COLOURS[row.direction], ha="right")
    axis.spines["left"].set_visible(False)
    axis.tick_params(axis="y", length=0)
    axis.xaxis.set(major_formatter=SIGNED, major_locator=MaxNLocator(6, steps=[1, 2, 5, 10]))
    axis.grid(axis="x")
    return figure


def ranked(rows: Sequence[Difference], axis_label: str) -> Figure:
    """Too many differences to name, in order of size."""
    figure = Figure((5.6, 3.4), layout="constrained")
    axis = figure.subplots()
    ordered = list(enumerate(sorted(rows, key=lambda row: -row.point.value), 1))
    width = min(1.2, 200 / len(rows))
    for direction, members in grouped(ordered, lambda pair: pair[1].direction).items():
        places = [place for place, _ in members]
        values, lows, highs = zip(*(row.point for _, row in members), strict=True)
        axis.vlines(places, lows, highs, color=_COLOURS[direction], linewidth=width, alpha=0.45)
        axis.plot(places, values, **_dots(direction, 3.5 * math.sqrt(width)), mew=width / 2)
    axis.axhline(0, color=INK, linewidth=0.8)
    axis.set(xlabel=f"The {len(rows):,} comparisons, in order", ylabel=axis_label, xticks=[])
    axis.yaxis.set_major_formatter(SIGNED)
    axis.grid(axis="y")
    return figure
