"""Figures of a study with several targets."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from ..wording import signed
from . import base
from .base import BLUE, INK, MOST_SERIES, ORANGE, inches, label
from .differences import SIGNED

_MOST_NUMBERED = 250  # cells of a heat map


def heat_maps(
    panels: Mapping[str, Mapping[tuple[str, str], tuple[float, int]]],
    targets: Sequence[str],
    sources: Sequence[str],
    axis_label: str,
    is_lower_better: bool,
) -> Figure:
    """`panels[title][target, source]` is a difference, and whether it is significant."""
    has_numbers = len(targets) * len(sources) <= _MOST_NUMBERED and len(sources) <= 14
    names = max(map(inches, sources))
    cell_width, cell_height = min(0.3, 8 / len(sources)), 0.17
    if has_numbers:
        cell_width, cell_height = max(0.6, names + 0.05 if names < 0.75 else 0), 0.38
    is_slanted = names > cell_width
    width = 0.5 + max(map(inches, targets)) + cell_width * len(sources)
    width = max(width, 0.9 + 1.1 * max(map(inches, panels)))
    height = 0.75 + cell_height * len(targets) + 0.6 * names * is_slanted
    columns = 2 if len(panels) > 1 and width <= 5 else 1
    rows = -(-len(panels) // columns)
    figure = Figure((columns * width, rows * height + 0.6), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False).flat)
    for spare in axes[len(panels) :]:
        spare.remove()
    limit = max(1, *(abs(value) for panel in panels.values() for value, _ in panel.values()))
    ends = [ORANGE, "#f7f7f7", BLUE][:: -1 if is_lower_better else 1]
    colours = LinearSegmentedColormap.from_list("gain", ends)
    for axis, (title, panel) in zip(axes, panels.items(), strict=False):
        values = np.full((len(targets), len(sources)), np.nan)
        stars = []
        for (target, source), (value, direction) in panel.items():
            y, x = targets.index(target), sources.index(source)
            values[y, x] = value
            if has_numbers:
                look = {"color": "white" if abs(value) > 0.72 * limit else INK, "in_layout": False}
                text = signed(value) + "*" * bool(direction)
                axis.text(x, y, text, ha="center", va="center", size=8.5, **look)
            elif direction:
                stars.append((x, y))
        edges = [np.arange(count + 1) - 0.5 for count in values.shape[::-1]]
        mesh = axis.pcolormesh(
            *edges, values, cmap=colours, vmin=-limit, vmax=limit, ec="white", lw=3 * cell_height
        )
        if stars:
            axis.plot(*zip(*stars, strict=True), "*", color=INK, markersize=3, mew=0)
        slant = {"rotation": 40 if has_numbers else 60, "ha": "right", "rotation_mode": "anchor"}
        axis.set_xticks(range(len(sources)), map(label, sources), **slant if is_slanted else {})
        axis.set_yticks(range(len(targets)), map(label, targets))
        axis.set(title=label(title), xlabel="Source", ylabel="Target")
        axis.invert_yaxis()
        axis.tick_params(length=0)
        axis.spines[:].set_visible(False)
    bar = figure.colorbar(
        mesh,
        ax=axes[: len(panels)],
        location="bottom",
        shrink=min(0.9, 3 / (columns * width)),
        aspect=30,
        pad=0.1 / (rows * height),
        format=SIGNED,
        label=axis_label,
    )
    bar.ax.spines[:].set_visible(False)
    return figure


def scatter(
    panels: Mapping[str, Mapping[str, Sequence[tuple[float, float]]]], x_label: str, y_label: str
) -> Figure:
    """`panels[title][series]` holds points. Too many series to tell apart share one colour."""
    looks = base.looks(name for panel in panels.values() for name in panel)
    is_crowded = len(looks) > MOST_SERIES
    figure, axes = base.panels(len(panels), 2.6, sharey=True)
    handles = {}
    for axis, (title, panel) in zip(axes, panels.items(), strict=True):
        for name, points in panel.items():
            look = {"color": BLUE, "marker": ".", "alpha": 0.4} if is_crowded else looks[name]
            (handles[name],) = axis.plot(*zip(*points, strict=True), **look, ls="", markersize=5)
        axis.axhline(0, color=INK, linewidth=0.8)
        axis.set(title=title, xlabel=x_label, xlim=(-4, 104))
        axis.yaxis.set_major_formatter(SIGNED)
        axis.grid()
    axes[0].set_ylabel(y_label)
    if not is_crowded:
        base.legend(figure, handles)
    return figure
