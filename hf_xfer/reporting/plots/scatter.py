"""Figures of one quantity against another."""

from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure

from . import base
from .base import BLUE, GREY, INK, MOST_SERIES, label
from .differences import SIGNED

Points = Mapping[str, Mapping[str, Sequence[tuple[float, float]]]]  # by panel and series


def _scatter(panels: Points, height: float) -> Figure:
    """Too many series to tell apart share one colour."""
    looks = base.looks(name for panel in panels.values() for name in panel)
    is_crowded = len(looks) > MOST_SERIES
    figure, axes = base.panels(len(panels), height, sharey=True)
    handles = {}
    for axis, (title, panel) in zip(axes, panels.items(), strict=True):
        for name, points in panel.items():
            look = {"color": BLUE, "marker": ".", "alpha": 0.4} if is_crowded else looks[name]
            (handles[name],) = axis.plot(*zip(*points, strict=True), **look, ls="", markersize=5)
        axis.set(title=label(title), xlim=(-4, 104))
        axis.grid()
    if not is_crowded:
        base.legend(figure, handles)
    return figure


def gains_by_share(panels: Points, x_label: str, y_label: str) -> Figure:
    """Each point is a percentage and a difference."""
    figure = _scatter(panels, 2.6)
    for axis in figure.axes:
        axis.axhline(0, color=INK, linewidth=0.8)
        axis.set_xlabel(x_label)
        axis.yaxis.set_major_formatter(SIGNED)
    figure.axes[0].set_ylabel(y_label)
    return figure


def against_diagonal(panels: Points, x_label: str, y_label: str) -> Figure:
    """Each point is two percentages that should be equal."""
    figure = _scatter(panels, 3.6)
    for axis in figure.axes:
        axis.axline((0, 0), slope=1, color=GREY, linewidth=0.8, linestyle=":", zorder=1)
        axis.set(xlabel=x_label, ylim=axis.get_xlim())
    figure.axes[0].set_ylabel(y_label)
    return figure
