"""Do 50 answers to `paradigm --ask` teach more than 50 answers to random questions?

A model of 50 rows asks about the lemmas of those rows. The 2017 task's data stand in for the
speaker, so cells of which they have no record are not asked. Each longer list is trained on, and
tested on other lemmas. There are two cases:

- Only the list is known. Random questions can be about its own cells alone. `--ask` also proposes
  others, and wastes a question on each that the language lacks.
- The language's cells are known, as with `--cells`, and both sides choose among them.
"""

import random
from pathlib import Path
from statistics import fmean, stdev

from tabulate import tabulate
from word_list_samples import Sample, command_line, remembered, tables, trained

import hf_xfer
from hf_xfer.inflection.cells import Bundles, bundles_of
from hf_xfer.inflection.questions import cells_to_ask, next_questions
from hf_xfer.inflection.tags import parse_bundle
from hf_xfer.studies.runs import slug

_LANGUAGES = {
    "dev": ("arabic", "catalan", "czech", "turkish", "ukrainian", "urdu"),
    "test": ("albanian", "hindi", "northern-sami", "quechua", "spanish"),
}
_SEEDS = {"dev": ("dev1",), "test": ("test1", "test2")}
_COMPARISONS = (("Asked", "Random"), ("Asked, cells known", "Random, cells known"))
_ROWS, _TEST_ROWS = 50, 1000
_SETTINGS = {"members": 2}  # a third of the time


def measure(language: str, seed: str, out: Path) -> dict[str, float]:
    every, rng = tables(language, seed, fewest_forms=8), random.Random(seed)
    first = [table[0] for table in every[:_ROWS]]
    speaker = {row.cell: row for table in every[:_ROWS] for row in table[1:]}
    test = rng.sample([row for table in every[_ROWS:] for row in table], _TEST_ROWS)

    def model(name: str, answers: list) -> Path:
        sample = Sample(language, f"{language}-{name}-{seed}", first + answers, test)
        return trained(sample, out, **_SETTINGS)

    def accuracy(folder: Path) -> float:
        guesses = hf_xfer.inflect(folder, [(row.lemma, row.typed_tags) for row in test])
        return 100 * fmean(g.form == row.form for g, row in zip(guesses, test, strict=True))

    inflector = hf_xfer.open_inflector(before := model("before", []))
    lemmas, real = [row.lemma for row in first], bundles_of([row for t in every for row in t])
    unrecorded = {(lemma, tags) for lemma in lemmas for tags in real} - speaker.keys()

    def asked(bundles: Bundles, proposals: int) -> list:
        cells = cells_to_ask(bundles, inflector.lexicon, proposals)
        questions = next_questions(inflector, lemmas, cells, [], _ROWS, skipped=unrecorded)
        places = [(question.lemma, parse_bundle(question.tags)) for question in questions]
        return [speaker[place] for place in places if place in speaker]

    def drawn(bundles: Bundles) -> list:
        return rng.sample([row for row in speaker.values() if row.tags in bundles], _ROWS)

    answers = {
        "Random": drawn(inflector.bundles),
        "Asked": asked(inflector.bundles, _ROWS),
        "Random, cells known": drawn(real),
        "Asked, cells known": asked(real, 0),
    }
    return {
        "Before": accuracy(before),
        **{name: accuracy(model(slug(name), rows)) for name, rows in answers.items()},
        "Wasted": _ROWS - len(answers["Asked"]),
    }


def main() -> None:
    options = command_line(__doc__)
    out, languages, results = options.out, _LANGUAGES[options.split], {}
    for seed in _SEEDS[options.split]:
        for language in languages:
            path = out / "questions" / f"{language}-{seed}.json"
            results[language, seed] = remembered(path, measure, language, seed, out)
    table = []
    for name in (*languages, "mean"):
        own = [each for (language, _), each in results.items() if name in {language, "mean"}]
        table.append({"Language": name} | {key: fmean(each[key] for each in own) for key in own[0]})
    print(tabulate(table, "keys", "pipe", floatfmt=".1f"))
    for ours, theirs in _COMPARISONS:
        gains = [each[ours] - each[theirs] for each in results.values()]
        error, wins = stdev(gains) / len(gains) ** 0.5, sum(gain > 0 for gain in gains)
        print(
            f"{ours}: {fmean(gains):+.1f}, standard error {error:.1f}, won {wins} of {len(gains)}."
        )


if __name__ == "__main__":
    main()
