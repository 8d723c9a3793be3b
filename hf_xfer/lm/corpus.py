"""One language's text as memory-mapped word numbers."""

import functools
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from .. import limits
from ..io.files import replacing
from .words import natural_spacing

Tokens = NDArray[np.int32]
END = 0  # the number that closes each sentence
SPLITS = ("train", "dev", "test")
_CHUNK = 4_000_000


class Corpus:
    """`train`, `dev` and `test` text. A word's number is its place in `words`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @functools.cached_property
    def words(self) -> list[str]:
        words: list[str] = json.loads((self.folder / "words.json").read_bytes())
        return words

    @functools.cached_property
    def _spellings(self) -> NDArray[np.object_]:
        return np.array(["\n", *self.words[1:]], object)

    def tokens(self, split: str, size: int | None = None) -> Tokens:
        """The whole sentences that fit in `size` tokens, end marks included."""
        tokens: Tokens = np.memmap(self.folder / f"{split}.bin", np.int32, "r")
        if size is None or size >= len(tokens):
            return tokens
        start = max(0, size - limits.SENTENCE_TOKENS - 1)
        return tokens[: start + 1 + np.flatnonzero(tokens[start:size] == END).max(initial=-1)]

    def sentences(self, tokens: Tokens) -> Iterator[str]:
        """The text of some of this corpus's `tokens`, one sentence at a time."""
        for chunk in _chunks(tokens):
            yield from map(
                str.strip, natural_spacing(" ".join(self._spellings[chunk])).split("\n")[:-1]
            )

    def counts(self, size: int | None) -> NDArray[np.int64]:
        total = np.zeros(len(self.words), np.int64)
        for chunk in _chunks(self.tokens("train", size)):
            total += np.bincount(chunk, minlength=len(total))
        return total

    def frequent_words(self, size: int | None, most: int) -> list[str]:
        """Words of one count are sorted, or a published vocabulary would spell out sentences."""
        counts = self.counts(size)[2:]
        ranked = np.argsort(-counts, kind="stable")[: min(most, np.count_nonzero(counts))]
        kept = [(-int(counts[number]), self.words[number + 2]) for number in ranked]
        return [word for _, word in sorted(kept)]

    def shuffled(self, seed: int) -> Tokens:
        """The training text with the words of each sentence in random order."""
        path, rng = self.folder / f"shuffled-{seed}.bin", np.random.default_rng(seed)
        with FileLock(f"{self.folder}.lock"):
            if not path.exists() or path.stat().st_size != self.tokens("train").nbytes:
                with replacing(path) as scratch, scratch.open("wb") as file:
                    for chunk in _chunks(self.tokens("train")):
                        is_end = chunk == END
                        # Sorting by this keeps each sentence in its place and its end mark last.
                        keys = is_end.cumsum() + np.where(is_end, -0.25, rng.random(len(chunk)) / 2)
                        file.write(chunk[keys.argsort()].tobytes())
        tokens: Tokens = np.memmap(path, np.int32, "r")
        return tokens


def _chunks(tokens: Tokens) -> Iterator[Tokens]:
    """Pieces that end with a sentence and fit in memory."""
    while len(tokens):
        piece = tokens[:_CHUNK]
        end = len(piece) - int((piece[::-1] == END).argmax())
        yield piece[:end]
        tokens = tokens[end:]


def sentence_lengths(tokens: Tokens) -> NDArray[np.int64]:
    pieces = [np.diff(np.flatnonzero(chunk == END), prepend=-1) for chunk in _chunks(tokens)]
    return np.concatenate(pieces)
