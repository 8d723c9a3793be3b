"""What a report needs to know of one target's text and benchmarks, without the data."""

from collections.abc import Mapping, Sequence

from ..studies.records import Saved, outcome_string
from ..studies.runs import Run
from .corpus import Corpus
from .minimal_pairs import Pair
from .records import BenchmarkScores
from .scores import agreement_report, unigram_outcomes

_ITEM_FIELDS = ("kind", "construction", "attractors", "cluster")


class Baseline(Saved):
    """The unigram baseline's scores with one size of text."""

    target_size: int
    benchmarks: dict[str, BenchmarkScores]


class Coded(Saved):
    """One field of all the items of a benchmark."""

    names: list[str]  # each distinct value once; clusters have numbers alone
    codes: str  # each item's place in `names`, with spaces between


class LanguageModelSummary(Saved):
    baselines: list[Baseline]
    items: dict[str, dict[str, Coded]]  # by benchmark and field


def benchmark_scores(pairs: Sequence[Pair], outcomes: list[bool | None]) -> BenchmarkScores:
    return BenchmarkScores(**agreement_report(pairs, outcomes), outcomes=outcome_string(outcomes))


def summarise(
    corpus: Corpus, benchmarks: Mapping[str, list[Pair]], runs: Sequence[Run]
) -> LanguageModelSummary:
    baselines = []
    for size in sorted({run.target_size for run in runs}):
        counts = zip(corpus.words, corpus.counts(size).tolist(), strict=True)
        seen = {word: count for word, count in counts if count}
        scores = {n: benchmark_scores(p, unigram_outcomes(p, seen)) for n, p in benchmarks.items()}
        baselines.append(Baseline(target_size=size, benchmarks=scores))
    items = {
        name: {field: _coded(pairs, field) for field in _ITEM_FIELDS}
        for name, pairs in benchmarks.items()
    }
    return LanguageModelSummary(baselines=baselines, items=items)


def _coded(pairs: Sequence[Pair], field: str) -> Coded:
    values = [getattr(pair, field) for pair in pairs]
    places = {value: place for place, value in enumerate(dict.fromkeys(values))}
    # A cluster may be named after its sentence, and a report needs only its number.
    names = [] if field == "cluster" else list(places)
    return Coded(names=names, codes=" ".join(str(places[value]) for value in values))
