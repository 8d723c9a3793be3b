"""Using a trained inflector. Input is checked before torch is loaded, so errors come quickly."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from .. import limits
from ..errors import UserError
from ..hub.locations import locate
from ..inflection.cells import Bundles, bundles_of, in_table_order, read_cells, with_tags
from ..inflection.cells import Cell as Cell
from ..inflection.given_rows import Words, checked_words, name_of, questions_of, rows_of
from ..inflection.grid import check_grid_path, typed_rows, write_grid
from ..inflection.tags import parse_bundle
from ..inflection.word_lists import Reading, Row, read_rows
from ..io.sources import Location
from ..io.tables import clean
from ..io.text_files import numbered_lines
from ..studies.records import CELLS

if TYPE_CHECKING:
    from ..inflection.open_inflector import OpenInflector
    from ..inflection.prediction import Candidate
    from .loading import Loaded

log = logging.getLogger(__name__)

type Model = Location | OpenInflector


class Inflection(NamedTuple):
    lemma: str
    form: str
    tags: str
    probability: float


def open_inflector(model: Model, *, language: str | None = None) -> "OpenInflector":
    """Load an inflector once, for many calls of `inflect`, `paradigm` and `analyze`.

    Args:
        model: A model's folder, or a Hub id.
        language: Which of the model's languages to use. By default it is its target.

    Returns:
        An object that those functions take in place of `model`. Its attributes `model` and
        `tokenizer` are those of transformers.

    Example:
        ```python
        spanish = hf_xfer.open_inflector("spanish")
        tables = [hf_xfer.paradigm(spanish, lemma) for lemma in ("bailar", "comer")]
        ```
    """
    from ..inflection.open_inflector import OpenInflector
    from .loading import load_inflector, load_lexicon

    if isinstance(model, OpenInflector):
        if language not in {None, model.language}:
            raise UserError(f"This model was opened for {model.language}. Open it for {language}.")
        return model
    loaded, lexicon = load_inflector(model, language), load_lexicon(model)
    cells = locate(model).file(CELLS)  # format 1 has them in the lexicon alone
    bundles = read_cells(cells) if cells else bundles_of(lexicon)
    return OpenInflector(loaded.model, loaded.tokenizer, loaded.language, lexicon, bundles)


def inflect(
    model: Model,
    words: Words,
    *,
    beams: int | None = None,
    n_best: int = 1,
    language: str | None = None,
    encoding: str = "utf-8",
    columns: str | None = None,
) -> list[Inflection]:
    """Inflect each lemma for its tags.

    Args:
        model: A model's folder, a Hub id, or the result of `open_inflector`.
        words: A word list, whose forms may be missing: a file, a `Dataset`, a `DataFrame`, or any
            iterable of `(lemma, tags)` or of dicts with those keys.
        beams: The width of the search. By default it widens until the result is exact.
        n_best: How many forms to give for each row.
        language: Which of the model's languages to use. By default it is its target.
        encoding: The encoding of a text file, such as "cp1252".
        columns: Which column is which, such as "lemma,tags".

    Returns:
        `n_best` tuples of `lemma`, `form`, `tags` and `probability` for each row, in the order of
        the rows, and best first.

    Example:
        ```python
        (best,) = hf_xfer.inflect("spanish", [("bailar", "V;IND;PRS;1;PL")])
        print(best.form)  # bailamos
        ```
    """
    if not (1 <= n_best <= limits.BEAMS and (beams is None or 1 <= beams <= limits.BEAMS)):
        raise UserError(f"--beams and --n-best go from 1 to {limits.BEAMS}.")
    rows = questions_of(words, Reading(encoding, columns))
    from ..inflection.open_inflector import OpenInflector
    from .loading import load_inflector

    # Inflecting needs no lexicon, which may be large.
    loaded = (
        open_inflector(model, language=language)
        if isinstance(model, OpenInflector)
        else load_inflector(model, language)
    )
    found = predict_and_warn(loaded, rows, name_of(words), beams and max(beams, n_best), n_best)
    return [
        Inflection(row.lemma, form, row.typed_tags, probability)
        for row, candidates in zip(rows, found, strict=True)
        for form, probability, _ in candidates
    ]


def predict_and_warn(
    loaded: "Loaded | OpenInflector", rows: Sequence[Row], name: str, beams: int | None, n_best: int
) -> "list[list[Candidate]]":
    """Predict, and tell the user which rows the model could not read or finish."""
    from ..inflection.open_inflector import warn_about_rows
    from ..inflection.prediction import predict
    from ..training.callers_process import left_as_found

    model, tokenizer, language = loaded.model, loaded.tokenizer, loaded.language
    with left_as_found():
        found = predict(model, tokenizer, rows, beams=beams, n_best=n_best, language=language)
    cut_off = [row for row, (best, *_) in zip(rows, found, strict=True) if best.cut_off]
    warn_about_rows(tokenizer, language, name, rows, cut_off)
    return found


def paradigm(
    model: Model,
    lemmas: str | Iterable[str] = (),
    *,
    cells: Location | None = None,
    pos: str | None = None,
    known: Words | None = None,
    ask: int | None = None,
    out: Location | None = None,
    encoding: str = "utf-8",
    columns: str | None = None,
) -> list[Cell]:
    """Each lemma's inflection table, with the chance that each form is right.

    Args:
        model: A model's folder, a Hub id, or the result of `open_inflector`.
        lemmas: One lemma or several. By default they are those of `known`, and with `ask` also
            those that the model trained on.
        cells: A file of tag bundles, one a line, or a word list. By default the cells are those
            that the model trained on, and those of `known`.
        pos: Keep only the cells with this tag, such as "V".
        known: Forms that you have: a word list, or tuples of `(lemma, form, tags)`. They are
            kept, and improve the guesses for their lemmas' other cells, and for their cells in
            other lemmas.
        ask: Return so many cells to ask a speaker for, the most useful first, in place of whole
            tables. Unless `cells` is given, some may have bundles that the word list lacks.
        out: Also write the tables to this .xlsx or .csv file, as a grid to correct. With `ask`,
            the answers that the file already has stay in it.
        encoding: The encoding of text files, such as "cp1252".
        columns: Which column of `known` is which, such as "lemma,tags,form".

    Returns:
        A tuple of `lemma`, `form`, `tags`, `confidence` and `origin` for each form. The origin is
        "predicted", "training" or "given". A dash in `known` comes back as a given form. A cell
        with a tag that the model never saw has a confidence of 0, unless `known` has forms of it.

    Example:
        ```python
        for cell in hf_xfer.paradigm("spanish", "bailar", pos="V"):
            print(cell.tags, cell.form, f"{cell.confidence:.0%}")
        ```
    """
    if out:
        check_grid_path(Path(out))
    given = [] if known is None else rows_of(known, Reading(encoding, columns))
    answered = typed_rows(Path(out)) if ask and out and Path(out).exists() else []
    given += answered
    asked_for = checked_words([lemmas] if isinstance(lemmas, str) else lemmas, "lemma")
    names = list(dict.fromkeys(asked_for or [row.lemma for row in given]))
    if ask is not None and not 1 <= ask <= limits.QUESTIONS:
        raise UserError(f"--ask goes from 1 to {limits.QUESTIONS:,}.")
    if not names and not ask:
        raise UserError("Give a lemma, or a table with --known.")
    listed = _read_cells(cells, encoding) if cells else None
    from ..inflection.paradigms import fill_tables
    from ..training.callers_process import left_as_found

    inflector = open_inflector(model)
    every = in_table_order(inflector.bundles | bundles_of(given)) if listed is None else listed
    if not (bundles := with_tags(every, pos or "")):
        raise UserError(
            f"No cell has the tag {pos}." if every else "Give the cells with --cells FILE."
        )
    if not inflector.is_calibrated:
        log.warning("This model is not calibrated: its confidences are raw probabilities.")
    with left_as_found():
        if ask:
            table = _questions(inflector, asked_for, bundles, given, ask, listed is None, pos)
        else:
            table = fill_tables(inflector, names, bundles, given)
    if out:
        answers = [
            Cell(row.lemma, row.form or row.gap, every.get(row.tags, row.typed_tags), 1, "given")
            for row in answered
        ]
        write_grid(Path(out), answers + table)
    return table


def _questions(
    inflector: "OpenInflector",
    lemmas: list[str],
    bundles: Bundles,
    given: list[Row],
    count: int,
    may_propose: bool,
    pos: str | None,
) -> list[Cell]:
    from ..inflection.questions import cells_to_ask, next_questions

    rows = [*inflector.lexicon, *given]
    if not (lemmas := list(dict.fromkeys(lemmas or (row.lemma for row in rows)))):
        raise UserError("This model came without its word list. Give lemmas, or --known FILE.")
    cells = cells_to_ask(bundles, rows, count if may_propose else 0)
    wanted = with_tags({cell.tags: cell.typed for cell in cells}, pos or "")
    cells = [cell for cell in cells if cell.tags in wanted]
    if not (questions := next_questions(inflector, lemmas, cells, given, count)):
        log.warning("These lemmas have no open cell to ask for. Give other lemmas, or --cells.")
    return questions


def _read_cells(location: Location, encoding: str) -> Bundles:
    """One bundle a line, or the bundles of a word list."""
    path = Path(location)
    if path.suffix not in {".csv", ".jsonl", ".parquet", ".xlsx"}:
        lines = [line.strip() for _, line in numbered_lines(path, encoding) if line.strip()]
        if not any("\t" in line for line in lines):
            return {parse_bundle(line): clean(line) for line in lines if line.lower() != "tags"}
    return bundles_of(read_rows(path, Reading(encoding), need_forms=False))
