"""CoNLL-U files as words, the way they are written, with their parts of speech."""

import io
from pathlib import Path

import conllu

from ..errors import UserError
from ..io.tables import clean
from ..io.text_files import numbered_lines

Sentence = list[tuple[str, str]]


def read_treebank(path: Path, encoding: str = "utf-8") -> list[Sentence]:
    """A word that the treebank splits, such as `della`, stays whole with its first part's tag."""
    lines = []
    for number, line in numbered_lines(path, encoding):
        if line.strip() and not line.startswith("#") and line.rstrip().count("\t") != 9:
            raise UserError(f"{path}, line {number}: CoNLL-U has ten columns, separated by tabs.")
        lines.append(line)
    try:
        parsed = conllu.parse_incr(io.StringIO("\n".join(lines)))
        sentences = [words for sentence in parsed if (words := _written_words(sentence))]
    except (conllu.exceptions.ParseException, KeyError) as error:
        raise UserError(f"{path} is not valid CoNLL-U: {error}") from None
    if not can_fit(sentences):
        raise UserError(f"{path} has fewer than two parts of speech. Give a tagged treebank.")
    return sentences


def can_fit(sentences: list[Sentence]) -> bool:
    """Whether there are tags for a tagger to tell apart."""
    return len({tag for sentence in sentences for _, tag in sentence}) > 1


def _text(sentence: Sentence) -> str:
    return " ".join(word for word, _ in sentence)


def not_in(train: list[Sentence], test: list[Sentence]) -> list[Sentence]:
    """The sentences of `train` that a tagger may be fitted on, if it is scored on `test`."""
    tested = set(map(_text, test))
    return [sentence for sentence in train if _text(sentence) not in tested]


def held_out_fifth(sentences: list[Sentence]) -> list[Sentence]:
    """Every fifth distinct sentence."""
    return list({_text(sentence): sentence for sentence in sentences}.values())[::5]


def _written_words(sentence: conllu.TokenList) -> Sentence:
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
