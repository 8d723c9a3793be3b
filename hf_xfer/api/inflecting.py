"""Using a trained inflector."""

import logging
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from .. import limits
from ..errors import UserError
from ..inflection.tags import parse_bundle, tag_order
from ..inflection.word_lists import Reading, Row, parse_rows, read_rows
from ..io.sources import Location
from ..io.tables import Line, clean
from ..io.text_files import numbered_lines

if TYPE_CHECKING:
    from ..inflection.prediction import Candidate
    from .loading import Loaded

log = logging.getLogger(__name__)

Words = Location | Iterable[Sequence[str]]
_ROWS_NAMED = 20


class Inflection(NamedTuple):
    lemma: str
    form: str
    tags: str
    probability: float


class Cell(NamedTuple):
    lemma: str
    form: str
    tags: str
    confidence: float
    origin: str  # "predicted", "training" or "given"


def inflect(
    model: Location,
    words: Words,
    *,
    beams: int | None = None,
    n_best: int = 1,
    language: str | None = None,
    encoding: str = "utf-8",
    columns: str | None = None,
) -> list[Inflection]:
    """`n_best` forms for each row of a file or each `(lemma, tags)`, in order, best first."""
    if not (1 <= n_best <= limits.BEAMS and (beams is None or 1 <= beams <= limits.BEAMS)):
        raise UserError(f"--beams and --n-best go from 1 to {limits.BEAMS}.")
    if isinstance(words, str | os.PathLike):
        name, rows = (
            os.fspath(words),
            read_rows(words, Reading(encoding, columns), need_forms=False),
        )
    else:
        name, rows = "The words", _rows_of(words)
    from .loading import load_inflector

    found = predict_and_warn(
        load_inflector(model, language), rows, name, beams and max(beams, n_best), n_best
    )
    return [
        Inflection(row.lemma, form, row.typed_tags, probability)
        for row, candidates in zip(rows, found, strict=True)
        for form, probability, _ in candidates
    ]


def _rows_of(pairs: Iterable[Sequence[str]]) -> list[Row]:
    lines = [Line(number, list(pair)) for number, pair in enumerate(pairs, 1)]
    header = Line(0, ["lemma", "tags"])
    return parse_rows("The words", [header, *lines], None, need_forms=False) if lines else []


def predict_and_warn(
    loaded: "Loaded", rows: Sequence[Row], name: str, beams: int | None, n_best: int
) -> "list[list[Candidate]]":
    """Predict, and tell the user which rows the model could not read or finish."""
    from ..inflection.prediction import predict, with_unseen_symbols

    model, tokenizer, language = loaded
    found = predict(model, tokenizer, rows, beams=beams, n_best=n_best, language=language)
    unseen = with_unseen_symbols(tokenizer, rows, language)
    for row, symbols in unseen[:_ROWS_NAMED]:
        place = f"{name}, line {row.line}" if row.line else name
        listed = " ".join(map(repr, dict.fromkeys(symbols)))
        log.warning(
            "%s: '%s' has letters or tags unseen in training: %s.", place, row.lemma, listed
        )
    if rest := unseen[_ROWS_NAMED:]:
        log.warning(
            "%d more rows have unseen symbols: %s", len(rest), _lines(row for row, _ in rest)
        )
    if cut := [row for row, (best, *_) in zip(rows, found, strict=True) if best.cut_off]:
        log.warning("%d forms were cut off at the length limit: %s", len(cut), _lines(cut))
    return found


def _lines(rows: Iterable[Row]) -> str:
    numbers = [str(row.line or row.lemma) for row in rows]
    return f"lines {', '.join(numbers[:200])}{' and others' if numbers[200:] else ''}."


def paradigm(
    model: Location,
    lemmas: str | Iterable[str] = (),
    *,
    cells: Location | None = None,
    pos: str | None = None,
    known: Location | None = None,
    ask: int | None = None,
    encoding: str = "utf-8",
) -> list[Cell]:
    """Each lemma's inflection table, with the chance that each form is right.

    `known` is a partly filled table, whose forms are kept. With `ask`, only that many predicted
    cells are returned, the least certain first.
    """
    given = read_rows(known, Reading(encoding), need_forms=False) if known else []
    names = [clean(lemma) for lemma in ([lemmas] if isinstance(lemmas, str) else lemmas)]
    names = list(dict.fromkeys(names or [row.lemma for row in given]))
    if not names or not all(0 < len(name) <= limits.WORD_LETTERS for name in names):
        raise UserError(
            f"Give a lemma of 1 to {limits.WORD_LETTERS} letters, or a table with --known."
        )
    from ..inflection.calibration import calibrated
    from .loading import load_inflector, load_lexicon

    loaded, lexicon = load_inflector(model, None), load_lexicon(model)
    in_order = sorted(lexicon + given, key=lambda row: [tag_order(tag) for tag in row.tags])
    bundles = _read_cells(cells, encoding) if cells else {r.tags: r.typed_tags for r in in_order}
    wanted = set(parse_bundle(pos or ""))
    rows = [
        Row(name, "", tags, typed_tags=typed)
        for name in names
        for tags, typed in bundles.items()
        if wanted <= {*tags, *(tag.partition(".")[0] for tag in tags)}  # V.PTCP is a V
    ]
    if not rows:
        raise UserError(
            f"No cell has the tag {pos}." if bundles else "Give the cells with --cells FILE."
        )
    attested: dict[tuple[str, tuple[str, ...]], dict[str, str]] = {}
    for origin, listed in (("training", lexicon), ("given", given)):
        for row in (row for row in listed if row.form):
            forms = attested.setdefault(row.cell, {})
            if origin not in forms.values():
                forms.clear()  # what the user gives now replaces what was trained on
            forms[row.form] = origin
    calibration, table = loaded.model.config.calibration, []
    if calibration is None:
        log.warning("This model is not calibrated: its confidences are raw probabilities.")
    for row, (best,) in zip(
        rows, predict_and_warn(loaded, rows, "The table", None, 1), strict=True
    ):
        chance = (
            float(calibrated(best.probability, calibration)) if calibration else best.probability
        )
        forms = attested.get(row.cell) or {best.form: "predicted"}
        table += [
            Cell(row.lemma, form, row.typed_tags, chance if origin == "predicted" else 1.0, origin)
            for form, origin in forms.items()
        ]
    if ask is None:
        return table
    return sorted((c for c in table if c.origin == "predicted"), key=lambda c: c.confidence)[:ask]


def _read_cells(location: Location, encoding: str) -> dict[tuple[str, ...], str]:
    """One bundle a line, or the bundles of a word list."""
    path = Path(location)
    if path.suffix not in {".csv", ".jsonl", ".parquet", ".xlsx"}:
        lines = [line.strip() for _, line in numbered_lines(path, encoding) if line.strip()]
        if not any("\t" in line for line in lines):
            return {parse_bundle(line): clean(line) for line in lines if line.lower() != "tags"}
    return {
        row.tags: row.typed_tags for row in read_rows(path, Reading(encoding), need_forms=False)
    }
