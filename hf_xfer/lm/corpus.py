"""One language's text as memory-mapped word numbers, prepared once and cached."""

import contextlib
import functools
import json
import logging
import shutil
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from .. import limits
from ..errors import UserError
from ..io import sources
from ..io.files import FORMAT_VERSION, digest, flush, replacing, sha256, write_text
from .documents import files_of, read_sentences
from .words import UNKNOWN, split_words

log = logging.getLogger(__name__)

Tokens = NDArray[np.int32]
END = 0  # the number that closes each sentence
SPLITS = ("train", "dev", "test")
# Of every 20 blocks of 5 sentences, one goes to dev and one to test, until those are full.
_BLOCK, _CYCLE = 5, 20
_CHUNK = 4_000_000


class _Numberer(dict[str, list[int]]):
    """The word numbers of each stretch between spaces. Most stretches recur, so few are split."""

    def __init__(self) -> None:
        self.numbers = {"": END, UNKNOWN: 1}

    def __missing__(self, stretch: str) -> list[int]:
        if len(self) > 1_000_000:
            self.clear()
        numbers = self.numbers
        self[stretch] = [numbers.setdefault(word, len(numbers)) for word in split_words(stretch)]
        return self[stretch]


class Corpus:
    """`train`, `dev` and `test` text. A word's number is its place in `words`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @functools.cached_property
    def words(self) -> list[str]:
        words: list[str] = json.loads((self.folder / "words.json").read_bytes())
        return words

    def tokens(self, split: str, size: int | None = None) -> Tokens:
        """The whole sentences that fit in `size` tokens, end marks included."""
        tokens: Tokens = np.memmap(self.folder / f"{split}.bin", np.int32, "r")
        if size is None or size >= len(tokens):
            return tokens
        start = max(0, size - limits.SENTENCE_TOKENS - 1)
        return tokens[: start + 1 + np.flatnonzero(tokens[start:size] == END).max(initial=-1)]

    def counts(self, size: int | None) -> NDArray[np.int64]:
        total = np.zeros(len(self.words), np.int64)
        for chunk in _chunks(self.tokens("train", size)):
            total += np.bincount(chunk, minlength=len(total))
        return total

    def frequent_words(self, size: int | None, most: int) -> list[str]:
        counts = self.counts(size)[2:]
        ranked = np.argsort(-counts, kind="stable")[: min(most, np.count_nonzero(counts))]
        return [self.words[number + 2] for number in ranked]

    def shuffled(self, seed: int) -> Tokens:
        """The training text with the words of each sentence in random order."""
        path, rng = self.folder / f"shuffled-{seed}.bin", np.random.default_rng(seed)
        with FileLock(f"{self.folder}.lock"):
            if not path.exists():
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


def content_digest(locations: Sequence[str]) -> str:
    """Changes when a local file does. A Hub data set is known by its name."""

    def contents(location: str) -> list[str]:
        local = (
            location.removeprefix(sources.HUB).partition(":")[0]
            if sources.is_hub(location)
            else location
        )
        hashes = [sha256(path) for path in files_of(local)] if Path(local).exists() else []
        return [*hashes, sources.public_name(location)] if sources.is_hub(location) else hashes

    return digest([contents(location) for location in locations])


def prepare_corpus(
    locations: Sequence[str], language: str, size: int | None, held_out_size: int, encoding: str
) -> Corpus:
    key = digest(
        [FORMAT_VERSION, content_digest(locations), language, size, held_out_size, encoding]
    )
    folder = sources.cache_folder() / "corpora" / key
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not (folder / "words.json").exists():
            log.info("Preparing the %s text, once.", language)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            sentences = read_sentences(locations, language, encoding)
            words = _write_splits(sentences, folder, size, held_out_size, ", ".join(locations))
            write_text(folder / "words.json", json.dumps(words))
    return Corpus(folder)


def _write_splits(
    sentences: Iterable[str], folder: Path, size: int | None, held_out_size: int, name: str
) -> list[str]:
    numberer, index, too_long = _Numberer(), 0, 0
    room = [size or 2**62, held_out_size, held_out_size]
    with contextlib.ExitStack() as stack:
        files = [stack.enter_context((folder / f"{split}.bin").open("wb")) for split in SPLITS]
        for sentence in sentences:
            numbers = array("i", chain.from_iterable(map(numberer.__getitem__, sentence.split())))
            too_long += len(numbers) > limits.SENTENCE_TOKENS
            for start in range(0, len(numbers), limits.SENTENCE_TOKENS):
                turn = index // _BLOCK % _CYCLE
                split, index = turn if turn in (1, 2) and room[turn] > 0 else 0, index + 1
                if room[split] > 0:
                    piece = numbers[start : start + limits.SENTENCE_TOKENS]
                    piece.append(END)
                    files[split].write(piece)
                    room[split] -= len(piece)
            if room[0] <= 0 and max(room) <= 0:
                break
    if index <= 2 * _BLOCK:
        raise UserError(f"{name}: {index} sentences are too few to hold any out. Give more text.")
    if too_long:
        log.warning(
            "%s: cut %d sentences of over %d words into pieces.",
            name,
            too_long,
            limits.SENTENCE_TOKENS,
        )
    for split_name in SPLITS:
        flush(folder / f"{split_name}.bin")
    return list(numberer.numbers)
