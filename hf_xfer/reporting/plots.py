"""The report's figures."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

# Okabe & Ito's colours, which stay apart under colour blindness.
_COLOURS = [
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#CC79A7",
    "#E69F00",
    "#56B4E9",
    "#000000",
    "#999999",
    "#7A4E1D",
    "#6A3D9A",
]
STYLE: dict[Any, Any] = {
    "font.size": 9.5,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#888888",
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "text.parse_math": False,  # names are users' text
    "svg.fonttype": "none",  # the browser shapes the script
    "svg.hashsalt": "hf-xfer",
    "pdf.fonttype": 42,
}


class Point(NamedTuple):
    """In percent."""

    value: float
    low: float
    high: float
    published: float | None = None


def _colours(names: Sequence[str]) -> dict[str, str]:
    return {name: _COLOURS[i % len(_COLOURS)] for i, name in enumerate(dict.fromkeys(names))}


def _panels(count: int, height: float, **sharing: Any) -> tuple[Figure, list[Any]]:
    columns = min(count, 3)
    rows = -(-count // columns)
    figure = Figure((9 if columns > 1 else 7, 0.7 + rows * height), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def _legend(figure: Figure, handles: Mapping[str, Any]) -> None:
    if len(handles) > 1:
        figure.legend(
            handles.values(), handles, loc="outside lower center", ncols=min(len(handles), 5)
        )


def dot_plot(
    panels: Mapping[str, Mapping[str, Mapping[str, Point]]],
    label: str,
    marks: Mapping[str, tuple[str, float]],
) -> Figure:
    """`panels[title][row][series]`, with intervals. `marks` names a reference line for a panel."""
    rows = list(dict.fromkeys(row for panel in panels.values() for row in panel))
    colours = _colours(
        [name for panel in panels.values() for row in panel.values() for name in row]
    )
    height = 0.5 + len(rows) * (0.2 + 0.04 * len(colours))
    figure, axes = _panels(len(panels), height, sharey=True, sharex=True)
    handles, references = {}, {}
    for axis, (title, panel) in zip(axes, panels.items(), strict=True):
        for row, series in panel.items():
            for rank, (name, point) in enumerate(series.items()):
                y = rows.index(row) + (rank - (len(series) - 1) / 2) * 0.6 / len(series)
                axis.plot([point.low, point.high], [y, y], color=colours[name], linewidth=1.2)
                (handles[name],) = axis.plot(point.value, y, "o", color=colours[name], markersize=5)
                if point.published is not None:
                    axis.plot(point.published, y, "x", color=colours[name], markersize=5)
                    (references["published"],) = axis.plot(
                        [], [], "x", color="#555555", markersize=5
                    )
        if title in marks:
            name, value = marks[title]
            references[name] = axis.axvline(value, color="#555555", linestyle=":", linewidth=1)
        axis.set(title=title, xlabel=label, ylim=(len(rows) - 0.4, -0.6))
        axis.set_yticks(range(len(rows)), rows)
        axis.grid(axis="x")
    _legend(figure, handles | references)
    return figure


def curves(
    panels: Mapping[str, Mapping[str, Sequence[Sequence[float | None]]]], label: str
) -> Figure:
    """`panels[title][series]` holds each run's values by epoch. Lines are their means."""
    colours = _colours([name for panel in panels.values() for name in panel])
    figure, axes = _panels(len(panels), 2.6, sharey=True)
    handles = {}
    for axis, (title, panel) in zip(axes, panels.items(), strict=True):
        for name, runs in panel.items():
            mean = np.array(runs, float).mean(0)
            style = ".-" if len(mean) < 10 else "-"
            (handles[name],) = axis.plot(
                range(1, len(mean) + 1), mean, style, color=colours[name], linewidth=1.3
            )
        axis.set(title=title, xlabel="Epoch")
        axis.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axis.grid(axis="y")
    axes[0].set_ylabel(label)
    _legend(figure, handles)
    return figure
