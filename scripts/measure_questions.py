"""Do 50 answers to `paradigm --ask` teach more than 50 answers to random questions?

A model of 50 rows asks about the lemmas of those rows. The 2017 task's data stand in for the
speaker, so cells of which they have no record are not asked. A proposed cell that the language
lacks is asked all the same, and wastes its question. The random questions are about the same
lemmas, and are all real. Both longer lists are trained on, and tested on other lemmas.
"""

import random
from pathlib import Path
from statistics import fmean, stdev

from tabulate import tabulate
from word_list_samples import Sample, command_line, remembered, tables, trained

import hf_xfer
from hf_xfer.inflection.questions import cells_to_ask, next_questions
from hf_xfer.inflection.tags import parse_bundle

_LANGUAGES = {
    "dev": ("catalan", "urdu", "ukrainian"),
    "test": ("albanian", "hindi", "northern-sami", "quechua", "spanish"),
}
_SEEDS = {"dev": ("dev1",), "test": ("test1", "test2")}
_ROWS, _TEST_ROWS = 50, 1000
_SETTINGS = {"epochs": 5}  # a quarter of the time, and enough for so short a list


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
    lemmas, real = [row.lemma for row in first], {row.tags for table in every for row in table}
    unrecorded = {(lemma, tags) for lemma in lemmas for tags in real} - speaker.keys()
    cells = cells_to_ask(inflector.bundles, inflector.lexicon, _ROWS)
    questions = next_questions(inflector, lemmas, cells, [], _ROWS, skipped=unrecorded)
    places = [(question.lemma, parse_bundle(question.tags)) for question in questions]
    answers = [speaker[place] for place in places if place in speaker]
    return {
        "Before": accuracy(before),
        "Random": accuracy(model("random", rng.sample(list(speaker.values()), _ROWS))),
        "Asked": accuracy(model("asked", answers)),
        "Wasted": len(questions) - len(answers),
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
    gains = [each["Asked"] - each["Random"] for each in results.values()]
    error = stdev(gains) / len(gains) ** 0.5
    print(f"\nGain {fmean(gains):.1f}, with a standard error of {error:.1f}.")
    print(f"Asking won {sum(gain > 0 for gain in gains)} of {len(gains)} times.")


if __name__ == "__main__":
    main()
