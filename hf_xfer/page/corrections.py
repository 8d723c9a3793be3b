"""A table whose forms can be typed over or confirmed.

It is made of plain inputs, because Gradio's own grid drops the first key that is typed into a cell.
"""

from importlib.resources import files

import gradio as gr

from ..errors import UserError
from ..inflection.reading.account import counted
from ..inflection.reading.forms import doubt
from .parts import as_text, note
from .workspace import Line, Workspace

# For an event that reads the corrections: a click must not overtake the form typed just before it.
ONCE_SAVED = "async (input) => { await window.savingCorrections; return input }"
_HOW_TO_CORRECT = (
    "Type over a wrong form, or tick a right one. Write -- where there is no form, and a / b for "
    "alternatives. Enter saves, and moves down."
)
_HEADER = "<tr><th>Lemma<th>Cell<th>Form<th>Sure<th>Right"


def correctable_table(workspace: Workspace, name: str) -> gr.HTML:
    """Its value comes from `as_table`."""

    def save(row: list[str]) -> dict[str, str | bool]:
        try:
            workspace.correct(*row)
        except (UserError, OSError) as error:
            return {"saved": False, "message": f"Not saved: {error}"}
        count = counted(len(workspace.work.corrections), "correction")
        return {"saved": True, "message": f"{count} saved."}

    note(_HOW_TO_CORRECT)
    return gr.HTML(
        js_on_load=files(__package__).joinpath("corrections.js").read_text("utf-8"),
        server_functions=[save],
        apply_default_css=False,
        elem_classes="corrections",
        elem_id=name,
    )


def as_table(lines: list[Line]) -> str:
    body = "".join(map(_table_line, lines))
    table = f"<table><thead>{_HEADER}</thead><tbody>{body}</tbody></table>"
    return f'<div class="lines">{table}</div><p role="status"></p>' if lines else ""


def _table_line(line: Line) -> str:
    lemma, tags, form = map(as_text, line[:3])
    is_guess = line.origin == "guess"
    # A form of the list is right until it is typed over, so its tick cannot be taken away.
    state = {"guess": "", "list": "checked disabled", "correction": "checked"}[line.origin]
    return (
        f'<tr data-origin="{line.origin}" data-doubt="{doubt(line.confidence) * is_guess}">'
        f"<td><bdi>{lemma}</bdi><td>{tags}"
        f'<td><input type="text" value="{form}" dir="auto" aria-label="{lemma}, {tags}" '
        'spellcheck="false" autocapitalize="off" autocomplete="off">'
        f"<td><span>{f'{line.confidence:.0%}' * is_guess}</span>"
        f'<td><input type="checkbox" aria-label="Right" {state}>'
    )
