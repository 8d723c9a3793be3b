"""A table as LaTeX that fits a column, or else the page, of a two-column paper.

It needs `booktabs` alone. Words wrap, and a table that is still too wide or long comes in parts.
"""

import functools
import itertools
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

import regex

from ..io import escaping
from .content import Table

# In points. ACL's column is 219 wide and its page 455; most styles have more.
_COLUMN, _PAGE, _GAP, _NARROWEST = 216, 452, 8, 48
_LINES = 46  # of a float, which leaves room for its caption
_FLOATS = 12  # that may wait for a page; LaTeX stops at 18 or 52
# The widths of Computer Modern at 8 points, rounded up. Times is narrower.
_WIDTHS = {
    **dict.fromkeys("il.,:;'!| ", 2.9),
    **dict.fromkeys("fjrst()[]-I", 3.5),
    **dict.fromkeys("0123456789acegoz\u2013", 4.3),
    **dict.fromkeys("bdhknpquvxy", 4.8),
    **dict.fromkeys("MW", 8.8),
}
_WIDE = 7.1
# Letters that pdfLaTeX cannot set without more packages.
_LATIN = "\u00c0-\u00cf\u00d1-\u00dd\u00df-\u00ef\u00f1-\u00fd\u00ff-\u0103\u0106-\u010f"
_LATIN += "\u0112-\u0117\u011a-\u0125\u0128-\u012d\u0130\u0131\u0139-\u013e\u0141-\u0148"
_LATIN += "\u014c-\u0165\u0168-\u0171\u0174-\u017e\u00b1\u2212\u2013\u2265\u00a0\u00d7"
_OTHER_SCRIPT = re.compile(f"([^ -~{_LATIN}]+)")
_OTHER_SCRIPT_MACRO = (
    "% XeLaTeX and LuaLaTeX set other scripts in your font, and pdfLaTeX romanises them.\n"
    r"\providecommand{\otherscript}[2]{\ifdefined\Umathcode#1\else\textit{#2}\fi}"
)


def _without_constant_words(table: Table) -> tuple[list[list[str]], int, str]:
    """A column that says the same on every line moves to the caption, which saves its width.

    Returns the lines, how many of their columns are labels, and the caption's sentences.
    """
    moved = {
        at: f"{heading}: {cells[0]}. "
        for at, (heading, *cells) in enumerate(zip(*table.lines, strict=True))
        if at and len(cells) > 2 and len(set(cells)) == 1 and cells[0][:1].isalpha()
    }
    lines = [[cell for at, cell in enumerate(line) if at not in moved] for line in table.lines]
    return lines, table.labels - sum(at < table.labels for at in moved), "".join(moved.values())


def as_latex(table: Table) -> str:
    (header, *rows), labels, constants = _without_constant_words(table)
    widths = _column_widths(header, rows, labels)
    parts = [
        (columns, some)
        for columns in _column_groups(widths, labels)
        for some in _row_groups(rows, widths)
    ]
    floats = []
    for number, (columns, some) in enumerate(parts, 1):
        kind = "table" if sum(widths[i] + _GAP for i in columns) <= _COLUMN else "table*"
        head, *body = (
            " & ".join(_box(row[i], widths[i], i < labels, row is header) for i in columns) + r" \\"
            for row in (header, *some)
        )
        part = f" (part {number} of {len(parts)})" * (len(parts) > 1)
        caption = f"{table.title}{part}. {constants}{table.note * (number == 1)}"
        alignment = "".join("l" if i < labels else "r" for i in columns)
        floats += [
            rf"\begin{{{kind}}}[tp]",
            rf"\centering\fontsize{{8}}{{10}}\selectfont\setlength{{\tabcolsep}}{{{_GAP // 2}pt}}",
            rf"\begin{{tabular}}{{{alignment}}}",
            *(r"\toprule", head, r"\midrule", *body, r"\bottomrule"),
            r"\end{tabular}",
            rf"\caption{{{_escaped(caption)}}}",
            rf"\label{{tab:{table.name}{f'-{number}' * (number > 1)}}}",
            rf"\end{{{kind}}}",
            *[r"\clearpage"] * (number % _FLOATS == 0),
        ]
    text = "\n".join(floats) + "\n"
    return f"{_OTHER_SCRIPT_MACRO}\n{text}" if r"\otherscript" in text else text


def _column_widths(
    header: Sequence[str], rows: Sequence[Sequence[str]], labels: int
) -> list[float]:
    """Numbers never wrap. The widest columns of words give way until the table fits the page."""
    widths = [max(map(_width, set(column))) for column in zip(*rows, strict=True)]
    for i, heading in enumerate(header):
        longest_word = max(map(_width, heading.split()), default=0)
        widths[i] = max(widths[i], min(longest_word, 1.5 * _NARROWEST))
    numbers = [width + _GAP for width in widths[labels:]]
    least = sum(min(width, _NARROWEST) + _GAP for width in widths[:labels])
    # If the numbers come in parts anyway, the words get up to half of the page.
    room = _PAGE - sum(numbers) if least + sum(numbers) <= _PAGE else _PAGE / 2
    cap = _PAGE
    while cap > _NARROWEST and sum(min(width, cap) + _GAP for width in widths[:labels]) > room:
        cap -= 4
    return [min(width, cap) for width in widths[:labels]] + widths[labels:]


def _column_groups(widths: Sequence[float], labels: int) -> Iterator[list[int]]:
    """Each part repeats the columns of words."""
    group = list(range(labels))
    for column in range(labels, len(widths)):
        if len(group) > labels and sum(widths[i] + _GAP for i in [*group, column]) > _PAGE:
            yield group
            group = list(range(labels))
        group.append(column)
    yield group


def _row_groups(rows: Sequence[list[str]], widths: Sequence[float]) -> list[list[list[str]]]:
    def lines(text: str, width: float) -> int:
        return 1 if _width(text) <= width else math.ceil(1.25 * _width(text) / width)

    ends = list(itertools.accumulate(max(map(lines, row, widths)) for row in rows))
    size = ends[-1] / math.ceil(ends[-1] / _LINES)  # parts of like length
    groups = itertools.groupby(zip(ends, rows, strict=True), lambda pair: (pair[0] - 1) // size)
    return [[row for _, row in group] for _, group in groups]


@functools.lru_cache(maxsize=10_000)
def _box(text: str, width: float, is_left: bool, is_heading: bool) -> str:
    if _width(text) <= width:
        return _escaped(text)
    # A word that is wider than its column may break after any letter.
    words = (
        r"\allowbreak{}".join(map(_escaped, regex.findall(r"\X", word)))
        if _width(word) > width
        else _escaped(word)
        for word in text.split(" ")
    )
    ragged = r"\raggedright" if is_left else r"\raggedleft"
    place = "b" if is_heading else "t"
    return rf"\parbox[{place}]{{{width:.1f}pt}}{{{ragged}\strut {' '.join(words)}\strut}}"


@functools.lru_cache(maxsize=10_000)
def _width(text: str) -> float:
    romanized = _OTHER_SCRIPT.sub(lambda match: _romanized(match[0]), text)
    return max(sum(_WIDTHS.get(letter, _WIDE) for letter in each) for each in (text, romanized))


def _escaped(text: str) -> str:
    pieces = _OTHER_SCRIPT.split(" ".join(text.split()))
    return "".join(
        rf"\otherscript{{{piece}}}{{{escaping.latex(_romanized(piece))}}}"
        if place % 2
        else escaping.latex(piece)
        for place, piece in enumerate(pieces)
    )


@functools.cache
def _uroman() -> Any:
    import uroman  # its tables take two seconds to load, and most reports do not need them

    return uroman.Uroman()


@functools.lru_cache(maxsize=10_000)
def _romanized(text: str) -> str:
    return re.sub("[^ -~]", "?", _uroman().romanize_string(text))
