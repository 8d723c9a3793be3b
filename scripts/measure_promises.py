"""Does `train inflection` keep its promises? Prints two tables for docs/inflectors.md.

Each model has the default settings and no dev rows. Its promised accuracy and its confidences are
compared with what it gets on rows that it has never seen. Changes are chosen with `--split dev`.
"""

from collections import defaultdict
from pathlib import Path
from statistics import fmean

from tabulate import tabulate
from word_list_samples import Sample, command_line, remembered, scattered, trained, whole_tables

import hf_xfer
from hf_xfer.inflection.scores import accepted_forms
from hf_xfer.io.files import read_versioned

WITH_TABLES = ("basque", "hindi", "quechua", "spanish")
SCATTERED = {
    "low": ("albanian", "german", "slovak", "spanish", "turkish"),
    "medium": ("northern-sami", "spanish"),
}
_SEEDS = {"dev": ("dev1", "dev2"), "test": ("test1", "test2", "test3")}
_SURE, _FEWEST_ROWS = 0.9, 30


def measure(sample: Sample, out: Path) -> dict[str, dict[str, float]]:
    """For new lemmas, and for new cells of known ones."""
    folder = trained(sample, out)
    record, inflector = read_versioned(folder / "record.json"), hf_xfer.open_inflector(folder)
    guesses = [best for (best,) in inflector.predict(sample.test)]
    right = [g.form in forms for g, forms in zip(guesses, accepted_forms(sample.test), strict=True)]
    outcomes = list(
        zip(sample.test, right, inflector.confidences(sample.test, guesses), strict=True)
    )
    results = {}
    for kind, field in (("new", "held_out"), ("known", "known_lemma")):
        own = [
            each for row, *each in outcomes if (row.lemma in inflector.lemmas) == (kind == "known")
        ]
        if len(own) >= _FEWEST_ROWS and record[f"{field}_range"]:
            accuracy, (low, high) = fmean(ok for ok, _ in own), record[f"{field}_range"]
            results[kind] = {
                "promised": record[f"{field}_accuracy"],
                "accuracy": accuracy,
                "in_range": low <= accuracy <= high,
                "rows": len(own),
                "sure": sum(confidence > _SURE for _, confidence in own),
                "sure_and_right": sum(ok for ok, confidence in own if confidence > _SURE),
            }
    return results


def summary(name: str, results: list[dict[str, float]]) -> dict[str, object]:
    def total(key: str) -> float:
        return sum(each[key] for each in results)

    return {
        "Training rows, and test": name,
        "Models": len(results),
        "Promised": 100 * total("promised") / len(results),
        "Got": 100 * total("accuracy") / len(results),
        "Mean gap": 100 * fmean(abs(each["promised"] - each["accuracy"]) for each in results),
        "In range": total("in_range"),
        "Cells above 0.9": 100 * total("sure") / total("rows"),
        "Of those, right": 100 * total("sure_and_right") / total("sure") if total("sure") else None,
    }


def main() -> None:
    options = command_line(__doc__)
    samples = {
        "six tables": [
            whole_tables(x, seed) for seed in _SEEDS[options.split] for x in WITH_TABLES
        ],
        "scattered": [
            scattered(x, size, options.split) for size in SCATTERED for x in SCATTERED[size]
        ],
    }
    each, together = [], defaultdict(list)
    for family, members in samples.items():
        for sample in members:
            path = options.out / "promises" / f"{sample.name}-{options.split}.json"
            for kind, result in remembered(path, measure, sample, options.out).items():
                each.append(summary(f"{sample.name}, {kind} lemmas", [result]))
                together[f"{family}, {kind} lemmas"].append(result)
    for table in (each, [summary(*pair) for pair in together.items()]):
        print(tabulate(table, "keys", "pipe", floatfmt=".1f"), end="\n\n")


if __name__ == "__main__":
    main()
