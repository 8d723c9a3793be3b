"""Users' text in HTML, Markdown, LaTeX and CSV, where it must stay text."""

import re

from markupsafe import Markup, escape

# A stretch of a script such as Arabic or Hebrew, with the spaces and joiners inside it.
_LETTER = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U0001e800-\U0001efff]"
RIGHT_TO_LEFT = re.compile(f"{_LETTER}(?:[ \u200c\u200d]*{_LETTER})*")
_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "*": "{*}",  # at the start of a row, it would belong to the line break before it
    "[": "{[}",
    "]": "{]}",
    "\u00b1": r"$\pm$",
    "\u2212": "$-$",
    "\u2013": "--",
    "\u2265": r"$\geq$",
    "\u00d7": r"$\times$",
} | {character: f"\\{character}" for character in "&%$#_{}"}
_LATEX_TABLE = str.maketrans(_LATEX)


def markdown(text: object) -> str:
    line = " ".join(str(text).split())
    line = line.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"([\\`*_\[\]|#$~]|:(?=//))", r"\\\1", line)


def html(text: str) -> Markup:
    """Text written from the right is set apart, or it would pull the next number to its left."""
    return Markup(RIGHT_TO_LEFT.sub(r"<bdi>\g<0></bdi>", str(escape(text))))


def latex(text: str) -> str:
    return re.sub(r"\s+", " ", text).translate(_LATEX_TABLE)


def csv_cell(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    is_number = re.fullmatch(r"[+-]?[\d.]+", text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) and not is_number else text
