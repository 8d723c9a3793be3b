"""How much do a fifth of a lemma's forms improve `paradigm`'s guesses for the rest of its table?

Each table is completed on its own, and again with a fifth of all the others known too. The lemmas
are new to the model. The weights of completion were fitted on the dev languages, so the figures in
docs/paradigms.md are for languages that they have never seen.
"""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

from tabulate import tabulate
from word_list_samples import (
    Sample,
    command_line,
    remembered,
    scattered,
    tables,
    trained,
    whole_tables,
)

import hf_xfer
from hf_xfer.inflection.open_inflector import OpenInflector
from hf_xfer.inflection.paradigms import fill_cells
from hf_xfer.inflection.row import Row

_FEWEST_FORMS, _HIDDEN_CELLS, _MOST_TABLES, _SURE = 10, 1000, 100, 0.9
_CORRECTED_TABLES, _CORRECTIONS = 10, 12


def samples(split: str) -> list[Sample]:
    if split == "dev":
        low = ("arabic", "catalan", "czech", "irish", "turkish", "ukrainian")
        return [
            *(scattered(language, "low", split) for language in low),
            *(scattered(language, "medium", split) for language in ("irish", "ukrainian")),
            whole_tables("urdu", "dev1"),
            whole_tables("ukrainian", "dev1", fewest_forms=12),
        ]
    varied = ("albanian", "northern-sami", "slovak", "spanish")
    return [
        *(scattered(language, size, split) for language in varied for size in ("low", "medium")),
        *(whole_tables(each, "test1") for each in ("basque", "hindi", "quechua", "spanish")),
    ]


def partial_tables(sample: Sample, shares: Sequence[float]) -> Iterator[tuple[list, list]]:
    """The given and the hidden rows of lemmas that the sample does not train on."""
    trained_on, hidden = {row.lemma for row in sample.train}, 0
    new = [t for t in tables(sample.language, "", _FEWEST_FORMS) if t[0].lemma not in trained_on]
    for table in new[:_MOST_TABLES]:
        given = max(1, round(random.Random(table[0].lemma).choice(shares) * len(table)))
        yield table[:given], table[given:]
        if (hidden := hidden + len(table) - given) > _HIDDEN_CELLS:
            return


def joined(tables: Sequence[tuple[list, list]]) -> tuple[list[Row], list[Row]]:
    """The given rows of all `tables`, and their hidden rows."""
    return [r for given, _ in tables for r in given], [r for _, hidden in tables for r in hidden]


def corrections(inflector: OpenInflector, tables: Sequence[tuple[list, list]]) -> Iterator[tuple]:
    """A few forms that the model gets wrong in one table, and the same cells of other lemmas.

    People type the forms that are wrong, and those are more often irregular than others.
    """
    others = joined(tables)[1]
    for given, hidden in tables[:_CORRECTED_TABLES]:
        rows = given + hidden
        guesses = inflector.predict(rows)
        wrong = [row for row, (best,) in zip(rows, guesses, strict=True) if best.form != row.form]
        cells = {row.tags for row in wrong[:_CORRECTIONS]}
        alike = [row for row in others if row.tags in cells and row.lemma != rows[0].lemma]
        yield wrong[:_CORRECTIONS], alike[:: 1 + len(alike) // _MOST_TABLES]


def measure(sample: Sample, out: Path) -> dict[str, object]:
    inflector, cells = hf_xfer.open_inflector(trained(sample, out)), out / "cells.txt"
    tables = list(partial_tables(sample, shares=[0.2]))
    alone, helped, together, all_given = [], [], [], joined(tables)[0]
    irregular = []  # each cell's gain, in lemmas of which the model gets a given form wrong

    def guesses(hidden: list[Row], known: list[Row]) -> list:
        cells.write_text("".join(f"{row.typed_tags}\n" for row in hidden), "utf-8")
        triples = [(row.lemma, row.form, row.typed_tags) for row in known]
        table = hf_xfer.paradigm(inflector, hidden[0].lemma, cells=cells, known=triples)
        forms = {row.typed_tags: row.form for row in hidden}
        return [(cell.form == forms[cell.tags], cell.confidence) for cell in table]

    for given, hidden in tables:
        alone += (plain := [is_right for is_right, _ in guesses(hidden, [])])
        helped += (completed := guesses(hidden, given))
        together += guesses(hidden, all_given)
        if not all(is_right for is_right, _ in guesses(given, [])):
            irregular += [
                after - before for before, (after, _) in zip(plain, completed, strict=True)
            ]
    changes = []  # 1 for a guess that another lemma's correction mends, and -1 for one it spoils
    for given, hidden in corrections(inflector, tables):
        old, new = (fill_cells(inflector, hidden, known, quietly=True) for known in ([], given))
        for row, plain, completed in zip(hidden, old, new, strict=True):
            changes.append((completed.form == row.form) - (plain.form == row.form))
    before, after = 100 * fmean(alone), 100 * fmean(is_right for is_right, _ in helped)
    sure = [is_right for is_right, confidence in helped + together if confidence > _SURE]
    return {
        "Model": sample.name,
        "Lemmas": len(tables),
        "Alone": before,
        "Gain from its own fifth": after - before,
        "Cells of surprising lemmas": 100 * len(irregular) / len(helped),
        "Gain there": 100 * fmean(irregular) if irregular else None,
        "Gain from a fifth of all": 100 * fmean(is_right for is_right, _ in together) - before,
        "Mended by corrections": 100 * changes.count(1) / len(changes),
        "Spoilt by them": 100 * changes.count(-1) / len(changes),
        "Cells above 0.9": 100 * len(sure) / len(helped + together),
        "Of those, right": 100 * fmean(sure) if sure else None,
    }


def main() -> None:
    options = command_line(__doc__)
    table = [
        remembered(options.out / "completion" / f"{sample.name}.json", measure, sample, options.out)
        for sample in samples(options.split)
    ]
    print(tabulate(table, "keys", "pipe", floatfmt=".1f"))


if __name__ == "__main__":
    main()
