"""Whole inflection tables: the forms that are known, and a guess for each of the others."""

from collections.abc import Sequence

from .cells import Bundles, Cell, Place
from .open_inflector import OpenInflector, warn_about_rows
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


def fill_tables(
    inflector: OpenInflector, lemmas: Sequence[str], bundles: Bundles, given: Sequence[Row]
) -> list[Cell]:
    attested = attested_forms(inflector.lexicon, given)
    rows = [
        Row(lemma, "", tags, typed_tags=text) for lemma in lemmas for tags, text in bundles.items()
    ]
    gaps = [row for row in rows if row.cell not in attested]
    best = [guess for (guess,) in inflector.predict(gaps)]
    warn_about_rows(inflector.tokenizer, inflector.language, "The table", gaps, best)
    guesses = iter(zip(best, inflector.confidences(gaps, best), strict=True))
    table = []
    for row in rows:
        if forms := attested.get(row.cell):
            table += [Cell(row.lemma, form, row.typed_tags, 1.0, forms[form]) for form in forms]
        else:
            guess, confidence = next(guesses)
            table.append(Cell(row.lemma, guess.form, row.typed_tags, confidence, "predicted"))
    return table
