"""All the forms that are known, by lemma and by cell."""

import functools
import heapq
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence

from ..cells import Place
from ..edits import edit_between
from ..row import Row
from .analogies import changes

Bundle = frozenset[str]
Table = dict[Bundle, str]

MOST_TABLES = 30  # this keeps the work for a cell the same however long the word list is
GRAM = 3
_SHORTEST_STEM = 2


def as_bundle(tags: Sequence[str]) -> Bundle:
    """A tag that stands twice makes another cell, as PRF;PRF does in Albanian."""
    return frozenset(tag + ";" * tags[:at].count(tag) for at, tag in enumerate(tags))


@functools.lru_cache(maxsize=20_000)
def grams_of(word: str) -> frozenset[str]:
    padded = f"\n{word}\n"
    return frozenset(padded[at : at + GRAM] for at in range(len(padded) - GRAM + 1))


def _keeps_a_stem(row: Row) -> bool:
    """Without this test, ir : voy would turn vivir into vivvoy."""
    kept = len(row.lemma) - sum(end - start for start, end, _ in changes(row.lemma, row.form))
    return kept >= _SHORTEST_STEM


class WordList:
    """All the forms that are known, as tables."""

    def __init__(self, rows: Iterable[Row], learnt: Container[tuple[Place, str]]) -> None:
        """`learnt` has the cells and forms that the model was trained on."""
        self.tables: dict[str, Table] = defaultdict(dict)
        self.lemmas_with: dict[Bundle, list[str]] = defaultdict(list)
        # Those of them whose form the model has not learnt, and which can be a pattern for others.
        self.news: dict[Bundle, list[str]] = defaultdict(list)
        for row in rows:
            table, bundle = self.tables[row.lemma], as_bundle(row.tags)
            if bundle not in table:
                table[bundle] = row.form
                self.lemmas_with[bundle].append(row.lemma)
                if (row.cell, row.form) not in learnt and _keeps_a_stem(row):
                    self.news[bundle].append(row.lemma)
        forms = (form for table in self.tables.values() for form in table.values())
        self.grams: set[str] = set().union(*map(grams_of, forms))

    def novelty(self, bundle: Bundle) -> float:
        """Roughly, the share of a cell's examples that the model has not learnt."""
        return len(self.news[bundle]) / (len(self.lemmas_with[bundle]) + 1)

    def most_alike(self, lemma: str, known: Table) -> dict[str, float]:
        """Other lemmas with several forms, and how often they change as this one does."""
        votes: Counter[str] = Counter()
        shared: Counter[str] = Counter()
        for bundle, form in known.items():
            edit = edit_between(lemma, form)
            for other in self.lemmas_with.get(bundle, [])[: 10 * MOST_TABLES]:
                shared[other] += 1
                votes[other] += 1 if edit_between(other, self.tables[other][bundle]) == edit else -1
        others = [o for o in dict.fromkeys([*shared, *self.fullest]) if o != lemma]
        likeness = {o: votes[o] / (shared[o] + 1) for o in others if len(self.tables[o]) > 1}
        best = heapq.nlargest(MOST_TABLES, likeness, key=likeness.__getitem__)
        return {other: likeness[other] for other in best}

    @functools.cached_property
    def fullest(self) -> list[str]:
        return heapq.nlargest(MOST_TABLES, self.tables, key=lambda each: len(self.tables[each]))
