"""The page of a Space: one model to try. It takes no files and keeps nothing."""

import gradio as gr

import hf_xfer

from ..io.sources import Location
from .parts import (
    LOOK,
    analysis_tab,
    as_text,
    ask,
    explained,
    note,
    page,
    read_only_table,
    words_in,
)
from .workspace import lines_of


def trial_page(model: Location) -> gr.Blocks:
    inflector = hf_xfer.open_inflector(model)

    @explained()
    def fill(text: str) -> list[list[str]]:
        lines = lines_of(hf_xfer.paradigm(inflector, words_in(text) or [""]), [])
        return [[*line[:3], f"{line.confidence:.0%}"] for line in lines]

    with page(f"Inflect {inflector.language}") as blocks:
        gr.HTML(f"<h1>Inflect {as_text(inflector.language)}</h1>", padding=False)
        note("These forms are a model's guesses. Have a speaker check those that matter.")
        with gr.Tab("Table"):
            lemmas, sending = ask("Lemmas", "Fill the table", "lemmas")
            table = read_only_table("Lemma", "Cell", "Form", "Sure", elem_id="table")
            gr.on(sending, fill, lemmas, table)
        if inflector.lexicon:  # analysis learns from it what a lemma looks like
            analysis_tab(lambda: inflector)
    result: gr.Blocks = blocks
    return result


def serve(model: Location) -> None:
    """A Space says in its environment where to listen."""
    trial_page(model).launch(**LOOK, max_file_size=1)
