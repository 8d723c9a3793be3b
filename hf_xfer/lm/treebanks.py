"""Treebanks as words, the way they are written, with their parts of speech."""

import io
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import conllu

from ..errors import UserError
from ..io import sources
from ..io.in_memory import InMemory
from ..io.sources import Location
from ..io.tables import clean
from ..io.text_files import numbered_lines

Sentence = list[tuple[str, str]]


def read_treebank(location: Location, encoding: str = "utf-8") -> list[Sentence]:
    """A CoNLL-U file, or a data set whose columns `tokens` and `upos` hold lists."""
    name = os.fspath(location)
    if isinstance(name, InMemory):
        found = _listed_sentences(name, name.table)
    elif sources.is_hub(name):
        found = _listed_sentences(name, sources.load_hub_split(name))
    else:
        found = _conllu_sentences(Path(name), encoding)
    if not can_fit(sentences := list(filter(None, found))):
        raise UserError(f"{name} has fewer than two parts of speech. Give a tagged treebank.")
    return sentences


def _conllu_sentences(path: Path, encoding: str) -> Iterator[Sentence]:
    lines = []
    for number, line in numbered_lines(path, encoding):
        if line.strip() and not line.startswith("#") and line.rstrip().count("\t") != 9:
            raise UserError(f"{path}, line {number}: CoNLL-U has ten columns, separated by tabs.")
        lines.append(line)
    try:
        yield from map(_written_words, conllu.parse_incr(io.StringIO("\n".join(lines))))
    except (conllu.exceptions.ParseException, KeyError) as error:
        raise UserError(f"{path} is not valid CoNLL-U: {error}") from None


def _listed_sentences(name: str, table: Any) -> Iterator[Sentence]:
    # A list of ClassLabel holds the tags' numbers.
    feature = getattr(getattr(table, "features", {}).get("upos"), "feature", None)
    labels = dict(enumerate(getattr(feature, "names", ())))
    for number, record in enumerate(InMemory.of(table, 1).records(), 1):
        try:
            tagged = zip(record["tokens"], record["upos"], strict=True)
            yield [(clean(word), str(labels.get(tag, tag))) for word, tag in tagged]
        except (KeyError, TypeError, ValueError):
            raise UserError(
                f"{name}, row {number}: `tokens` and `upos` must be lists of one length."
            ) from None


def can_fit(sentences: list[Sentence]) -> bool:
    """Whether there are tags for a tagger to tell apart."""
    return len({tag for sentence in sentences for _, tag in sentence}) > 1


def text_of(sentence: Sentence) -> str:
    return " ".join(word for word, _ in sentence)


def not_in(train: list[Sentence], test: list[Sentence]) -> list[Sentence]:
    """The sentences of `train` that a tagger may be fitted on, if it is scored on `test`."""
    tested = set(map(text_of, test))
    return [sentence for sentence in train if text_of(sentence) not in tested]


def held_out_fifth(sentences: list[Sentence]) -> list[Sentence]:
    """Every fifth distinct sentence."""
    return list({text_of(sentence): sentence for sentence in sentences}.values())[::5]


def _written_words(sentence: conllu.TokenList) -> Sentence:
    """A word that the treebank splits, such as `della`, stays whole with its first part's tag."""
    tags = {token["id"]: token["upos"] for token in sentence}
    words, covered = [], 0
    for token in sentence:
        first, joint, last = (
            token["id"] if isinstance(token["id"], tuple) else (token["id"], "-", token["id"])
        )
        if joint == "-" and first > covered:
            words.append((clean(token["form"]), tags[first]))
            covered = last
    return words
