"""What `evaluate` finds: the scores, and a line for each item."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from ..errors import UserError
from ..io.files import write_text
from ..io.tsv import tsv_text
from ..lm.minimal_pairs import Pair, read_benchmark
from ..lm.scores import agreement_report, agreement_scores, judge_pairs

_PAIR_COLUMNS = ["prefix", "good", "bad", "kind", "construction", "attractors"]


class Evaluation(NamedTuple):
    scores: dict[str, Any]
    columns: Sequence[str] = ()
    items: Iterable[Iterable[object]] = ()

    def write_items(self, path: Path) -> None:
        write_text(path, tsv_text(self.columns, self.items))


def benchmark_evaluation(
    files: Mapping[str, list[Pair]],
    good: Sequence[float | None],
    bad: Sequence[float | None],
    measure: str,
) -> Evaluation:
    """`good` and `bad` have the `measure` of each pair's members, file after file."""
    names = [name for name, pairs in files.items() for _ in pairs]
    pairs, outcomes = [pair for own in files.values() for pair in own], judge_pairs(good, bad)
    scores = agreement_report(pairs, outcomes)
    if "" not in files:
        rest = iter(outcomes)
        by_file = {name: agreement_scores([next(rest) for _ in own]) for name, own in files.items()}
        if list(scores.get("by_construction", ())) == sorted(Path(name).stem for name in files):
            del scores["by_construction"]  # it would repeat `by_file`
        accuracies = (each["accuracy"] for each in by_file.values())
        scores["mean_of_files"] = fmean(each for each in accuracies if each is not None)
        scores["by_file"] = by_file
    columns = ["file", *_PAIR_COLUMNS, f"good_{measure}", f"bad_{measure}", "correct"]
    items = (
        (name, *(getattr(pair, column) for column in _PAIR_COLUMNS), *results)
        for name, pair, *results in zip(names, pairs, good, bad, outcomes, strict=True)
    )
    return Evaluation(scores, columns, items)


def unigram_evaluation(name: str, encoding: str, columns: str | None) -> Evaluation:
    files = read_benchmark(name, encoding, columns)
    pairs = [pair for own in files.values() for pair in own]
    good, bad = [pair.good_frequency for pair in pairs], [pair.bad_frequency for pair in pairs]
    if all(outcome is None for outcome in judge_pairs(good, bad)):
        raise UserError(f"{name} has no `freq` column. A study counts the words of its own text.")
    return benchmark_evaluation(files, good, bad, "frequency")
