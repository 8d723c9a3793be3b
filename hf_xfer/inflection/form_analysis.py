"""From a form to its lemma and tags.

Counts from the word list propose a few analyses, by undoing the changes that it shows. The
inflector then says how well each of them leads back to the form.
"""

import copy
import functools
import heapq
import math
import random
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel

from ..models.modeling_inflector import EditInflector
from .cells import Tags
from .counts.cell_guesser import CellGuesser
from .counts.rewriter import Pair, Rewriter, State
from .likelihood import log_probabilities
from .open_inflector import OpenInflector
from .row import Row
from .segments import Segments

_FOLDS, _MOST_EXAMPLES, _FORMS_AT_ONCE = 10, 5_000, 1_000
_LEMMAS_TRIED, _ANALYSES_TRIED, _WORST_SHARE = 4, 5, 0.05


class Analysis(NamedTuple):
    lemma: str
    form: str
    tags: str
    probability: float


class Clues(NamedTuple):
    """What speaks for one analysis. All but the last are log-probabilities."""

    lemma: float  # given the form
    tags: float  # given the lemma and the form
    form: float  # the inflector's, given the lemma and the tags
    is_listed_lemma: float


# Fitted by maximum likelihood on the dev files of Irish, Northern Sami and Ukrainian.
_WEIGHTS = Clues(lemma=0.9, tags=0.6, form=0.6, is_listed_lemma=5.0)
_LEAST_LOG_PROBABILITY = -30.0
Candidates = dict[tuple[str, Tags], Clues]


@functools.lru_cache(maxsize=1)  # a page asks about one form at a time
def _learn(rows: tuple[Row, ...]) -> tuple[Segments, Rewriter, CellGuesser]:
    segments = Segments(rows)
    pairs = sorted({Pair(*segments.packed(row)[:3]) for row in rows})
    pairs = random.Random(0).sample(pairs, min(len(pairs), _MOST_EXAMPLES))
    folds = [number % _FOLDS for number in range(len(pairs))]
    to_lemma = Rewriter([Pair(form, lemma) for lemma, form, _ in pairs], folds)
    return segments, to_lemma, CellGuesser(pairs, folds)


def _one_member(model: Any) -> Any:
    """Of an ensemble, the member with most weight. It ranks analyses about as well as all do."""
    if not isinstance(model, EditInflector):
        return model
    config = copy.deepcopy(model.config)
    members, chosen = config.members, int(np.argmax(config.member_weights or [1]))
    config.members, config.member_weights, config.spelling_grams = 1, None, 0
    member = EditInflector.unfilled(config)
    weights = {name: each.chunk(members)[chosen] for name, each in model.named_parameters()}
    member.load_state_dict(weights, assign=True)
    return member


class Analyzer:
    def __init__(self, inflector: OpenInflector, lemmas: Sequence[str] = ()) -> None:
        """With `lemmas`, no other lemma is proposed."""
        rows = inflector.lexicon or _inflected_sample(inflector, lemmas)
        self.inflector, self.scorer = inflector, _one_member(inflector.model)
        self.segments, self.to_lemma, self.to_tags = _learn(tuple(rows))
        self.lemmas = {self.segments.pack(lemma): lemma for lemma in lemmas}
        self.attested: dict[str, list[Row]] = defaultdict(list)
        for row in inflector.lexicon:
            if not lemmas or self.segments.pack(row.lemma) in self.lemmas:
                self.attested[row.form].append(row)
        self.spellings = {self.segments.pack(row.lemma): row.lemma for row in rows} | self.lemmas
        self.has_spaced_lemmas = 2 * sum(" " in row.lemma for row in rows) > len(rows)

    def analyze(self, forms: Sequence[str], count: int) -> list[Analysis]:
        """Up to `count` analyses of each form in turn, best first."""
        distinct = list(dict.fromkeys(forms))
        ranked = {}
        for start in range(0, len(distinct), _FORMS_AT_ONCE):
            some = distinct[start : start + _FORMS_AT_ONCE]
            for form, found in zip(some, self.candidates(some, count), strict=True):
                ranked[form] = self._ranked(form, found)[:count]
        return [analysis for form in forms for analysis in ranked[form]]

    def candidates(self, forms: Sequence[str], count: int) -> list[Candidates]:
        packed = list(map(self.segments.pack, forms))
        proposals = [
            (at, Pair(lemma, packed[at]), log_chance)
            for at, lemmas in enumerate(self._lemmas(packed))
            for lemma, log_chance in lemmas.items()
        ]
        count = max(count, _ANALYSES_TRIED)
        bundles = self.to_tags.guess([pair for _, pair, _ in proposals], count)
        counted: list[Candidates] = [{} for _ in forms]
        for (at, pair, log_chance), chances in zip(proposals, bundles, strict=True):
            lemma = self._spelling(pair.old)
            for tags, chance in chances.items():
                is_listed = lemma in self.inflector.lemmas
                counted[at][lemma, tags] = Clues(log_chance, math.log(chance), 0.0, is_listed)
        shortlists = [_shortlist(each, count) for each in counted]
        rows = [
            Row(lemma, form, tags, typed_tags=self._typed(tags))
            for form, shortlist in zip(forms, shortlists, strict=True)
            for lemma, tags in shortlist
        ]
        tokenizer, language = self.inflector.tokenizer, self.inflector.language
        scores = iter(log_probabilities(self.scorer, tokenizer, rows, language))
        return [
            {
                key: clues._replace(form=max(next(scores), _LEAST_LOG_PROBABILITY))
                for key, clues in own.items()
            }
            | {row.cell: Clues(0.0, 0.0, 0.0, True) for row in self.attested.get(form, ())}
            for form, own in zip(forms, shortlists, strict=True)
        ]

    def _lemmas(self, forms: list[str]) -> list[dict[str, float]]:
        """The likeliest lemmas of each form, and their log-probabilities."""
        found = self.to_lemma.search([State(form, ()) for form in forms])
        if not self.lemmas:
            best = [
                heapq.nlargest(_LEMMAS_TRIED, filter(str.strip, f), key=f.__getitem__)
                for f in found
            ]
            return [
                {lemma: math.log(chances[lemma]) for lemma in lemmas} or {form: 0.0}
                for form, chances, lemmas in zip(forms, found, best, strict=True)
            ]
        listed, pairs = list(self.lemmas), []
        for form, chances in zip(forms, found, strict=True):
            guess = max(chances, key=chances.__getitem__, default=form)
            nearest = process.extract(guess, listed, scorer=Indel.normalized_similarity)
            lemmas = [*filter(self.lemmas.__contains__, chances), *(each for each, *_ in nearest)]
            pairs += [Pair(form, lemma) for lemma in dict.fromkeys(lemmas)]
        by_form: dict[str, dict[str, float]] = defaultdict(dict)
        for pair, score in zip(pairs, self.to_lemma.log_probabilities(pairs).tolist(), strict=True):
            by_form[pair.old][pair.new] = score
        return [by_form[form] for form in forms]

    def _spelling(self, packed: str) -> str:
        """A lemma as the word list would write it. It may have no spaces where its forms do."""
        if packed in self.spellings:
            return self.spellings[packed]
        spaced = self.segments.unpack(packed)
        is_joined = self.segments.pattern and not self.has_spaced_lemmas
        return spaced.replace(" ", "") if is_joined else spaced.strip()

    def _typed(self, tags: Tags) -> str:
        return self.inflector.bundles.get(tags) or ";".join(tags)

    def _ranked(self, form: str, candidates: Candidates) -> list[Analysis]:
        scores = np.array(list(candidates.values()), float) @ np.array(_WEIGHTS)
        shares = np.exp(scores - np.logaddexp.reduce(scores)).tolist()
        analyses = [
            Analysis(lemma, form, self._typed(tags), share)
            for (lemma, tags), share in zip(candidates, shares, strict=True)
        ]
        return sorted(analyses, key=lambda analysis: -analysis.probability)


def _shortlist(candidates: Candidates, count: int) -> Candidates:
    """The few that are worth the inflector's time."""
    scores = {key: float(np.dot(clues, _WEIGHTS)) for key, clues in candidates.items()}
    best = heapq.nlargest(count, scores, key=scores.__getitem__)
    least = scores[best[0]] + math.log(_WORST_SHARE)
    return {key: candidates[key] for key in best if scores[key] >= least}


def _inflected_sample(inflector: OpenInflector, lemmas: Sequence[str]) -> list[Row]:
    """The model's own forms of `lemmas` stand in for a word list that it came without."""
    bundles = list(inflector.bundles.items())
    size = len(lemmas) * len(bundles)
    places = random.Random(0).sample(range(size), min(size, _MOST_EXAMPLES))
    rows = [
        Row(lemmas[place // len(bundles)], "", tags, typed_tags=typed)
        for place in places
        for tags, typed in [bundles[place % len(bundles)]]
    ]
    found = inflector.predict(rows)
    return [row._replace(form=best.form) for row, (best,) in zip(rows, found, strict=True)]
