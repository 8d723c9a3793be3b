"""The page of `hf-xfer app`: from a word list to a model, tables, questions and a grid."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import gradio as gr

from ..errors import UserError
from ..inflection.reading.account import counted
from .parts import analysis_tab, as_note, ask, explained, note, page, read_only_table, words_in
from .workspace import Line, Workspace

_ROWS_SHOWN, _QUESTIONS = 200, 20
_HOW_TO_CORRECT = (
    "Type over a wrong form, or tick a right one. Write -- where there is no form, and a / b for "
    "alternatives. Each change is saved at once."
)


def working_page(workspace: Workspace, downloads: Path) -> gr.Blocks:
    def first_tab() -> gr.Tabs:
        return gr.Tabs(selected="table" if workspace.model else "list")

    with page("hf-xfer") as blocks:
        gr.HTML("<h1>Paradigms from a word list</h1>", padding=False)
        note(f"Your work is saved in {workspace.folder}, and stays on this computer.")
        with first_tab() as tabs:
            _list_tab(workspace, blocks)
            _table_tab(workspace, blocks, downloads)
            _questions_tab(workspace)
            analysis_tab(lambda: workspace.inflector)
        blocks.load(first_tab, outputs=tabs)
    result: gr.Blocks = blocks
    return result


def _list_tab(workspace: Workspace, blocks: gr.Blocks) -> None:
    @explained()
    def show() -> tuple[str, list[list[str]]]:
        return as_note(workspace.account()), list(map(list, workspace.listed()[:_ROWS_SHOWN]))

    @explained()
    def read(path: str | None, encoding: str, columns: str) -> tuple[str, list[list[str]]]:
        if path:
            workspace.take_list(Path(path), encoding.strip() or "utf-8", columns.strip() or None)
        return show()

    @explained()
    def train(_: gr.Progress = gr.Progress(track_tqdm=True)) -> str:  # noqa: B008
        return as_note(f"The model is ready. {workspace.train()}")

    with gr.Tab("Word list", id="list"):
        upload = gr.File(label="A list or a grid: xlsx, CSV or TSV", height=130)
        with gr.Accordion("If it is misread", open=False), gr.Row():
            columns = gr.Textbox("", label="Columns", placeholder="lemma,tags,form")
            encoding = gr.Textbox("utf-8", label="Encoding")
        account = note(elem_id="account")
        rows = read_only_table("Lemma", "Form", "Cell", max_height=260, buttons=[], elem_id="rows")
        button = gr.Button("Train on the list and my corrections", variant="primary")
        outcome = note(elem_id="outcome", min_height=70)
    reading = [upload.upload, columns.submit, encoding.submit]
    gr.on(reading, read, [upload, encoding, columns], [account, rows])
    blocks.load(show, outputs=[account, rows])
    button.click(train, outputs=outcome, show_progress="full")


def _correctable_table(workspace: Workspace, name: str) -> list[Any]:
    """The table, and the lines as the server last saw them. `_drawn` gives a value for both."""

    @explained()
    def save(edited: list[list[Any]], seen: dict[tuple[str, str], Line]) -> str:
        # Only what changed in this table is saved, so a stale one undoes no other's corrections.
        problems = []
        for lemma, tags, text, confidence, is_known in edited:
            line = Line(lemma, tags, str(text or "").strip(), confidence, bool(is_known))
            if (before := seen.get((lemma, tags))) is None:
                continue
            is_retyped = line.form != before.form
            if is_retyped or line.is_known != before.is_known:
                try:
                    workspace.correct(lemma, line.form * (is_retyped or line.is_known), tags)
                    seen[lemma, tags] = line
                except UserError as error:
                    problems.append(f"{lemma}, {tags}: {str(error).partition(': ')[2]}")
        if problems:
            return as_note(f"Not saved: {' '.join(problems)}", is_problem=True)
        return as_note(f"{counted(len(workspace.work.corrections), 'correction')} saved.")

    note(_HOW_TO_CORRECT)
    table = gr.Dataframe(
        headers=["Lemma", "Cell", "Form", "Sure", "Right"],
        datatype=["str", "str", "str", "str", "bool"],
        type="array",
        interactive=True,
        static_columns=[0, 1, 3],
        column_widths=["20%", "30%", "26%", "12%", "12%"],
        max_height=420,
        buttons=[],
        elem_id=name,
    )
    seen, status = gr.State({}), note(elem_id=f"{name}-status")
    table.input(save, [table, seen], status, trigger_mode="always_last", show_progress="hidden")
    return [table, seen]


def _drawn(make_lines: Callable[..., list[Line]]) -> Callable[..., tuple[Any, Any]]:
    @explained()
    def draw(*arguments: Any) -> tuple[Any, Any]:
        lines = make_lines(*arguments)
        return list(map(list, lines)), {(line.lemma, line.tags): line for line in lines}

    return draw


def _table_tab(workspace: Workspace, blocks: gr.Blocks, downloads: Path) -> None:
    @explained()
    def download(suffix: str) -> gr.File:
        return gr.File(str(workspace.grid(downloads, suffix)), visible=True)

    def latest() -> list[Line]:
        return workspace.table(workspace.work.lemmas) if workspace.work.lemmas else []

    with gr.Tab("Table", id="table"):
        lemmas, sending = ask("Lemmas", "Fill the table", "lemmas")
        table = _correctable_table(workspace, "table")
        with gr.Row():
            buttons = {suffix: gr.Button(f"Grid as {suffix}") for suffix in (".xlsx", ".csv")}
        grid = gr.File(label="The grid", visible=False, interactive=False, elem_id="grid")
    gr.on(sending, _drawn(lambda text: workspace.table(words_in(text))), lemmas, table)
    blocks.load(lambda: ", ".join(workspace.work.lemmas), outputs=lemmas)
    blocks.load(_drawn(latest), outputs=table)
    for suffix, button in buttons.items():
        button.click(download, gr.State(suffix), grid)


def _questions_tab(workspace: Workspace) -> None:
    with gr.Tab("Questions"):
        button = gr.Button(f"The next {_QUESTIONS} questions for a speaker", variant="primary")
        table = _correctable_table(workspace, "questions")
    button.click(_drawn(lambda: workspace.questions(_QUESTIONS)), outputs=table)
