"""Solving `a : b :: c : ?` for words, as a merge of two sets of changes to `a`."""

import functools
from difflib import SequenceMatcher
from typing import NamedTuple


class Change(NamedTuple):
    """`word[start:end]` becomes `text`."""

    start: int
    end: int
    text: str


class Solution(NamedTuple):
    form: str
    gap: int  # the fewest unchanged letters of `a` between a change to `b` and a change to `c`


@functools.lru_cache(maxsize=20_000)
def changes(old: str, new: str) -> tuple[Change, ...]:
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return tuple(Change(i, j, new[k:m]) for kind, i, j, k, m in steps if kind != "equal")


def changed_letters(old: str, new: str) -> int:
    return sum(max(end - start, len(text)) for start, end, text in changes(old, new))


def solve(a: str, b: str, c: str) -> Solution | None:
    """`a` with the changes that make `b` and those that make `c`, unless two of them collide.

    So cantas : cantamos :: comes gives comemos.
    """
    to_b, to_c, gap = changes(a, b), changes(a, c), len(a)
    for one in to_b:
        for other in to_c:
            between = max(one.start - other.end, other.start - one.end)
            if between < 0 or one[:2] == other[:2]:
                return None
            gap = min(gap, between)
    form = a
    for start, end, text in sorted(to_b + to_c, reverse=True):
        form = form[:start] + text + form[end:]
    return Solution(form, gap) if form else None
