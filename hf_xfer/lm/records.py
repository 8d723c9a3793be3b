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


class PerplexityBlocks(Saved):
    """Sums over blocks of consecutive test sentences. All runs of a target have the same blocks.

    A perplexity is `exp(sum(loss) / sum(words))`. Losses are in nats.
    """

    words: list[int]  # the end of each sentence counts as one
    loss: list[float]
    known_words: list[int]  # these two leave out the words that were scored as `<unk>`
    known_loss: list[float]
    renormalised_loss: list[float] | None = None  # over `words`; only of a bilingual vocabulary


class ProbeBlocks(Saved):
    """Counts of words in blocks of consecutive sentences, the same blocks in all runs."""

    total: list[int]
    right: list[int]
    majority_right: list[int]
    untrained_right: list[int]


class ProbeScores(Saved):
    accuracy: float
    n: int
    majority_baseline: float
    untrained_baseline: float
    blocks: ProbeBlocks | None = None  # not in format 1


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
    test_blocks: PerplexityBlocks | None = None  # not in format 1
    # A sub-word model pays for spelling a rare word, and a word model only for `<unk>`, so their
    # perplexities cannot be compared unless the word model's coverage is 1.
    has_subwords: bool = False
    benchmarks: dict[str, BenchmarkScores]
    probe: ProbeScores | None = None
    languages: list[str] = Field(default_factory=list)


class LanguageModelRecord(Record, LanguageModelResults):
    pass
