"""Turning text into a corpus, once, in the cache."""

import contextlib
import hashlib
import json
import logging
import shutil
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.metadata import version
from itertools import chain
from pathlib import Path

from filelock import FileLock

from .. import limits
from ..errors import UserError
from ..io import sources
from ..io.files import digest, flush, sha256, write_text
from ..io.in_memory import InMemory
from .corpus import END, SPLITS, Corpus
from .documents import READING_REVISION, files_of, read_sentences
from .words import UNKNOWN, WORD_PATTERN, split_words

log = logging.getLogger(__name__)

# Of every 20 blocks of 5 sentences, one goes to dev and one to test, until those are full.
_BLOCK, _CYCLE, _TURNS = 5, 20, {1: "dev", 2: "test"}
_TOKEN_BYTES = 4
_SHORTEST_COPY = 12  # tokens; shorter sentences, such as "Yes.", recur in any two texts
_CHECKSUMS = "checksums.json"  # written last


class _Numberer(dict[str, bytes]):
    """The word numbers of each stretch between spaces. Most stretches recur, so few are split."""

    def __init__(self) -> None:
        self.numbers = {"": END, UNKNOWN: 1}

    def __missing__(self, stretch: str) -> bytes:
        if len(self) > 1_000_000:
            self.clear()
        known = self.numbers
        numbers = [known.setdefault(word, len(known)) for word in split_words(stretch)]
        self[stretch] = packed = array("i", numbers).tobytes()
        return packed

    def sentences(self, texts: Iterable[str], name: str) -> Iterator[bytes]:
        """The numbers of each sentence, with its end mark. A very long one comes in pieces."""
        end, has_warned = array("i", [END]).tobytes(), False
        longest = limits.SENTENCE_TOKENS * _TOKEN_BYTES
        for text in texts:
            packed = b"".join(map(self.__getitem__, text.split()))
            if len(packed) > longest and not has_warned:
                log.warning("%s: sentences are cut after %d words.", name, limits.SENTENCE_TOKENS)
                has_warned = True
            for start in range(0, len(packed), longest):
                yield packed[start : start + longest] + end


def _contents(location: str) -> list[str]:
    """A checksum for each local file. A Hub data set is known by its name."""
    if isinstance(location, InMemory):
        checksum = hashlib.sha256()
        for record in location.records():
            checksum.update(ascii(record.get("text")).encode())
        return [checksum.hexdigest()]
    if not sources.is_hub(location):
        return [sha256(path) for path in files_of(location) if path.exists()]
    name, folder = sources.public_name(location), sources.hub_split(location)[0]
    # A data set's README says which of its files are in which split.
    paths = [*files_of(folder), Path(folder, "README.md")]
    return [digest([name, *(sha256(path) for path in paths if path.is_file())])]


def content_digest(locations: Sequence[str]) -> str:
    """Changes when the text at any of `locations` does."""
    return digest([_contents(location) for location in locations])


def shares_text(location: str, others: Sequence[str]) -> bool:
    """Whether a file or data set at `location` is also at one of `others`, or a copy of it is."""
    return not set(_contents(location)).isdisjoint(chain.from_iterable(map(_contents, others)))


def prepare_corpus(
    locations: Sequence[str],
    language: str,
    size: int | None,
    held_out_size: int,
    encoding: str,
    given: Mapping[str, Sequence[str]] | None = None,
) -> Corpus:
    """The corpus of `locations`, with `size` tokens to train on, or all that there are.

    `given` may have the locations of a `dev` or a `test` text, which is then used whole. A split
    that is not given takes `held_out_size` tokens out of `locations`.
    """
    texts = {"train": locations} | {split: at for split, at in (given or {}).items() if at}
    rules = [READING_REVISION, WORD_PATTERN, version("sentencex")]
    contents = {split: content_digest(at) for split, at in texts.items()}
    key = digest([rules, contents, language, size, held_out_size, encoding])
    folder = sources.cache_folder() / "corpora" / key
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not _is_whole(folder):
            log.info("Preparing the %s text, once.", language)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            numberer = _Numberer()
            read = {
                split: numberer.sentences(read_sentences(at, language, encoding), ", ".join(at))
                for split, at in texts.items()
            }
            splits = _Splits(folder, size or 2**62, held_out_size)
            for split in SPLITS[1:]:
                if split in texts:
                    splits.fill(split, read[split], ", ".join(texts[split]))
            splits.deal_out(read["train"], ", ".join(locations))
            write_text(folder / "words.json", json.dumps(list(numberer.numbers)))
            write_text(folder / _CHECKSUMS, _checksums(folder))
    return Corpus(folder)


def _checksums(folder: Path) -> str:
    names = ["words.json", *(f"{split}.bin" for split in SPLITS)]
    return json.dumps({name: sha256(folder / name) for name in names})


def _is_whole(folder: Path) -> bool:
    try:
        return (folder / _CHECKSUMS).read_bytes() == _checksums(folder).encode()
    except FileNotFoundError:
        return False


class _Splits:
    """Writes the three splits, and keeps copies of a held-out sentence out of the training text."""

    def __init__(self, folder: Path, size: int, held_out_size: int) -> None:
        self.paths = {split: folder / f"{split}.bin" for split in SPLITS}
        self.room = {"train": size, "dev": held_out_size, "test": held_out_size}  # in tokens
        self.first_split: dict[bytes, str] = {}  # of each long sentence, while any is held out

    def fill(self, split: str, sentences: Iterable[bytes], name: str) -> None:
        """Make `split` of these `sentences` alone."""
        if not (listed := list(sentences)):
            raise UserError(f"{name} has no text. Give running text.")
        self.paths[split].write_bytes(b"".join(listed))
        flush(self.paths[split])
        self.first_split |= dict.fromkeys(listed, split)
        del self.room[split]

    def deal_out(self, sentences: Iterable[bytes], name: str) -> None:
        """Share `sentences` among the splits that are not filled."""
        room, count, copies = self.room, 0, 0
        with contextlib.ExitStack() as stack:
            files = {split: stack.enter_context(self.paths[split].open("wb")) for split in room}
            for count, sentence in enumerate(sentences, 1):
                turn = _TURNS.get((count - 1) // _BLOCK % _CYCLE, "train")
                split = turn if room.get(turn, 0) > 0 else "train"
                tokens = len(sentence) // _TOKEN_BYTES
                if tokens >= _SHORTEST_COPY and self._is_in_another_split(sentence, split):
                    copies += 1
                elif room[split] > 0:
                    files[split].write(sentence)
                    room[split] -= tokens
                if room["train"] <= 0 and max(room.values()) <= 0:
                    break
        if copies:
            log.info("%s: left out %d copies of sentences of another split.", name, copies)
        for split in room:
            if not self.paths[split].stat().st_size:
                raise UserError(f"{name}: {count - copies} sentences are too few. Give more text.")
            flush(self.paths[split])

    def _is_in_another_split(self, sentence: bytes, split: str) -> bool:
        if self.room.get("dev", 0) > 0 or self.room.get("test", 0) > 0:
            return self.first_split.setdefault(sentence, split) != split
        return self.first_split.get(sentence, split) != split
