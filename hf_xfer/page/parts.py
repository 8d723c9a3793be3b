"""What the page for working and the page for trying a model have in common."""

import contextlib
import html
import logging
import re
from collections.abc import Callable, Iterator
from importlib.resources import files
from typing import Any

import gradio as gr

import hf_xfer

from ..errors import UserError
from ..inflection.open_inflector import OpenInflector

# A font from a web service would tell that service about every visit.
_FONTS = ["system-ui", "Noto Sans", "sans-serif"]
LOOK: dict[str, Any] = {
    "theme": gr.themes.Default(primary_hue="sky", font=_FONTS, font_mono=_FONTS),
    "css": files(__package__).joinpath("style.css").read_text("utf-8"),
    "footer_links": [],
    "ssr_mode": False,
}
_MOST_WORDS = 50  # in one request
_DAY = 86_400


def page(title: str) -> gr.Blocks:
    """Gradio copies uploads and downloads to a folder of its own, which this clears on exit."""
    return gr.Blocks(title=title, analytics_enabled=False, delete_cache=(_DAY, _DAY))


class _ShowWarnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        gr.Warning(html.escape(record.getMessage()))


@contextlib.contextmanager
def explained() -> Iterator[None]:
    """Show mistakes and warnings on the page. Gradio would read their text as HTML."""
    log, handler = logging.getLogger("hf_xfer"), _ShowWarnings(logging.WARNING)
    log.addHandler(handler)
    try:
        yield
    except (UserError, OSError) as error:
        raise gr.Error(html.escape(str(error)), duration=None, print_exception=False) from None
    finally:
        log.removeHandler(handler)


def note(text: str = "", **options: Any) -> gr.HTML:
    """A paragraph. Its value must come from `as_note`."""
    return gr.HTML(as_note(text), elem_classes="note", **options)


def as_note(*paragraphs: str) -> str:
    return "".join(f"<p>{as_text(text)}</p>" for text in paragraphs if text)


def as_text(text: str) -> str:
    """Gradio's HTML is also a template, in which braces would start code."""
    return html.escape(text).replace("{", "&#123;")


def words_in(text: str) -> list[str]:
    """Commas separate, because a word may have spaces."""
    words = [word.strip() for word in re.split("[,\n]", text) if word.strip()]
    if len(words) > _MOST_WORDS:
        raise UserError(f"Give up to {_MOST_WORDS} words at a time.")
    return words


def read_only_table(*headers: str, **options: Any) -> gr.Dataframe:
    """Cells of the type "str" are shown as text, whatever they hold."""
    return gr.Dataframe(
        headers=list(headers), datatype="str", type="array", interactive=False, **options
    )


def ask(label: str, button: str, name: str) -> tuple[gr.Textbox, list[Any]]:
    """A line to type words in, and the events that send it."""
    with gr.Row(equal_height=True):
        box = gr.Textbox(
            "",
            placeholder=f"{label}, with commas between them",
            label=label,
            container=False,
            scale=4,
            elem_id=name,
        )
        return box, [box.submit, gr.Button(button, variant="primary").click]


def analysis_tab(inflector: Callable[[], OpenInflector]) -> None:
    @explained()
    def analyze(text: str) -> list[list[str]]:
        found = hf_xfer.analyze(inflector(), words_in(text))
        return [[form, lemma, tags, f"{chance:.0%}"] for lemma, form, tags, chance in found]

    with gr.Tab("Analyse"):
        forms, sending = ask("Forms", "Analyse", "forms")
        table = read_only_table("Form", "Lemma", "Cell", "Chance", elem_id="analyses")
        gr.on(sending, analyze, forms, table)
