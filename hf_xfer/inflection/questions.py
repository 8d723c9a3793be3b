"""Which cells to ask a speaker for next, so that the answers teach the model most."""

import functools
import heapq
import math
import random
from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator, Sequence
from itertools import chain, combinations, islice, zip_longest

from .cells import Bundles, Cell, Place, Tags
from .missing_cells import Proposal, missing_cells
from .open_inflector import OpenInflector
from .paradigms import fill_cells
from .reading.forms import is_absent
from .row import Row
from .tags import DIMENSION

_CANDIDATES, _CANDIDATES_A_QUESTION = 1_000, 10
_OWN_CELL = 1.0  # what an example of the very cell is worth, beside one of all its tags
_LEAST_DOUBT = 0.25  # a form that the model is sure of may still be wrong, and teaches something


def _word_classes(tags: Iterable[str]) -> set[str]:
    """V.PTCP counts as a V."""
    return {tag.partition(".")[0] for tag in tags if DIMENSION.get(tag) == "POS"}


def _classes_by_lemma(rows: Iterable[Row]) -> dict[str, set[str]]:
    classes: dict[str, set[str]] = defaultdict(set)
    for row in (row for row in rows if row.form):
        classes[row.lemma] |= _word_classes(row.tags)
    return classes


def cells_to_ask(bundles: Bundles, rows: Sequence[Row], count: int) -> list[Proposal]:
    """The list's own bundles, and up to `count` that it implies. `rows` are the list."""
    forms = Counter(row.tags for row in rows if row.form)
    refused = {row.tags for row in rows if is_absent(row.gap)} - forms.keys()  # by the speaker
    own = {tags: typed for tags, typed in bundles.items() if tags not in refused}
    # While many bundles have been met only once, many have not been met at all (Good and Turing).
    openness = (sum(forms[tags] <= 1 for tags in own) + 1) / (len(own) + 1)
    implied = [
        each._replace(chance=each.chance ** (2 - openness) * (0.25 + 0.75 * openness))
        for each in missing_cells(own, count and count + len(refused))
        if each.tags not in refused
    ]
    return [*(Proposal(tags, typed, 1.0) for tags, typed in own.items()), *implied]


def _candidates(
    lemmas: Sequence[str],
    cells: Sequence[Proposal],
    rows: Sequence[Row],
    answered: Container[Place],
    count: int,
) -> list[Row]:
    """A sample of the open cells, as even over the bundles as can be.

    A lemma that `rows` show as a noun is not asked for the forms of a verb.
    """
    classes = _classes_by_lemma(rows)
    rng, size = random.Random(0), max(_CANDIDATES, _CANDIDATES_A_QUESTION * count)
    shuffled = rng.sample(lemmas, len(lemmas))

    def open_cells(cell: Proposal) -> Iterator[Row]:
        wanted, start = _word_classes(cell.tags), rng.randrange(len(lemmas))
        for at in range(len(lemmas)):
            lemma = shuffled[start - at]
            fits = not wanted or not classes[lemma] or wanted & classes[lemma]
            if fits and (lemma, cell.tags) not in answered:
                yield Row(lemma, "", cell.tags, typed_tags=cell.typed)

    rounds = zip_longest(*map(open_cells, rng.sample(cells, len(cells))))
    return list(islice(filter(None, chain.from_iterable(rounds)), size))


def _lessons(tags: Tags) -> dict[Hashable, float]:
    """What a form in this cell is an example of, and how much of knowing the cell each part is.

    The parts are the cell itself, each tag, and each two tags together.
    """
    pairs = list(combinations(tags, 2))
    return {
        **dict.fromkeys(tags, 1 / len(tags)),
        **dict.fromkeys(pairs, 1 / max(1, len(pairs))),
        frozenset(tags): _OWN_CELL,
    }


def _importance(cells: Sequence[Proposal], rows: Sequence[Row]) -> dict[Hashable, float]:
    """For each lesson, how many forms of the list's lemmas depend on it."""
    in_class = Counter(chain.from_iterable(_classes_by_lemma(rows).values()))
    importance: dict[Hashable, float] = defaultdict(float)
    for cell in cells:
        lemmas = max(
            (in_class[each] for each in _word_classes(cell.tags)), default=in_class.total()
        )
        for lesson, share in _lessons(cell.tags).items():
            importance[lesson] += share * cell.chance * (1 + lemmas)
    return importance


def _topics(place: Place) -> tuple[Hashable, ...]:
    """What questions are spread over: the lemma, the cell and the word class."""
    lemma, tags = place
    return lemma, tags, frozenset(_word_classes(tags))


def _most_telling(
    guesses: dict[Place, Cell], cells: Sequence[Proposal], rows: Sequence[Row], count: int
) -> list[Cell]:
    """Choose greedily. Each choice lowers the worth of others with its topics or its tags."""
    exists, importance = {cell.tags: cell.chance for cell in cells}, _importance(cells, rows)
    lessons = functools.cache(_lessons)
    examples = Counter(lesson for row in rows if row.form for lesson in lessons(row.tags))
    asked: Counter[Hashable] = Counter()

    def worth(place: Place) -> float:
        _, tags = place
        # If n examples leave 1 / (n + 1) of a lesson unlearnt, this is what one more takes away.
        gain = sum(
            importance[each] / (examples[each] + 1) / (examples[each] + 2) for each in lessons(tags)
        )
        doubt = _LEAST_DOUBT + 1 - guesses[place].confidence
        repetition = math.prod(1 + asked[topic] for topic in _topics(place))
        return exists[tags] * gain * doubt / math.sqrt(repetition)

    # A worth only falls, so only the one on top of the heap needs bringing up to date.
    heap = sorted((-worth(place), at, place) for at, place in enumerate(guesses))
    chosen: list[Cell] = []
    while heap and len(chosen) < count:
        stale, at, place = heapq.heappop(heap)
        if (fresh := -worth(place)) > stale:
            heapq.heappush(heap, (fresh, at, place))
            continue
        chosen.append(guesses[place])
        asked.update(_topics(place))
        examples.update(lessons(place[1]).keys())
    return chosen


def next_questions(
    inflector: OpenInflector,
    lemmas: Sequence[str],
    cells: Sequence[Proposal],
    given: Sequence[Row],
    count: int,
    skipped: Iterable[Place] = (),
) -> list[Cell]:
    """Up to `count` open cells with the model's guesses, the most useful first."""
    rows = [*inflector.lexicon, *given]
    answered = {*skipped, *(row.cell for row in rows if row.form or is_absent(row.gap))}
    sample = _candidates(lemmas, cells, rows, answered, count)
    cells_guessed = fill_cells(inflector, sample, given, quietly=True)  # few of them are shown
    guesses = zip((row.cell for row in sample), cells_guessed, strict=True)
    return _most_telling(dict(guesses), cells, rows, count)
