"""What known forms say about a cell that is not known.

They suggest forms by analogy. If piensa is known and the cell of piensan is asked, then
canta : cantan :: piensa gives it. The first pair may come from another lemma's table, from other
cells of this one, or from the model's own guesses, pensa : pensan. A form that the model has not
learnt also speaks for its cell in other lemmas: cantar : cantan :: bailar gives bailan.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from rapidfuzz.distance import Postfix

from .analogies import changed_letters, changes, solve
from .features import (
    GUESSED,
    OTHER_LEMMA,
    SAME_CELL,
    SAME_LEMMA,
    Analogy,
    Doubts,
    Evidence,
    Merits,
    Vote,
)
from .word_list import GRAM, MOST_TABLES, Bundle, Table, WordList, grams_of

if TYPE_CHECKING:
    from ..prediction import Candidate

Guesses = Mapping[Bundle, Sequence["Candidate"]]  # the model's, best first

# These keep the work for a cell the same however long the word list is.
_NEAREST_CELLS, _MOST_PAIRS = 6, 4
_LIKENESS = 3  # a lemma that inflects just like ours is worth so many shared last letters
# One new form against four learnt ones is more likely an exception than a rule that was missed.
_LEAST_NOVELTY = 0.2
_FARTHEST_GAP, _LEAST_PROBABILITY = 4, 1e-4


class _Pair(NamedTuple):
    kind: int
    a: str
    b: str
    is_shifted: bool = False
    likeness: float = 0.0
    surprise: float = 0.0
    shared_ending: int = 0


class PartialTable:
    """A lemma's known forms, beside the model's guesses for those cells and for the others."""

    def __init__(self, lemma: str, known: Table, guesses: Guesses, words: WordList) -> None:
        self.lemma, self.known, self.guesses, self.words = lemma, known, guesses, words
        self.alike = words.most_alike(lemma, known)
        self.guessed = {bundle: guesses[bundle][0].form for bundle in known}
        self.share_right = sum(self.guessed[b] == known[b] for b in known) / max(1, len(known))
        self.grams = grams_of(lemma).union(*map(grams_of, known.values()))
        # For each stretch of letters, the known cells where the model lacked it or added it.
        self.corrections: dict[str, list[tuple[Bundle, int]]] = defaultdict(list)
        for bundle, form in known.items():
            real, guessed = grams_of(form), grams_of(self.guessed[bundle])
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

    def _same_cell_pairs(self, asked: Bundle) -> list[_Pair]:
        """New forms of this cell, each after its lemma, from the lemmas that end most like ours."""
        if self.words.novelty(asked) < _LEAST_NOVELTY:
            return []
        pairs = (
            _Pair(
                SAME_CELL,
                other,
                self.words.tables[other][asked],
                likeness=self.alike.get(other, 0.0),
                shared_ending=Postfix.similarity(other, self.lemma),
            )
            for other in self.words.news[asked][: 10 * MOST_TABLES]
        )
        return heapq.nlargest(
            2 * _MOST_PAIRS, pairs, key=lambda pair: pair.shared_ending + _LIKENESS * pair.likeness
        )

    def _nearest(self, asked: Bundle) -> list[Bundle]:
        """The known cells that are nearest in their tags, and in the model's guesses."""
        guess = grams_of(self.guesses[asked][0].form)
        return heapq.nsmallest(
            _NEAREST_CELLS,
            self.known,
            key=lambda b: len(b ^ asked) + len(grams_of(self.guessed[b]) ^ guess) / GRAM,
        )

    def evidence(self, asked: Bundle, confidence: float) -> Evidence:
        """`confidence` is that of the model's best guess for this cell."""
        chances = {guess.form: guess.probability for guess in reversed(self.guesses[asked])}
        forms = {form: at for at, form in enumerate(reversed(chances))}
        votes, nearest = [], self._nearest(asked)
        starts = [(self.known[b], len(b ^ asked), list(self._pairs(b, asked))) for b in nearest]
        for form, distance, pairs in [*starts, (self.lemma, 1, self._same_cell_pairs(asked))]:
            for kind, a, b, is_shifted, likeness, surprise, shared_ending in pairs:
                if solution := solve(a, b, form):
                    analogy = Analogy(
                        math.log(distance),
                        math.log1p(changed_letters(a, b)),
                        math.log1p(len(changes(a, form))),
                        min(solution.gap, _FARTHEST_GAP) / _FARTHEST_GAP,
                        a == form,
                        is_shifted,
                        likeness,
                        surprise,
                        math.log(len(pairs)),
                        math.log1p(shared_ending),
                        (kind == SAME_CELL) * self.words.novelty(asked),
                        (kind == SAME_CELL) * confidence,
                    )
                    votes.append(Vote(forms.setdefault(solution.form, len(forms)), kind, analogy))
        if not (votes or self.known):  # then nothing speaks against the model's best guess
            forms = {self.guesses[asked][0].form: 0}
        clipped = min(max(confidence, 0.01), 0.99)
        doubts = Doubts(
            1,
            math.log(clipped / (1 - clipped)),
            self.share_right,
            math.log1p(len(self.known)),
            math.log(min((distance for _, distance, _ in starts), default=1)),
            math.log(len(forms)),
            not self.known,
            self.words.novelty(asked),
        )
        merits = self._merits(asked, forms, chances)
        is_vouched_for = confidence > 0 or bool(self.words.news[asked])
        return Evidence(list(forms), merits, votes, doubts, is_vouched_for)

    def _merits(
        self, asked: Bundle, forms: Iterable[str], chances: dict[str, float]
    ) -> list[Merits]:
        best = self.guesses[asked][0].form
        nearness = {bundle: math.exp(-len(bundle ^ asked)) for bundle in self.known}
        total, novelty = sum(nearness.values()) or 1, self.words.novelty(asked)
        others = self.words.lemmas_with.get(asked, [])[:MOST_TABLES]
        usual = self.grams.union(*(grams_of(self.words.tables[other][asked]) for other in others))
        growth = sum(n * (len(self.known[b]) - len(self.guessed[b])) for b, n in nearness.items())
        merits = []
        for form in forms:
            log_probability = math.log(max(chances.get(form, 0), _LEAST_PROBABILITY))
            grams = grams_of(form)
            corrections = [self.corrections[gram] for gram in grams if gram in self.corrections]
            merits.append(
                Merits(
                    log_probability,
                    log_probability * self.share_right,
                    log_probability * novelty,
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
