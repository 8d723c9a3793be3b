"""The running prose of Wikipedia's articles."""

import html
import re
from collections.abc import Iterable, Iterator

from .wrapping import SENTENCE_END

_BARE_TAGS = "ref|br|nowiki|poem|math|chem|score|small|su[bp]|onlyinclude|includeonly|noinclude"
# Only what has the form of a tag, because `a < 3 and b > 1` is text.
_MARKUP = re.compile(
    rf"<(?:{_BARE_TAGS})>|</[a-z]+>|<[a-z]+ ?/>|__[A-Z]+__"
    r'|<[a-z]+(?:\s+[\w-]+\s*=\s*(?:"[^"<>]*"|[^\s"<>]+))+\s*/?>'
)
_INITIALS = re.compile(r"\.\w\.$")  # as in the category `Calciatori della Juventus F.C.`
_LONGER_THAN_A_HEADING = 150


def extracted_paragraphs(lines: Iterable[str], title: str) -> Iterator[str]:
    """An article as WikiExtractor wrote it, without its title and the markup that is left."""
    title = html.unescape(title)
    for line in map(html.unescape, lines):
        if line.strip() != title and not line.startswith("Section::::"):
            yield _MARKUP.sub(" ", line)


def prose_paragraphs(text: str) -> Iterator[str]:
    """An article of `wikimedia/wikipedia`, without its headings, list items and categories.

    That data set was made with mwparserfromhell's `strip_code`, which leaves each of them as a
    plain line. A list item keeps the space that followed its bullet.
    """
    for line in text.splitlines():
        if not line or line[0].isspace():
            continue
        line = line.rstrip()
        if len(line) > _LONGER_THAN_A_HEADING or (
            SENTENCE_END.match(line) and not _INITIALS.search(line)
        ):
            yield line
