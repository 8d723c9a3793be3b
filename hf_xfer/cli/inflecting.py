"""The commands for linguists: using an inflector, checking a word list, and the page."""

from typing import Annotated

from typer import Argument, Option

import hf_xfer

from .options import Beams, Columns, Encoding, Language, Model, Settings, recipe_settings
from .output import print_rows


def inflect(
    model: Model,
    file: Annotated[str, Argument(help="Rows of lemma and tags; - is standard input.")],
    beams: Beams = None,
    n_best: Annotated[
        int | None, Option(help="Print so many forms a row, with probabilities.")
    ] = None,
    language: Language = None,
    encoding: Encoding = "utf-8",
    columns: Columns = None,
) -> None:
    """Print lemma, form and tags for each row."""
    count = 1 if n_best is None else n_best
    forms = hf_xfer.inflect(
        model,
        file,
        beams=beams,
        n_best=count,
        language=language,
        encoding=encoding,
        columns=columns,
    )
    print_rows(form if n_best else form[:3] for form in forms)


def paradigm(
    model: Model,
    lemmas: Annotated[list[str] | None, Argument(metavar="LEMMA...")] = None,
    cells: Annotated[str | None, Option(metavar="FILE", help="Tag bundles, one a line.")] = None,
    pos: Annotated[str | None, Option(help="Only cells with this tag, such as V.")] = None,
    known: Annotated[
        str | None, Option(metavar="FILE", help="A partly filled table to complete.")
    ] = None,
    ask: Annotated[
        int | None, Option(min=1, help="List so many cells to ask a speaker for. Needs no lemmas.")
    ] = None,
    out: Annotated[
        str | None,
        Option(metavar="FILE", help="Write a grid to correct (.xlsx or .csv), and print nothing."),
    ] = None,
    encoding: Encoding = "utf-8",
    columns: Columns = None,
) -> None:
    """Print inflection tables, with a confidence for each cell."""
    table = hf_xfer.paradigm(
        model,
        lemmas or (),
        cells=cells,
        pos=pos,
        known=known,
        ask=ask,
        out=out,
        encoding=encoding,
        columns=columns,
    )
    print_rows([] if out else table)


def analyze(
    model: Model,
    file: Annotated[str, Argument(help="One form a line, or a word list; - is standard input.")],
    lemmas: Annotated[
        str | None, Option(metavar="FILE", help="The only lemmas to choose from, one a line.")
    ] = None,
    n_best: Annotated[int, Option(help="Print up to so many analyses of a form.")] = 5,
    encoding: Encoding = "utf-8",
) -> None:
    """Print each form's possible lemmas and tags, best first."""
    print_rows(hf_xfer.analyze(model, file, lemmas=lemmas, n_best=n_best, encoding=encoding))


def check(
    file: Annotated[str, Argument(help="A word list; - is standard input.")],
    top: Annotated[int, Option(help="Print up to so many suspects.")] = 30,
    encoding: Encoding = "utf-8",
    columns: Columns = None,
) -> None:
    """Print a word list's likely mistakes, worst first, with suggestions."""
    suspects = hf_xfer.check(file, top=top, encoding=encoding, columns=columns)
    print_rows((str(each.line), *each[1:5]) for each in suspects)


def app(
    model: Annotated[str | None, Argument(help="A model's folder or Hub id to begin with.")] = None,
    out: Annotated[
        str | None,
        Option(
            metavar="DIR", help="Where to keep your work. [default: MODEL-work or hf-xfer-work]"
        ),
    ] = None,
    port: Annotated[
        int | None, Option(min=1, max=65535, help="[default: the first free one from 7860]")
    ] = None,
    browser: Annotated[bool, Option(help="Open the page in a browser.")] = True,
    settings: Settings = None,
) -> None:
    """Open a page, on this machine only, to train and to fill and correct tables."""
    training = recipe_settings(hf_xfer.train_inflection, settings)
    hf_xfer.app(model, out=out, port=port, browser=browser, **training)


COMMANDS = [inflect, paradigm, analyze, check, app]
