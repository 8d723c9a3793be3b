"""Whole inflection tables: the forms that are known, and a guess for each of the others."""

from collections.abc import Sequence

from .cells import Bundles, Cell, Place
from .completion.contest import complete
from .open_inflector import OpenInflector, warn_about_rows
from .reading.forms import is_absent
from .word_lists import Row

Attested = dict[Place, dict[str, str]]  # each form, and its origin


def attested_forms(lexicon: Sequence[Row], given: Sequence[Row]) -> Attested:
    attested: Attested = {}
    for origin, rows in (("training", lexicon), ("given", given)):
        for row in (row for row in rows if row.form):
            forms = attested.setdefault(row.cell, {})
            if origin not in forms.values():
                forms.clear()  # what the user gives replaces what was trained on
            forms[row.form] = origin
    return attested


def _dashes(given: Sequence[Row]) -> Attested:
    """The cells that the user says have no form, each with its dash as it was typed."""
    filled = {row.cell for row in given if row.form}
    absent = (row for row in given if is_absent(row.gap) and row.cell not in filled)
    return {row.cell: {row.gap: "given"} for row in absent}


def _guesses(
    inflector: OpenInflector, gaps: Sequence[Row], attested: Attested, quietly: bool
) -> dict[Place, tuple[str, float]]:
    """A form and a confidence for each gap. Forms that the model has not learnt are evidence."""
    learnt = {(row.cell, row.form) for row in inflector.lexicon}
    known = [Row(lemma, form, tags) for (lemma, tags), forms in attested.items() for form in forms]
    news = [row for row in known if (row.cell, row.form) not in learnt]
    lemmas, bundles = {row.lemma for row in news}, {row.tags for row in news}
    helped: list[Row] = []
    plain: list[Row] = []
    for row in gaps:
        (helped if row.lemma in lemmas or row.tags in bundles else plain).append(row)
    best = [guess for (guess,) in inflector.predict(plain)]
    found = [*zip((each.form for each in best), inflector.confidences(plain, best), strict=True)]
    found += complete(inflector, helped, known) if helped else []
    if not quietly:
        cut_off = [row for row, guess in zip(plain, best, strict=True) if guess.cut_off]
        warn_about_rows(inflector.tokenizer, inflector.language, "The table", gaps, cut_off)
    return dict(zip((row.cell for row in plain + helped), found, strict=True))


def fill_cells(
    inflector: OpenInflector, rows: Sequence[Row], given: Sequence[Row], *, quietly: bool = False
) -> list[Cell]:
    """What is known of each row's cell, or else a guess."""
    attested = attested_forms(inflector.lexicon, given)
    answers = attested | _dashes(given)
    gaps = [row for row in rows if row.cell not in answers]
    guesses = _guesses(inflector, gaps, attested, quietly)
    table = []
    for row in rows:
        if forms := answers.get(row.cell):
            table += [Cell(row.lemma, form, row.typed_tags, 1.0, forms[form]) for form in forms]
        else:
            form, confidence = guesses[row.cell]
            table.append(Cell(row.lemma, form, row.typed_tags, confidence, "predicted"))
    return table


def fill_tables(
    inflector: OpenInflector, lemmas: Sequence[str], bundles: Bundles, given: Sequence[Row]
) -> list[Cell]:
    rows = [
        Row(lemma, "", tags, typed_tags=text) for lemma in lemmas for tags, text in bundles.items()
    ]
    return fill_cells(inflector, rows, given)
