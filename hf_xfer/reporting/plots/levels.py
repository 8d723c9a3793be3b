"""Figures of scores: by condition, along an axis of the study, and by epoch."""

from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..measures import Point
from . import base
from .base import GREY, label

Dots = Mapping[str, Mapping[str, Mapping[str, Point]]]  # by panel, row and series


def dot_plot(
    panels: Dots,
    axis_label: str,
    marks: Mapping[str, tuple[str, float]],
    published: Mapping[tuple[str, str, str], float],
) -> Figure:
    """`marks` names a reference line for a panel. `published` is by panel, row and series."""
    rows = list(dict.fromkeys(row for panel in panels.values() for row in panel))
    looks = base.looks(name for panel in panels.values() for row in panel.values() for name in row)
    crowd = max(len(row) for panel in panels.values() for row in panel.values())
    height = 0.5 + len(rows) * (0.18 + 0.06 * crowd)
    figure, axes = base.panels(len(panels), height, sharey=True, sharex=True)
    handles, references = {}, {}
    for axis, (title, panel) in zip(axes, panels.items(), strict=True):
        for row, series in panel.items():
            for rank, (name, point) in enumerate(series.items()):
                y = rows.index(row) + (rank - (len(series) - 1) / 2) * 0.7 / len(series)
                colour = looks[name]["color"]
                axis.plot([point.low, point.high], [y, y], color=colour, linewidth=1.2)
                (handles[name],) = axis.plot(point.value, y, **looks[name], markersize=4.5, ls="")
                if (theirs := published.get((title, row, name))) is not None:
                    axis.plot(theirs, y, "x", color=colour, markersize=5)
                    (references["published"],) = axis.plot([], [], "x", color=GREY, markersize=5)
        if title in marks:
            name, value = marks[title]
            references[name] = axis.axvline(value, color=GREY, linestyle=":", linewidth=1.2)
        for place in range(0, len(rows), 2):
            axis.axhspan(place - 0.5, place + 0.5, color="#f5f7f9", zorder=0, linewidth=0)
        axis.set(title=label(title), xlabel=axis_label, ylim=(len(rows) - 0.5, -0.5))
        axis.set_yticks(range(len(rows)), map(label, rows))
        axis.tick_params(axis="y", length=0)
        axis.tick_params(labelbottom=True)
        axis.grid(axis="x")
    if handles := (handles if len(handles) > 1 else {}) | references:
        base.legend(figure, handles)
    return figure


def curves(
    panels: Mapping[str, Mapping[str, Mapping[float, Point]]],
    x_label: str,
    y_label: str,
    *,
    is_log: bool,
) -> Figure:
    """`panels[title][series][x]`, with intervals."""
    looks = base.looks(name for panel in panels.values() for name in panel)
    figure, axes = base.panels(len(panels), 2.5, sharey=True)
    handles = {}
    for axis, (title, panel) in zip(axes, panels.items(), strict=True):
        for name, points in panel.items():
            places = sorted(points)
            values, lows, highs = zip(*(points[x] for x in places), strict=True)
            axis.vlines(places, lows, highs, color=looks[name]["color"], linewidth=1, alpha=0.6)
            (handles[name],) = axis.plot(places, values, **looks[name], markersize=4, linewidth=1.3)
        ticks = sorted({x for points in panel.values() for x in points})
        axis.set(title=label(title), xlabel=x_label, xscale="log" if is_log else "linear")
        axis.set_xticks(ticks, [f"{x:,.10g}" for x in ticks], rotation=45 * (len(ticks) > 5))
        axis.minorticks_off()
        axis.grid(axis="y")
        if axis.get_subplotspec().is_first_col():
            axis.set_ylabel(y_label)
    base.legend(figure, handles)
    return figure


def by_epoch(panels: Mapping[str, Mapping[str, Sequence[float]]], y_label: str) -> Figure:
    """`panels[title][series]` holds a value for each epoch."""
    looks = base.looks(name for panel in panels.values() for name in panel)
    figure, axes = base.panels(len(panels), 2.4, sharey=True)
    handles = {}
    for axis, (title, panel) in zip(axes, panels.items(), strict=True):
        for name, values in panel.items():
            (handles[name],) = axis.plot(
                range(1, len(values) + 1),
                values,
                **looks[name],
                markevery=max(1, len(values) // 6),
                markersize=3.5,
                linewidth=1.3,
            )
        axis.set(title=label(title), xlabel="Epoch")
        axis.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axis.grid(axis="y")
        if axis.get_subplotspec().is_first_col():
            axis.set_ylabel(y_label)
    base.legend(figure, handles)
    return figure
