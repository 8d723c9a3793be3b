"""The fields that a language-model run adds to its record."""

from pydantic import Field

from ..studies.records import Record, Saved


class Agreement(Saved):
    accuracy: float | None  # None if no item is covered
    n: int
    coverage: float


class BenchmarkScores(Agreement):
    outcomes: str  # one character an item: 1 right, 0 wrong, - not covered
    by_kind: dict[str, Agreement] = Field(default_factory=dict)
    by_construction: dict[str, Agreement] = Field(default_factory=dict)
    by_attractors: dict[str, Agreement] = Field(default_factory=dict)


class ProbeScores(Saved):
    accuracy: float
    n: int
    majority_baseline: float
    untrained_baseline: float


class LanguageModelResults(Saved):
    dev_perplexity: float | None  # None for a run that failed
    test_perplexity: float | None
    dev_perplexity_without_unk: float | None = None
    test_perplexity_without_unk: float | None = None
    dev_coverage: float | None = None
    test_coverage: float | None = None
    # Of a model that has words of another language too.
    dev_perplexity_renormalised: float | None = None
    test_perplexity_renormalised: float | None = None
    dev_leak: float | None = None
    test_leak: float | None = None
    benchmarks: dict[str, BenchmarkScores]
    probe: ProbeScores | None = None
    languages: list[str] = Field(default_factory=list)
    example: list[str] = Field(default_factory=list)


class LanguageModelRecord(Record, LanguageModelResults):
    pass
