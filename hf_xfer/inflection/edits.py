"""The change from one word to another, as what happens before and after the part they share."""

import functools
from difflib import SequenceMatcher
from typing import NamedTuple


class Edit(NamedTuple):
    old_start: str
    new_start: str
    old_end: str
    new_end: str


def around_stem(old: str, new: str) -> tuple[tuple[str, str, str], tuple[str, str, str]]:
    """Each word as what comes before, in and after the longest stretch that they share."""
    i, j, size = SequenceMatcher(None, old, new).find_longest_match()
    stem = old[i : i + size]
    return (old[:i], stem, old[i + size :]), (new[:j], stem, new[j + size :])


@functools.lru_cache(maxsize=20_000)
def edit_between(old: str, new: str) -> Edit:
    (old_start, _, old_end), (new_start, _, new_end) = around_stem(old, new)
    return Edit(old_start, new_start, old_end, new_end)
