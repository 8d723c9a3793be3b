"""The page of `hf-xfer app`: from a word list to a model, tables, questions and a grid."""

from pathlib import Path

import gradio as gr

from .corrections import ONCE_SAVED, as_table, correctable_table
from .parts import analysis_tab, as_note, ask, explained, note, page, read_only_table, words_in
from .workspace import Workspace

_ROWS_SHOWN, _QUESTIONS = 200, 20
_CLICK_DOWNLOAD = "() => { setTimeout(() => document.getElementById('download').click(), 100) }"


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
        latest = workspace.listed()[-_ROWS_SHOWN:]
        return as_note(*workspace.accounts()), list(map(list, latest))

    @explained()
    def read(path: str | None, encoding: str, columns: str) -> tuple[str, list[list[str]]]:
        if path:
            workspace.take_list(Path(path), encoding.strip() or "utf-8", columns.strip() or None)
        return show()

    @explained()
    def train(_: gr.Progress = gr.Progress(track_tqdm=True)) -> str:  # noqa: B008
        return as_note(f"The model is ready. {workspace.train()}")

    with gr.Tab("Word list", id="list"):
        upload = gr.File(label="Add a list or a grid: xlsx, CSV or TSV", height=130)
        with gr.Accordion("If it is misread", open=False), gr.Row(equal_height=True):
            columns = gr.Textbox("", label="Columns", placeholder="lemma,tags,form")
            encoding = gr.Textbox("utf-8", label="Encoding")
            drop = gr.Button("Remove the latest list")
        account = note(elem_id="account")
        rows = read_only_table("Lemma", "Form", "Cell", max_height=260, buttons=[], elem_id="rows")
        button = gr.Button("Train on the lists and my corrections", variant="primary")
        outcome = note(elem_id="outcome", min_height=70)
    reading = [upload.upload, columns.submit, encoding.submit]
    gr.on(reading, read, [upload, encoding, columns], [account, rows])
    drop.click(workspace.drop_latest_list).then(show, outputs=[account, rows])
    blocks.load(show, outputs=[account, rows])
    button.click(train, outputs=outcome, show_progress="full", js=ONCE_SAVED)


def _table_tab(workspace: Workspace, blocks: gr.Blocks, downloads: Path) -> None:
    @explained()
    def fill(text: str) -> str:
        return as_table(workspace.table(words_in(text)))

    @explained()
    def latest() -> tuple[str, str]:
        lemmas = workspace.work.lemmas if workspace.model else []
        return ", ".join(lemmas), as_table(workspace.table(lemmas)) if lemmas else ""

    @explained()
    def write_grid(suffix: str) -> str:
        return str(workspace.grid(downloads, suffix))

    with gr.Tab("Table", id="table"):
        lemmas, sending = ask("Lemmas", "Fill the table", "lemmas")
        table = correctable_table(workspace, "table")
        with gr.Row():
            buttons = {suffix: gr.Button(f"Grid as {suffix}") for suffix in (".xlsx", ".csv")}
        # A download needs its file beforehand, so a hidden one is clicked once that is written.
        download = gr.DownloadButton(elem_id="download")
    gr.on(sending, fill, lemmas, table, js=ONCE_SAVED)
    blocks.load(latest, outputs=[lemmas, table])
    for suffix, button in buttons.items():
        writing = button.click(write_grid, gr.State(suffix), download, js=ONCE_SAVED)
        writing.success(js=_CLICK_DOWNLOAD)


def _questions_tab(workspace: Workspace) -> None:
    @explained()
    def questions() -> str:
        return as_table(workspace.questions(_QUESTIONS))

    with gr.Tab("Questions"):
        button = gr.Button(f"The next {_QUESTIONS} questions for a speaker", variant="primary")
        button.click(questions, outputs=correctable_table(workspace, "questions"), js=ONCE_SAVED)
