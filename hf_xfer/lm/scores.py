"""How language models are scored. Studies, commands and `evaluate` modules all use these rules."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .minimal_pairs import Pair
from .words import split_words

_BLOCKS = 100


class Surprisal(NamedTuple):
    """One word of a text. Sentences and positions count from 1."""

    sentence: int
    position: int
    word: str
    surprisal: float  # in bits
    unknown: bool  # the model lacks the word, so this is the surprisal of `<unk>`


def block_sums(values: ArrayLike) -> list[Any]:
    """One value for each sentence, summed over blocks that depend only on how many there are."""
    array = np.asarray(values, float)
    return [round(float(b.sum()), 3) for b in np.array_split(array, min(_BLOCKS, len(array)))]


def judge_pairs(good: Sequence[float | None], bad: Sequence[float | None]) -> list[bool | None]:
    """A pair is right only if its good member scores strictly higher. None is not covered."""
    return [None if g is None or b is None else g > b for g, b in zip(good, bad, strict=True)]


def agreement_scores(outcomes: Sequence[bool | None]) -> dict[str, float | None]:
    covered = [outcome for outcome in outcomes if outcome is not None]
    return {
        "accuracy": sum(covered) / len(covered) if covered else None,
        "n": len(covered),
        "coverage": len(covered) / len(outcomes),
    }


def agreement_report(pairs: Sequence[Pair], outcomes: Sequence[bool | None]) -> dict[str, Any]:
    """The overall scores, and those of each kind, construction and number of attractors."""
    report: dict[str, Any] = agreement_scores(outcomes)
    for field in ("kind", "construction", "attractors"):
        groups = defaultdict(list)
        for pair, outcome in zip(pairs, outcomes, strict=True):
            groups[getattr(pair, field)].append(outcome)
        if len(groups) > 1:
            report[f"by_{field}"] = {
                name: agreement_scores(groups[name]) for name in sorted(groups)
            }
    return report


def tested_words(pair: Pair) -> set[str]:
    """The words in which the members differ, or the whole form where it follows a prefix."""
    good, bad = Counter(split_words(pair.good)), Counter(split_words(pair.bad))
    return set(good | bad) if pair.prefix else set((good - bad) + (bad - good))


def unigram_outcomes(pairs: Sequence[Pair], counts: Mapping[str, int]) -> list[bool | None]:
    """Prefer the member whose words are more frequent. `counts` is the whole vocabulary."""
    total = sum(counts.values())

    def score(text: str, tested: set[str]) -> float | None:
        if not tested <= counts.keys():
            return None
        return math.fsum(
            math.log(counts[word] / total) for word in split_words(text) if word in tested
        )

    good = [score(pair.good, tested_words(pair)) for pair in pairs]
    return judge_pairs(good, [score(pair.bad, tested_words(pair)) for pair in pairs])
