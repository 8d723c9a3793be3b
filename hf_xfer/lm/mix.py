"""Training text of one or more languages, shuffled by sentence without being copied."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .corpus import Tokens, sentence_lengths

Integers = NDArray[np.int64]


class Part(NamedTuple):
    """One language's text, and how often an epoch repeats it."""

    language: str
    tokens: Tokens  # word numbers of its corpus
    to_ids: Integers  # from those to the model's token ids
    repeats: int = 1

    def sentences(self) -> Iterator[Integers]:
        ends = sentence_lengths(self.tokens).cumsum().tolist()
        for start, end in zip([0, *ends], ends, strict=False):
            yield self.to_ids[self.tokens[start:end]]


class Mix:
    """One long stream of token ids, in an order that `shuffle` sets."""

    def __init__(self, parts: list[Part]) -> None:
        self.parts = parts
        self.size = sum(len(part.tokens) * part.repeats for part in parts)
        lengths = [sentence_lengths(part.tokens) for part in parts]
        repeated = list(zip(lengths, (part.repeats for part in parts), strict=True))
        self._lengths = np.concatenate([np.tile(each.astype(np.int16), n) for each, n in repeated])
        self._starts = np.concatenate([np.tile(each.cumsum() - each, n) for each, n in repeated])
        self.sentence_count = len(self._lengths)
        self._part_ends = np.cumsum([len(each) * n for each, n in repeated])

    def shuffle(self, seed: int, epoch: int) -> None:
        self._order = np.random.default_rng([seed, epoch]).permutation(self.sentence_count)
        self._ends = self._lengths[self._order].cumsum(dtype=np.int64)

    def at(self, positions: Integers) -> Integers:
        """The token ids at `positions` of the shuffled stream, in the same shape."""
        rank = np.searchsorted(self._ends, positions, side="right")  # which sentence of the stream
        sentence = self._order[rank]
        # Each token's place in its own part's text, counted back from the end of its sentence.
        places = self._starts[sentence] + self._lengths[sentence] - (self._ends[rank] - positions)
        owners = np.searchsorted(self._part_ends, sentence, side="right")
        ids = np.empty_like(positions)
        for index, part in enumerate(self.parts):
            ids[owners == index] = part.to_ids[part.tokens[places[owners == index]]]
        return ids

    def before_sentence_ends(self, count: int, length: int) -> Integers:
        """The `length` tokens before each of the last `count` end marks."""
        positions = self._ends[-count:, None] - 1 + np.arange(-length, 0)
        return self.at(positions % self.size)

    def sentences(self, start: int = 0, stop: int | None = None) -> Iterator[tuple[str, Integers]]:
        """The language and ids of each sentence in a slice of the shuffled order."""
        for sentence in self._order[start:stop]:
            part = self.parts[int(np.searchsorted(self._part_ends, sentence, side="right"))]
            first = self._starts[sentence]
            yield part.language, part.to_ids[part.tokens[first : first + self._lengths[sentence]]]
