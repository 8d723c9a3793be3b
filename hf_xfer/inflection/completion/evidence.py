"""What the known forms of a lemma say about one of its other cells.

They suggest forms by analogy. If piensa is known and the cell of piensan is asked, then
canta : cantan :: piensa gives it. The first pair may come from another lemma's table, from other
cells of this one, or from the model's own guesses, pensa : pensan.
"""

import functools
import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ..edits import edit_between
from ..row import Row
from .analogies import changed_letters, changes, solve

if TYPE_CHECKING:
    from ..prediction import Candidate

Bundle = frozenset[str]
Table = dict[Bundle, str]
Guesses = Mapping[Bundle, Sequence["Candidate"]]  # the model's, best first

# These keep the work for a cell the same however long the word list is.
_NEAREST_CELLS, _MOST_TABLES, _MOST_PAIRS = 6, 30, 4
_GRAM, _FARTHEST_GAP, _LEAST_PROBABILITY = 3, 4, 1e-4
GUESSED, OTHER_LEMMA, SAME_LEMMA = KINDS = range(3)  # where an analogy's first pair comes from


def as_bundle(tags: Sequence[str]) -> Bundle:
    """A tag that stands twice makes another cell, as PRF;PRF does in Albanian."""
    return frozenset(tag + ";" * tags[:at].count(tag) for at, tag in enumerate(tags))


class Analogy(NamedTuple):
    """How far to trust one analogy `a : b :: known : suggestion`."""

    differing_tags: float  # between the known cell and the asked one
    change_to_b: float
    change_to_known: float
    gap: float
    is_unchanged: float  # `a` is the known form
    is_shifted: float  # `a` and `b` are in other cells, which differ in the same tags
    likeness: float  # of the two lemmas, by the cells known for both
    guess_surprise: float  # of `b`, if it is a guess
    rivals: float  # how many pairs speak from the same known form


class Merits(NamedTuple):
    """What speaks for one suggested form, beside its analogies."""

    log_probability: float
    trusted_log_probability: float  # times the share of known forms that the model gets right
    is_best_guess: float
    is_no_guess: float
    # The rest are about its stretches of three letters.
    corrected: float  # in known forms but not in their guesses, less the reverse
    corrected_nearby: float  # the same, with most weight on the cells nearest in tags
    strange: float  # those found nowhere in the lemma, its known forms or the word list
    foreign: float  # those found in neither this lemma's forms nor the nearest cells of others
    length_gap: float


class Doubts(NamedTuple):
    """What speaks for none of the suggestions being right."""

    constant: float
    confidence_odds: float  # of the model's own best guess
    share_right: float
    known_forms: float
    differing_tags: float  # from the nearest known cell
    suggestions: float


class Vote(NamedTuple):
    suggestion: int
    kind: int
    analogy: Analogy


class Evidence(NamedTuple):
    forms: list[str]
    merits: list[Merits]
    votes: list[Vote]
    doubts: Doubts
    is_vouched_for: bool  # false for a cell with a tag that the model never saw


@functools.lru_cache(maxsize=20_000)
def _grams(word: str) -> frozenset[str]:
    padded = f"\n{word}\n"
    return frozenset(padded[at : at + _GRAM] for at in range(len(padded) - _GRAM + 1))


class WordList:
    """All the forms that are known, as tables."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self.tables: dict[str, Table] = defaultdict(dict)
        self.lemmas_with: dict[Bundle, list[str]] = defaultdict(list)
        for row in rows:
            table, bundle = self.tables[row.lemma], as_bundle(row.tags)
            if bundle not in table:
                table[bundle] = row.form
                self.lemmas_with[bundle].append(row.lemma)
        forms = (form for table in self.tables.values() for form in table.values())
        self.grams: set[str] = set().union(*map(_grams, forms))

    def most_alike(self, lemma: str, known: Table) -> dict[str, float]:
        """Other lemmas with several forms, and how often they change as this one does."""
        votes: Counter[str] = Counter()
        shared: Counter[str] = Counter()
        for bundle, form in known.items():
            edit = edit_between(lemma, form)
            for other in self.lemmas_with.get(bundle, [])[: 10 * _MOST_TABLES]:
                shared[other] += 1
                votes[other] += 1 if edit_between(other, self.tables[other][bundle]) == edit else -1
        others = [o for o in dict.fromkeys([*shared, *self.fullest]) if o != lemma]
        likeness = {o: votes[o] / (shared[o] + 1) for o in others if len(self.tables[o]) > 1}
        best = heapq.nlargest(_MOST_TABLES, likeness, key=likeness.__getitem__)
        return {other: likeness[other] for other in best}

    @functools.cached_property
    def fullest(self) -> list[str]:
        return heapq.nlargest(_MOST_TABLES, self.tables, key=lambda each: len(self.tables[each]))


class _Pair(NamedTuple):
    kind: int
    a: str
    b: str
    is_shifted: bool = False
    likeness: float = 0.0
    surprise: float = 0.0


class PartialTable:
    """A lemma's known forms, beside the model's guesses for those cells and for the others."""

    def __init__(self, lemma: str, known: Table, guesses: Guesses, words: WordList) -> None:
        self.lemma, self.known, self.guesses, self.words = lemma, known, guesses, words
        self.alike = words.most_alike(lemma, known)
        self.guessed = {bundle: guesses[bundle][0].form for bundle in known}
        self.share_right = sum(self.guessed[b] == known[b] for b in known) / len(known)
        self.grams = _grams(lemma).union(*map(_grams, known.values()))
        # For each stretch of letters, the known cells where the model lacked it or added it.
        self.corrections: dict[str, list[tuple[Bundle, int]]] = defaultdict(list)
        for bundle, form in known.items():
            real, guessed = _grams(form), _grams(self.guessed[bundle])
            for gram in real ^ guessed:
                self.corrections[gram].append((bundle, 1 if gram in real else -1))
        self._shifted: dict[tuple[Bundle, Bundle], list[_Pair]] = {}

    def _shifted_pairs(self, lost: Bundle, gained: Bundle) -> list[_Pair]:
        """Pairs of forms whose bundles differ in just these tags."""
        if (lost, gained) not in self._shifted:
            tables = [(SAME_LEMMA, self.known, 0.0)]
            tables += [(OTHER_LEMMA, self.words.tables[o], x) for o, x in self.alike.items()]
            pairs: list[_Pair] = []
            for kind, table, likeness in tables[: 2 * _MOST_PAIRS]:
                found = [
                    _Pair(kind, a, table[other], True, likeness)
                    for bundle, a in table.items()
                    if lost <= bundle and (other := bundle - lost | gained) in table
                    if gained.isdisjoint(bundle)
                ]
                pairs += found[: _MOST_PAIRS if kind == SAME_LEMMA else 1]
            self._shifted[lost, gained] = pairs[: 2 * _MOST_PAIRS]
        return self._shifted[lost, gained]

    def _pairs(self, start: Bundle, asked: Bundle) -> Iterator[_Pair]:
        for guess in self.guesses[asked][:2]:
            surprise = -math.log(max(guess.probability, _LEAST_PROBABILITY))
            yield _Pair(GUESSED, self.guessed[start], guess.form, surprise=surprise)
        tables = ((self.words.tables[other], likeness) for other, likeness in self.alike.items())
        exact = [
            _Pair(OTHER_LEMMA, table[start], table[asked], likeness=likeness)
            for table, likeness in tables
            if start in table and asked in table
        ][: 2 * _MOST_PAIRS]
        yield from exact
        for pair in self._shifted_pairs(start - asked, asked - start):
            if pair.kind == SAME_LEMMA or len(exact) < _MOST_PAIRS:
                yield pair

    def _nearest(self, asked: Bundle) -> list[Bundle]:
        """The known cells that are nearest in their tags, and in the model's guesses."""
        guess = _grams(self.guesses[asked][0].form)
        return heapq.nsmallest(
            _NEAREST_CELLS,
            self.known,
            key=lambda b: len(b ^ asked) + len(_grams(self.guessed[b]) ^ guess) / _GRAM,
        )

    def evidence(self, asked: Bundle, confidence: float) -> Evidence:
        """`confidence` is that of the model's best guess for this cell."""
        chances = {guess.form: guess.probability for guess in reversed(self.guesses[asked])}
        forms = {form: at for at, form in enumerate(reversed(chances))}
        votes, nearest = [], self._nearest(asked)
        for start in nearest:
            form, pairs = self.known[start], list(self._pairs(start, asked))
            for kind, a, b, is_shifted, likeness, surprise in pairs:
                if solution := solve(a, b, form):
                    analogy = Analogy(
                        math.log(len(start ^ asked)),
                        math.log1p(changed_letters(a, b)),
                        math.log1p(len(changes(a, form))),
                        min(solution.gap, _FARTHEST_GAP) / _FARTHEST_GAP,
                        a == form,
                        is_shifted,
                        likeness,
                        surprise,
                        math.log(len(pairs)),
                    )
                    votes.append(Vote(forms.setdefault(solution.form, len(forms)), kind, analogy))
        clipped = min(max(confidence, 0.01), 0.99)
        doubts = Doubts(
            1,
            math.log(clipped / (1 - clipped)),
            self.share_right,
            math.log(len(self.known)),
            math.log(min(len(start ^ asked) for start in nearest)),
            math.log(len(forms)),
        )
        merits = self._merits(asked, forms, chances)
        return Evidence(list(forms), merits, votes, doubts, confidence > 0)

    def _merits(
        self, asked: Bundle, forms: Iterable[str], chances: dict[str, float]
    ) -> list[Merits]:
        best = self.guesses[asked][0].form
        nearness = {bundle: math.exp(-len(bundle ^ asked)) for bundle in self.known}
        total = sum(nearness.values())
        others = self.words.lemmas_with.get(asked, [])[:_MOST_TABLES]
        usual = self.grams.union(*(_grams(self.words.tables[other][asked]) for other in others))
        growth = sum(n * (len(self.known[b]) - len(self.guessed[b])) for b, n in nearness.items())
        merits = []
        for form in forms:
            log_probability = math.log(max(chances.get(form, 0), _LEAST_PROBABILITY))
            grams = _grams(form)
            corrections = [self.corrections[gram] for gram in grams if gram in self.corrections]
            merits.append(
                Merits(
                    log_probability,
                    log_probability * self.share_right,
                    form == best,
                    form not in chances,
                    sum(math.tanh(sum(sign for _, sign in each)) for each in corrections),
                    sum(nearness[b] * sign for each in corrections for b, sign in each) / total,
                    len(grams - self.grams - self.words.grams),
                    len(grams - usual),
                    math.log1p(abs(len(form) - len(best) - growth / total)),
                )
            )
        return merits
