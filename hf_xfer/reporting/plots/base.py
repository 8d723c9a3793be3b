"""The look that all figures share."""

import contextlib
import functools
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.figure import Figure

from ...io.escaping import RIGHT_TO_LEFT

# Okabe & Ito's colours and two more. They stay apart under colour blindness.
BLUE, ORANGE, GREY, INK = "#0072B2", "#D55E00", "#66717b", "#1d2329"
_COLOURS = [BLUE, ORANGE, "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#7A4E1D", "#6A3D9A"]
_COLOURS += ["#000000", "#999999"]
_MARKERS = "osD^v"
MOST_SERIES = len(_COLOURS)
NO_SOURCE = "no source"  # the name of a series
_LONGEST_LABEL = 60
_FONT = "DejaVu Sans"  # comes with matplotlib
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "font.sans-serif": [_FONT, "Helvetica", "Arial"],
    "text.color": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#9aa4ad",
    "axes.titlesize": 9.5,
    "axes.titlelocation": "left",
    "axes.axisbelow": True,
    "xtick.color": "#9aa4ad",
    "ytick.color": "#9aa4ad",
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "figure.constrained_layout.hspace": 0.07,
    "figure.constrained_layout.wspace": 0.04,
    "grid.color": "#e8ebee",
    "legend.frameon": False,
    "text.parse_math": False,  # names are users' text
    "svg.fonttype": "none",  # the browser shapes the script
    "svg.hashsalt": "hf-xfer",
    "pdf.fonttype": 42,
}


@contextlib.contextmanager
def styled(text: str) -> Iterator[None]:
    """Our style, whatever the caller's is, with installed fonts for the scripts of `text`."""
    fonts = [_FONT, *_fallback_fonts(frozenset(text)), "sans-serif"]
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE | {"font.family": fonts})
        # The page leaves text to the browser, which may have fonts that matplotlib does not.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


@functools.cache
def _fallback_fonts(letters: frozenset[str]) -> list[str]:
    missing = {ord(letter) for letter in letters if not letter.isascii()}
    if missing:
        missing -= font_manager.get_font(font_manager.findfont(_FONT)).get_charmap().keys()
    found = []
    for font in sorted(font_manager.fontManager.ttflist, key=lambda font: font.name):
        if missing and "Sans" in font.name and (font.style, font.weight) == ("normal", 400):
            with contextlib.suppress(OSError, RuntimeError):  # removed since it was listed
                if covered := missing & font_manager.get_font(font.fname).get_charmap().keys():
                    found.append(font.name)
                    missing -= covered
    return found


def label(text: str) -> str:
    """Of a length that fits, and in an order that a name written from the right cannot upset."""
    short = text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1]}\u2026"
    return RIGHT_TO_LEFT.sub("\u200e\\g<0>\u200e", short)


def inches(text: str) -> float:
    """Roughly how wide a label is."""
    return 0.07 * min(len(text), _LONGEST_LABEL)


def looks(names: Iterable[str]) -> dict[str, dict[str, str]]:
    """A colour and a marker for each name, so that a figure also reads in grey."""
    coloured = dict.fromkeys(names)
    # So a source has the same colour in figures with and without the controls.
    neutral = {NO_SOURCE: {"color": INK, "marker": "o"}} if NO_SOURCE in coloured else {}
    return neutral | {
        name: {
            "color": _COLOURS[place % MOST_SERIES],
            "marker": _MARKERS[(place + place // MOST_SERIES) % len(_MARKERS)],
        }
        for place, name in enumerate(name for name in coloured if name != NO_SOURCE)
    }


def panels(count: int, height: float, **sharing: Any) -> tuple[Figure, list[Any]]:
    columns = 2 if count == 4 else min(count, 3)
    rows = -(-count // columns)
    figure = Figure(((5.6, 8, 9.4)[columns - 1], 0.7 + rows * height), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def legend(figure: Figure, handles: Mapping[str, Any]) -> None:
    """Below the panels, in as many columns as fit. The figure grows to make room."""
    names = [label(name) for name in handles]
    width, height = figure.get_size_inches()
    columns = max(1, min(len(names), int(width / (0.65 + max(map(inches, handles))))))
    figure.set_size_inches(width, height + 0.2 * ((len(names) - 1) // columns))
    figure.legend(list(handles.values()), names, loc="outside lower center", ncols=columns)
