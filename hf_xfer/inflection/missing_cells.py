"""Cells that a word list lacks, but that its other cells imply.

If a list has PRS;SG, PRS;PL and PST;SG, then the language probably has PST;PL.
"""

import heapq
import math
from collections import Counter, defaultdict
from itertools import combinations, permutations
from typing import NamedTuple

from .cells import Bundles, Tags
from .tags import DIMENSION, parse_bundle, tag_order

_MOST_BUNDLES = 500  # that proposals start from


class Proposal(NamedTuple):
    tags: Tags
    typed: str
    chance: float  # roughly, that the language has this cell


def _swaps(bundles: list[frozenset[str]]) -> dict[str, set[str]]:
    """For each tag, the tags that stand in its place in a bundle that is otherwise the same."""
    by_rest: dict[frozenset[str], list[str]] = defaultdict(list)
    for bundle in bundles:
        for tag in bundle:
            by_rest[bundle - {tag}].append(tag)
    by_dimension: dict[str, list[str]] = defaultdict(list)
    for tag in frozenset().union(*bundles):
        if DIMENSION.get(tag, "POS") != "POS":
            by_dimension[DIMENSION[tag]].append(tag)
    swaps: dict[str, set[str]] = defaultdict(set)
    for rivals in (*by_rest.values(), *by_dimension.values()):
        for old, new in permutations(rivals[:_MOST_BUNDLES], 2):
            swaps[old].add(new)
    return swaps


def _as_typed(tags: Tags, model: str, old: str, new: str) -> str | None:
    """`tags` in the user's own notation, if that is `model` with `new` in place of `old`."""
    spellings = (model.replace(old, new, 1), model.replace(old.lower(), new.lower(), 1))
    return next((t for t in (*spellings, ";".join(tags)) if parse_bundle(t) == tags), None)


def missing_cells(bundles: Bundles, count: int) -> list[Proposal]:
    """Up to `count` bundles that differ in one tag from one of `bundles`, likeliest first."""
    listed = {frozenset(tags): typed for tags, typed in bundles.items()}
    swaps = _swaps(list(listed))
    routes: dict[frozenset[str], list[tuple[str, str, str]]] = defaultdict(list)
    for bundle, typed in list(listed.items())[:: len(listed) // _MOST_BUNDLES + 1]:
        for old in sorted(bundle):
            for new in sorted(swaps[old] - bundle):
                if (proposed := bundle - {old} | {new}) not in listed:
                    routes[proposed].append((typed, old, new))
    singles = Counter(tag for bundle in listed for tag in bundle)
    pairs = {pair for bundle in listed for pair in combinations(sorted(bundle), 2)}

    def chance(bundle: frozenset[str]) -> float:
        # Two common tags that never meet exclude each other. Two rare ones may just not have met.
        unmet = (pair for pair in combinations(sorted(bundle), 2) if pair not in pairs)
        expected = sum(singles[a] * singles[b] / len(listed) for a, b in unmet)
        ways = len({old for _, old, _ in routes[bundle]})
        return math.exp(-expected) * ways / (ways + 1)

    proposals = []
    for bundle in heapq.nlargest(count, routes, key=chance):
        tags = tuple(sorted(bundle, key=tag_order))
        if written := _as_typed(tags, *routes[bundle][0]):
            proposals.append(Proposal(tags, written, chance(bundle)))
    return proposals
