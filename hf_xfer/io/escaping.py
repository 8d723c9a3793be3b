"""Users' text in Markdown, LaTeX and CSV, where it must stay text."""

import re

_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "\u00b1": r"$\pm$",
    "\u2212": "$-$",
    "\u2013": "--",
} | {character: f"\\{character}" for character in "&%$#_{}"}


def markdown(text: object) -> str:
    line = " ".join(str(text).split())
    line = line.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"([\\`*_\[\]|#$~]|:(?=//))", r"\\\1", line)


def latex(text: object) -> str:
    return " ".join(str(text).split()).translate(str.maketrans(_LATEX))


def csv_cell(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    is_number = re.fullmatch(r"[+-]?[\d.]+", text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) and not is_number else text
