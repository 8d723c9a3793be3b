"""Print the recipe `best` beside the best published figures, from results/benchmarks.

With a file name, also draw each language of CoNLL 2017 there.
"""

import csv
import json
import sys
from pathlib import Path
from statistics import fmean

from matplotlib.figure import Figure
from tabulate import tabulate

from hf_xfer.reporting.plots.base import BLUE, GREY, ORANGE, styled

FOLDER = Path(__file__).parents[1] / "results" / "benchmarks"
Accuracies = dict[str, float]  # by language
# Each line of the table: its title, our study folders, the published benchmark, and the examples.
_LINES = [
    ("CoNLL 2017", "conll2017", "conll2017", 100),
    ("The same with `--words`", "conll2017-words", "conll2017", 100),
    ("CoNLL 2017", "conll2017", "conll2017", 1000),
    ("CoNLL 2017", "conll2017-large", "conll2017", 10_000),
    ("SIGMORPHON 2019", "sigmorphon-2019/*", "sigmorphon2019", 100),
    ("Spanish from four Romance languages", "spanish-best", "romance", 50),
    ("Spanish from four Romance languages", "spanish-best", "romance", 200),
]


def ours(studies: str, examples: int) -> Accuracies:
    paths = FOLDER.glob(f"{studies}/results.jsonl")
    runs = (json.loads(line) for path in paths for line in path.read_bytes().splitlines())
    return {r["target"]: 100 * r["test_accuracy"] for r in runs if r["target_size"] == examples}


def published(benchmark: str, examples: int) -> Accuracies:
    rows = csv.DictReader((FOLDER / "published.tsv").read_text().splitlines(), delimiter="\t")
    wanted = (r for r in rows if (r["benchmark"], int(r["examples"])) == (benchmark, examples))
    return {row["language"]: float(row["accuracy"]) for row in wanted}


def table() -> str:
    lines = []
    for title, studies, benchmark, examples in _LINES:
        if own := ours(studies, examples):
            theirs = published(benchmark, examples)
            lines.append(
                {
                    "Benchmark": title,
                    "Examples": f"{examples:,}",
                    "Languages": len(own),
                    "`best`": fmean(own.values()),
                    "Best published": fmean(map(theirs.__getitem__, own)),
                    "Ahead in": sum(round(own[each], 1) > theirs[each] for each in own),
                }
            )
    return tabulate(lines, "keys", "pipe", floatfmt=".1f")


def draw(path: str) -> None:
    languages = sorted(ours("conll2017", 100).items(), key=lambda pair: pair[1])
    places = {language: place for place, (language, _) in enumerate(languages)}
    with styled(""):
        figure = Figure(figsize=(8, 5.6), layout="constrained")
        sizes = [examples for examples in (100, 1000) if ours("conll2017", examples)]
        (panels,) = figure.subplots(1, len(sizes), sharey=True, squeeze=False)
        for axes, examples in zip(panels, sizes, strict=True):
            own, theirs = ours("conll2017", examples), published("conll2017", examples)
            for language, accuracy in own.items():
                axes.hlines(places[language], accuracy, theirs[language], "#c5ccd2", zorder=1)
            for label, accuracies, marker, colour in (
                ("best published", theirs, "|", GREY),
                ("best", own, "o", BLUE),
                ("best with --words", ours("conll2017-words", examples), "D", ORANGE),
            ):
                rows = list(map(places.__getitem__, accuracies))
                axes.scatter(accuracies.values(), rows, 24, colour, marker=marker, label=label)
            axes.set(title=f"{examples:,} examples", xlabel="Test accuracy (%)")
            axes.grid(axis="x")
        panels[0].set_yticks(
            range(len(places)), [each.replace("-", " ").title() for each in places]
        )
        panels[0].legend(loc="lower right")
        figure.savefig(path, dpi=110)


if __name__ == "__main__":
    print(table())
    if sys.argv[1:]:
        draw(sys.argv[1])
