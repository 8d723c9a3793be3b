"""Paragraphs from lines that may be wrapped at a fixed width, as Project Gutenberg's are."""

import itertools
import unicodedata
from collections.abc import Iterable, Iterator

import regex

# Searched from the right. A full stop or its like, then any closing quotes and brackets.
SENTENCE_END = regex.compile(r"(?r)(?:[\p{Sentence_Terminal}…][\p{Pe}\p{Pf}\p{Pi}\"' ]*|<eos>)$")
_SAMPLED_LINES = 3000
_WIDTHS = range(35, 201)


def paragraphs_of(lines: Iterable[str]) -> Iterator[str]:
    """Each line that is not blank or, if the text is wrapped, its lines joined again."""
    lines = map(str.rstrip, lines)
    sample = list(itertools.islice(lines, _SAMPLED_LINES))
    lines, width = itertools.chain(sample, lines), _wrapping_width(sample)
    if width is None:
        return filter(None, lines)
    if 40 * sample[:-1].count("") >= len(sample):  # blank lines part the paragraphs
        groups = itertools.groupby(lines, bool)
        return (" ".join(map(str.lstrip, group)) for is_filled, group in groups if is_filled)
    return _joined_while_full(lines, width)


def _length_with_next_word(line: str, following: str) -> int:
    word = following.split(maxsplit=1)[0]
    # A script without spaces can be cut after any character.
    return len(line) + 1 + (len(word) if len(word) < 30 else 0)


def _wrapping_width(sample: list[str]) -> int | None:
    """In wrapped text, a line that stops inside a sentence has no room for the next word."""
    filled = [line for line in sample if line]
    unfinished = [
        (line, following)
        for line, following in itertools.pairwise(sample)
        if line and following and not SENTENCE_END.match(line)
    ]
    if len(unfinished) < max(2, len(filled) / 20):
        return None
    width = _nearly_longest(line for line, _ in unfinished)
    # People and some programs wrap raggedly, so a line that is nearly full counts.
    full = sum(_length_with_next_word(*pair) > 0.85 * width for pair in unfinished)
    # Without any punctuation, lines of like length are more probably a sentence each.
    is_punctuated = 100 * sum(bool(SENTENCE_END.match(line)) for line in filled) >= len(filled)
    is_narrow = width in _WIDTHS and _nearly_longest(filled) < 1.1 * width
    return width if full >= 0.7 * len(unfinished) and is_punctuated and is_narrow else None


def _nearly_longest(lines: Iterable[str]) -> int:
    """A length that a few stray lines, such as addresses or tables, cannot move."""
    lengths = sorted(len(unicodedata.normalize("NFC", line)) for line in lines)
    return lengths[(len(lengths) - 1) * 9 // 10]


def _joined_while_full(lines: Iterable[str], width: int) -> Iterator[str]:
    paragraph: list[str] = []
    for line, following in itertools.pairwise(itertools.chain(lines, [""])):
        if not line:
            continue
        paragraph.append(line.lstrip())
        full = width if SENTENCE_END.match(line) else 0.85 * width
        if not following or _length_with_next_word(line, following) <= full:
            yield " ".join(paragraph)
            paragraph.clear()
