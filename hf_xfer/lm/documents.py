"""Running text as sentences: plain or compressed files, WikiExtractor output, Hub data sets."""

import heapq
import itertools
import json
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import sentencex

from ..errors import UserError
from ..io import sources
from ..io.in_memory import InMemory
from ..io.tables import read_table
from ..io.text_files import numbered_lines, plain_suffix
from .language_codes import language_code
from .sampling import sampled_records, strata
from .treebanks import read_treebank, text_of
from .wikipedia import extracted_paragraphs, prose_paragraphs
from .wrapping import paragraphs_of

log = logging.getLogger(__name__)

# Raise this whenever the same files would give other sentences. Cached corpora are known by it.
READING_REVISION = 3
_NOT_DATA = re.compile(r"(^|/)(\.|(readme|licen[cs]e|copying)(\.\w+)?$)", re.IGNORECASE)
_TABLES = {".tab", ".tsv", ".csv", ".parquet", ".xlsx"}
_INVISIBLE = re.compile("[\0\u00ad\u200b\ufeff]")  # such as the soft hyphens of e-books
_ARTICLE_FIELDS = {"id", "url", "title"}
# The sentence splitter gets a very long line in pieces, cut after a full stop or else at a space.
_PIECE = re.compile(r".{1,20000}(?:$|\. |。)|.{1,20000}\S*")


def files_of(location: str) -> list[Path]:
    """A file, or all in a folder apart from hidden files, the README and the licence."""
    root = Path(location)
    if not root.is_dir():
        return [root]
    paths = (p for p in root.rglob("*") if not _NOT_DATA.search(p.relative_to(root).as_posix()))
    return sorted(path for path in paths if path.is_file())


def is_table_file(path: Path) -> bool:
    return plain_suffix(path) in _TABLES


def table_records(path: Path, encoding: str) -> Iterator[dict[str, Any]]:
    """The rows of a table by its headings. A lone column without a heading is `text`."""
    if plain_suffix(path) == ".parquet":  # it may be far larger than any other table
        import pyarrow.parquet

        try:
            for batch in pyarrow.parquet.ParquetFile(path).iter_batches(1000):
                yield from batch.to_pylist()
        except (pyarrow.ArrowException, OSError):
            raise UserError(f"{path} is not a whole Parquet file. Write it again.") from None
        return
    lines = read_table(path, encoding)
    headings = [str(cell).strip().lower() for line in lines[:1] for cell in line.cells]
    if "text" not in headings and all(len(line.cells) == 1 for line in lines):
        yield from ({"text": line.cells[0]} for line in lines)
        return
    for number, cells in lines[1:]:
        if "text" in headings and any(cells[len(headings) :]):
            raise UserError(f"{path}, line {number}: more cells than columns. Quote the text.")
        yield dict(itertools.zip_longest(headings, cells[: len(headings)]))


def _file_paragraphs(path: Path, encoding: str) -> Iterator[str]:
    if is_table_file(path):
        return _record_paragraphs(table_records(path, encoding), str(path))
    if plain_suffix(path) == ".conllu":
        return map(text_of, read_treebank(path, encoding))
    return _text_paragraphs(path, encoding)


def _text_paragraphs(path: Path, encoding: str) -> Iterator[str]:
    rest = itertools.dropwhile(lambda pair: not pair[1].strip(), numbered_lines(path, encoding))
    if (first := next(rest, None)) is None:
        return
    start, lines = first[1].lstrip(), itertools.chain([first], rest)
    if start.startswith(("<mediawiki", "<?xml")):
        raise UserError(f"{path}, line {first[0]}: this is XML. Run WikiExtractor on it first.")
    if start.startswith("<doc id="):
        title = ""
        for _, line in lines:
            if line.lstrip().startswith("<doc id="):
                title = line.partition(' title="')[2].rpartition('"')[0]
            elif not line.startswith("</doc>"):
                yield from extracted_paragraphs([line], title)
    elif re.match(r'\{\s*"', start) or plain_suffix(path) in {".json", ".jsonl"}:
        for number, line in lines:
            if line.strip():
                yield from _json_paragraphs(line, f"{path}, line {number}")
    else:
        # Gulordava's corpora spell out the end of each sentence.
        yield from (each.removesuffix("<eos>") for each in paragraphs_of(t for _, t in lines))


def _json_paragraphs(line: str, place: str) -> Iterator[str]:
    try:
        record = json.loads(line)
        lines = record["text"].encode().decode().splitlines()
    except (ValueError, KeyError, TypeError, AttributeError):
        raise UserError(f'{place}: expected one whole JSON object with "text".') from None
    if "title" in record:
        return extracted_paragraphs(lines, str(record["title"]))
    return paragraphs_of(lines)


def _record_paragraphs(records: Iterable[dict[str, Any]], name: str) -> Iterator[str]:
    is_wikipedia = "wikipedia" in sources.public_name(name).lower()
    for record in records:
        if "text" not in record:
            raise UserError(f"{name} has no `text` column, only {', '.join(map(str, record))}.")
        if not isinstance(text := record["text"], str):
            continue  # an empty cell
        if is_wikipedia or record.keys() >= _ARTICLE_FIELDS:
            yield from prose_paragraphs(text)
        else:
            yield from paragraphs_of(text.splitlines())


def _paragraphs(location: str, encoding: str, in_order: bool) -> Iterator[str]:
    if isinstance(location, InMemory):
        return _record_paragraphs(location.records(), location)
    if sources.is_hub(location):
        dataset = sources.load_hub_split(location, streaming=True)
        return _record_paragraphs(dataset if in_order else sampled_records(dataset), location)
    files = files_of(location)
    return _in_turns(
        itertools.chain.from_iterable(_file_paragraphs(files[i], encoding) for i in stratum)
        for stratum in ([range(len(files))] if in_order else strata(len(files)))
    )


def _in_turns(streams: Iterable[Iterator[str]]) -> Iterator[str]:
    """Always the next paragraph of the stream that has given the least text."""

    def measured(paragraphs: Iterator[str]) -> Iterator[tuple[int, str]]:
        read = 0
        for paragraph in paragraphs:
            yield read, paragraph
            read += len(paragraph)

    merged = heapq.merge(*map(measured, streams), key=lambda pair: pair[0])
    return (paragraph for _, paragraph in merged)


def read_sentences(
    locations: Sequence[str], language: str, encoding: str, *, in_order: bool = False
) -> Iterator[str]:
    """Sentences of all `locations`, which take turns so that any first part samples them all.

    So do the files of a folder and the shards of a data set, unless they are wanted `in_order`.
    """
    code = language_code(language)
    if language and not code:
        log.info("'%s' names no known language, so sentences end as in English.", language)
    for written in _in_turns(_paragraphs(at, encoding, in_order) for at in locations):
        paragraph = _INVISIBLE.sub("", written)
        for piece in _PIECE.findall(paragraph) if len(paragraph) > 20_000 else [paragraph]:
            # The splitter takes `<` for a bracket, and would end no sentence before the next `>`.
            for sentence in sentencex.segment(code or "en", piece.replace("<", "\0")):
                yield sentence.replace("\0", "<")
