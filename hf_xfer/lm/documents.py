"""Running text as sentences: plain or compressed files, WikiExtractor output, Hub data sets."""

import heapq
import html
import itertools
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import sentencex

from ..errors import UserError
from ..io import sources
from ..io.text_files import numbered_lines

_DOCUMENT_TAG = re.compile(r"<doc id=|</doc>")
_LEFTOVER_MARKUP = re.compile(r"<[^<>]*>|__[A-Z]+__")
# The sentence splitter gets a very long line in pieces, cut after a full stop or else at a space.
_PIECE = re.compile(r".{1,20000}(?:$|\. )|.{1,20000}\S*")


def files_of(location: str) -> list[Path]:
    """A file, or all in a folder, such as WikiExtractor's AA/wiki_00 and so on."""
    root = Path(location)
    if not root.is_dir():
        return [root]
    visible = (
        p for p in root.rglob("*") if not re.search(r"(^|/)\.", p.relative_to(root).as_posix())
    )
    return sorted(path for path in visible if path.is_file())


def _file_paragraphs(path: Path, encoding: str) -> Iterator[str]:
    filled = (pair for pair in numbered_lines(path, encoding) if pair[1].strip())
    if (first := next(filled, None)) is None:
        return
    start, lines = first[1].lstrip(), itertools.chain([first], filled)
    if start.startswith(("<mediawiki", "<?xml")):
        raise UserError(f"{path}, line {first[0]}: this is XML. Run WikiExtractor on it first.")
    if start.startswith("<doc id="):
        for _, line in lines:
            if not _DOCUMENT_TAG.match(line):
                yield _LEFTOVER_MARKUP.sub(" ", html.unescape(line))
    elif re.match(r'\{\s*"', start):
        for number, line in lines:
            try:
                text = json.loads(line)["text"].encode().decode()
            except (ValueError, KeyError, TypeError, AttributeError):
                raise UserError(
                    f'{path}, line {number}: expected a JSON object with "text".'
                ) from None
            yield from _LEFTOVER_MARKUP.sub(" ", html.unescape(text)).splitlines()
    else:
        # Gulordava's corpora spell out the end of each sentence.
        yield from (line.removesuffix("<eos>") for _, line in lines)


def _paragraphs(location: str, encoding: str) -> Iterator[str]:
    if not sources.is_hub(location):
        for path in files_of(location):
            yield from _file_paragraphs(path, encoding)
        return
    for record in sources.load_hub_split(location, streaming=True):
        if not isinstance(record.get("text"), str):
            raise UserError(f"{location} has no `text` column, only {', '.join(record)}.")
        yield from record["text"].splitlines()


def read_sentences(locations: Sequence[str], language: str, encoding: str) -> Iterator[str]:
    """Sentences of all `locations`, which take turns so that any first part samples them all."""

    def measured(location: str) -> Iterator[tuple[int, str]]:
        read = 0
        for paragraph in _paragraphs(location, encoding):
            yield read, paragraph
            read += len(paragraph)

    for _, paragraph in heapq.merge(*map(measured, locations), key=lambda pair: pair[0]):
        for piece in _PIECE.findall(paragraph) if len(paragraph) > 20_000 else [paragraph]:
            yield from sentencex.segment(language, piece)
