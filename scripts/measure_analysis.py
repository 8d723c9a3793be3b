"""How often the first answer of `analyze` is right, for docs/paradigms.md.

OUT is the folder of the finished study results/conll2017.yaml, whose models of 1,000 rows are used.
The list of lemmas is that of all the language's 12,000 rows. Choose changes with `--split dev`.
"""

import time
from pathlib import Path
from statistics import fmean

from tabulate import tabulate
from word_list_samples import LANGUAGES, command_line, remembered, scattered, task_rows

import hf_xfer


def measure(language: str, split: str, out: Path) -> dict[str, float]:
    sample = scattered(language, "medium", split)
    inflector = hf_xfer.open_inflector(out / "runs" / f"{language}-none-1000-none-seed1")
    forms = [row.form for row in sample.test]
    started = time.process_time()
    free = hf_xfer.analyze(inflector, forms)
    rate = len(forms) / (time.process_time() - started)
    listed = hf_xfer.analyze(inflector, forms, lemmas=[row.lemma for row in task_rows(language)])

    def first_lemma(analyses: list) -> float:
        first = {each.form: each.lemma for each in reversed(analyses)}
        return 100 * fmean(first[row.form] == row.lemma for row in sample.test)

    found = {(each.lemma, each.form, frozenset(each.tags.split(";"))) for each in free}
    return {
        "First lemma": first_lemma(free),
        "Lemma and tags among five": 100
        * fmean(
            (r.lemma, r.form, frozenset(r.typed_tags.split(";"))) in found for r in sample.test
        ),
        "First lemma, with --lemmas": first_lemma(listed),
        "Forms a second": rate,
    }


def main() -> None:
    options, results = command_line(__doc__), {}
    for language in LANGUAGES:
        path = options.out / "analysis" / f"{language}-{options.split}.json"
        results[language] = remembered(path, measure, language, options.split, options.out)
    results["mean"] = {
        key: fmean(each[key] for each in results.values()) for key in results["urdu"]
    }
    table = [{"Language": name} | result for name, result in results.items()]
    print(tabulate(table, "keys", "pipe", floatfmt=".1f"))


if __name__ == "__main__":
    main()
