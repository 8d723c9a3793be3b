"""Heat maps of targets by sources. Each explains itself, so that it can stand alone."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import CenteredNorm, LinearSegmentedColormap
from matplotlib.figure import Figure

from ..wording import signed
from .base import BLUE, GREY, INK, ORANGE, inches, label
from .differences import SIGNED

_MOST_NUMBERED, _MOST_NUMBERED_COLUMNS = 250, 14  # cells of a heat map
# Lengths are in inches, which are also the coordinates of the figure's one pair of axes.
_WIDEST, _MARGIN, _GAP, _TEXT_COLUMN, _LINE = 10.8, 0.08, 0.3, 0.62, 0.17


class Panel(NamedTuple):
    title: str
    cells: Mapping[tuple[str, str], tuple[float, int]]  # by target and source: value, significance
    beside: Mapping[str, Mapping[str, str]]  # by target and heading: texts before the row


class _Map:
    """The sizes and colours that all panels share."""

    def __init__(
        self, targets: Sequence[str], sources: Sequence[str], colours: ScalarMappable
    ) -> None:
        self.targets, self.sources, self.colours = targets, sources, colours
        self.has_numbers = len(targets) * len(sources) <= _MOST_NUMBERED
        self.has_numbers &= len(sources) <= _MOST_NUMBERED_COLUMNS
        names = max(map(inches, sources))
        self.cell = min(0.3, 8 / len(sources)), 0.17
        if self.has_numbers:
            self.cell = max(0.6, names + 0.05 if names < 0.8 else 0), 0.4
        self.is_slanted = names > self.cell[0]
        self.overhang = max(0, 0.75 * inches(sources[-1]) - self.cell[0] / 2) * self.is_slanted
        self.head = 0.34 + max(2 * _LINE, 0.75 * names * self.is_slanted)  # title and headings
        self.height = self.head + self.cell[1] * len(targets)

    def width(self, panel: Panel) -> float:
        cells = self.cell[0] * len(self.sources) + self.overhang
        return max(cells, 1.2 * inches(panel.title))

    def labels_width(self, panel: Panel) -> float:
        names = 1.1 * max(map(inches, ["Target", *self.targets]))
        return names + _TEXT_COLUMN * len(_headings(panel)) + 0.15

    def draw_labels(self, axis: Axes, panel: Panel, left: float, top: float) -> None:
        """The targets' names, and the columns of text after them."""
        top += self.head
        small: dict[str, Any] = {"color": GREY, "size": 8.5}
        axis.text(left, top - 0.06, "Target", va="bottom", **small)
        rows = top + self.cell[1] * (np.arange(len(self.targets)) + 0.5)
        for y, target in zip(rows, self.targets, strict=True):
            axis.text(left, y, label(target), va="center")
        right = left + self.labels_width(panel) - 0.15
        for place, heading in enumerate(reversed(_headings(panel))):
            x, lines = right - place * _TEXT_COLUMN, textwrap.fill(heading, 8)
            axis.text(x, top - 0.06, lines, ha="right", va="bottom", **small)
            for y, target in zip(rows, self.targets, strict=True):
                text = panel.beside.get(target, {}).get(heading, "")
                axis.text(x, y, text, ha="right", va="center", **small)

    def draw_cells(self, axis: Axes, panel: Panel, left: float, top: float) -> None:
        axis.text(left, top + 0.1, label(panel.title), va="top", weight="bold", size=10)
        xs = left + self.cell[0] * np.arange(len(self.sources) + 1)
        ys = top + self.head + self.cell[1] * np.arange(len(self.targets) + 1)
        slant = {"rotation": 45, "rotation_mode": "anchor"} if self.is_slanted else {"ha": "center"}
        for x, source in zip(xs + self.cell[0] / 2, self.sources, strict=False):
            axis.text(x, ys[0] - 0.06, label(source), slant, va="bottom")
        values, stars = np.full((len(self.targets), len(self.sources)), np.nan), []
        for (target, source), (value, direction) in panel.cells.items():
            row, column = self.targets.index(target), self.sources.index(source)
            values[row, column] = value
            x, y = xs[column] + self.cell[0] / 2, ys[row] + self.cell[1] / 2
            if self.has_numbers:
                is_dark = abs(np.ravel(self.colours.norm(np.array([value])))[0] - 0.5) > 0.36
                text = signed(value) + "*" * bool(direction)
                axis.text(x, y, text, ha="center", va="center", color="white" if is_dark else INK)
            elif direction:
                stars.append((x, y))
        look: dict[str, Any] = {"cmap": self.colours.cmap, "norm": self.colours.norm}
        axis.pcolormesh(xs, ys, values, **look, edgecolor="white", linewidth=4 * self.cell[1])
        if stars:
            axis.plot(*zip(*stars, strict=True), "*", color=INK, markersize=3, mew=0)
        if self.has_numbers:  # a pair that the study leaves out
            rows, columns = np.nonzero(np.isnan(values))
            middles = xs[columns] + self.cell[0] / 2, ys[rows] + self.cell[1] / 2
            axis.plot(*middles, "_", color="#b9c1c8", markersize=6)


def _headings(panel: Panel) -> list[str]:
    return list(dict.fromkeys(heading for row in panel.beside.values() for heading in row))


def _has_labels_of(panel: Panel, other: Panel) -> bool:
    return all(other.beside.get(target) == row for target, row in panel.beside.items())


def heat_maps(
    panels: Sequence[Panel],
    targets: Sequence[str],
    sources: Sequence[str],
    key: Sequence[str],
    is_lower_better: bool,
) -> Figure:
    """Panels fill the figure line by line, and the lines of `key` stand below them."""
    limit = max(1, *(abs(value) for panel in panels for value, _ in panel.cells.values()))
    ends = [ORANGE, "#f4f5f6", BLUE][:: -1 if is_lower_better else 1]
    colours = ScalarMappable(CenteredNorm(0, limit), LinearSegmentedColormap.from_list("", ends))
    figure, layout = Figure(), _Map(targets, sources, colours)
    axis = figure.add_axes((0, 0, 1, 1))
    x, y, width, labelled = _MARGIN, 0.0, 0.0, None
    for panel in panels:
        is_labelled = labelled is not None and _has_labels_of(panel, labelled)
        needed = layout.labels_width(panel) * (not is_labelled) + layout.width(panel)
        if labelled and x + needed > _WIDEST:
            x, y, is_labelled = _MARGIN, y + layout.height + _GAP / 2, False
        if not is_labelled:
            layout.draw_labels(axis, labelled := panel, x, y)
            x += layout.labels_width(panel)
        layout.draw_cells(axis, panel, x, y)
        width = max(width, x + layout.width(panel) + _MARGIN)
        x += layout.width(panel) + _GAP
    width, y = max(width, 4.2), y + layout.height + 0.12
    if not layout.has_numbers:
        bar_axis = axis.inset_axes((width / 2 - 1.2, y, 2.4, 0.1), transform=axis.transData)
        figure.colorbar(colours, bar_axis, orientation="horizontal", format=SIGNED)
        bar_axis.spines[:].set_visible(False)
        y += 0.42
    for line in (part for each in key for part in textwrap.wrap(each, int(width / 0.066))):
        axis.text(_MARGIN, y, line, va="top", color=GREY, size=8.5)
        y += _LINE
    figure.set_size_inches(width, y + _MARGIN / 2)
    axis.set(xlim=(0, width), ylim=(y + _MARGIN / 2, 0))
    axis.set_axis_off()
    return figure
