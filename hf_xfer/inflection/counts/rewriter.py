"""Rewriting one word as another, by copying, deleting and inserting letters from left to right."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from ..calibration import Floats
from ..cells import Tags
from .mixture import Context, Mixture

# Any other action is the letter that it inserts. Copying at the end of the word finishes it.
COPY, DELETE = "copy", "delete"
_FAR = 6  # letters to the end of the word, from which on distances count as alike
_BEAMS, _WORST_SHARE = 4, 0.01


class Pair(NamedTuple):
    old: str
    new: str
    tags: Tags = ()


Way = tuple[Pair, tuple[str, ...]]  # with the actions that rewrite it


class State(NamedTuple):
    word: str
    tags: Tags
    read: int = 0  # letters of `word`
    written: str = ""
    deleted: str = ""  # since the last copy
    inserted: str = ""  # likewise

    def letter_of(self, action: str) -> str:
        """What `action` would write."""
        if action == COPY:
            return self.word[self.read : self.read + 1]
        return "" if action == DELETE else action

    def after(self, action: str) -> "State":
        word, tags, read, written, deleted, inserted = self
        if action == COPY:
            return State(word, tags, read + 1, written + word[read : read + 1])
        if action == DELETE:
            return State(word, tags, read + 1, written, deleted + word[read], inserted)
        return State(word, tags, read, written + action, deleted, inserted + action)

    def contexts(self) -> list[Context]:
        word, tags, read, written, deleted, inserted = self
        before, ahead = word[:read], word[read:]
        is_end, left = not ahead, min(len(ahead), _FAR)
        phase = 2 if inserted else 1 if deleted else 0
        stem = before[: read - len(deleted)]
        # The change so far, and where it is. Near the end of a word, its ending says where.
        change = deleted, inserted, ahead if left < _FAR else not stem
        place = phase, left, min(read, 3)
        contexts: list[Context] = [
            (0, phase, is_end),
            (1, place),
            (2, phase, ahead[:1], left),
            (3, inserted, before[-1:], ahead[:1]),
            (4, inserted, deleted[-1:], ahead[:2]),
            (5, inserted, before[-2:], ahead[:2], phase),
            (6, inserted, deleted[-1:], ahead[:4]),
            (7, inserted, deleted, ahead),
            (8, phase, is_end, written[-1:]),
            (9, phase, is_end, written[-2:]),
            (10, phase, ahead[:1], written[-3:]),
            (11, phase, ahead[:1], written[-5:]),
            (12, change),
            (13, change, stem[-1:]),
            (14, change, stem[-2:]),
            (15, inserted, deleted, before, ahead[:1]),
            (16, inserted, deleted, before, ahead),
        ]
        if tags:
            contexts += [
                (17, tags, place),
                (18, tags, phase, ahead[:1], left),
                (19, tags, inserted, is_end, bool(stem), phase),
                (20, tags, phase, is_end, written[-2:]),
                (21, tags, change),
                (22, tags, change, stem[-1:]),
                (23, tags, change, stem[-2:]),
            ]
        for tag in tags:
            contexts += [(24, tag, place), (25, tag, change), (26, tag, phase, left, written[-2:])]
        return contexts


def actions_of(pair: Pair, shortest_copy: int = 1) -> tuple[str, ...]:
    """A way from one word to the other, with long stretches copied."""
    actions: list[str] = []
    read = written = 0
    *stretches, end = SequenceMatcher(None, pair.old, pair.new, False).get_matching_blocks()
    for old, new, size in [*(each for each in stretches if each.size >= shortest_copy), end]:
        actions += [*[DELETE] * (old - read), *pair.new[written:new], *[COPY] * size]
        read, written = old + size, new + size
    return (*actions, COPY)


def _flat_steps(ways: Iterable[Way]) -> tuple[list[int], list[State], list[str]]:
    """For each step of all ways: the number of its way, its state and its action."""
    numbers: list[int] = []
    states: list[State] = []
    all_actions: list[str] = []
    for number, (pair, actions) in enumerate(ways):
        numbers += [number] * len(actions)
        states += accumulate(actions[:-1], State.after, initial=State(pair.old, pair.tags))
        all_actions += actions
    return numbers, states, all_actions


class Rewriter:
    """Learns from `pairs`. Each belongs to a fold, which a prediction can be made `without`."""

    def __init__(self, pairs: Sequence[Pair], folds: Sequence[int]) -> None:
        self.owners, states, actions = _flat_steps((pair, actions_of(pair)) for pair in pairs)
        step_folds = [folds[owner] for owner in self.owners]
        self.mixture = Mixture(map(State.contexts, states), actions, step_folds)

    def step_chances(self) -> list[Floats]:
        """The probability of each step of each pair, from the other folds."""
        return np.split(self.mixture.own_chances(), np.flatnonzero(np.diff(self.owners)) + 1)

    def log_probabilities(self, pairs: Sequence[Pair], without: int | None = None) -> Floats:
        # One shared letter may be chance, as the i of partir and partíais, so both ways count.
        ways = [dict.fromkeys([actions_of(pair), actions_of(pair, 2)]) for pair in pairs]
        owners, states, actions = _flat_steps(
            (pair, way) for pair, own in zip(pairs, ways, strict=True) for way in own
        )
        chances = self.mixture.predict(map(State.contexts, states), without)
        actual = chances[np.arange(len(actions)), self.mixture.numbered(actions)]
        firsts = np.cumsum([0, *map(len, ways)])[:-1]
        return np.logaddexp.reduceat(np.bincount(owners, np.log(actual)), firsts)

    def surprises(
        self, pairs: Sequence[Pair], without: int, count: int
    ) -> list[list[tuple[int, list[str]]]]:
        """The most surprising places in each new word, and the letters that were expected there."""
        owners, states, actions = _flat_steps((pair, actions_of(pair)) for pair in pairs)
        chances = self.mixture.predict(map(State.contexts, states), without)
        actual = chances[np.arange(len(actions)), self.mixture.numbered(actions)]

        def expected(at: int, least: float) -> tuple[int, list[str]]:
            likely = np.flatnonzero(chances[at, :-1] > max(0.05, least))
            letters = [states[at].letter_of(self.mixture.outcomes[each]) for each in likely]
            return len(states[at].written), letters

        # A wrong letter may be a possible one, and surprise only at the next step.
        return [
            [
                expected(at, actual[step])
                for step in first + actual[first:last].argsort(kind="stable")[:count]
                for at in range(max(first, step - 1), step + 1)
            ]
            for first, last in pairwise(np.searchsorted(owners, range(len(pairs) + 1)))
        ]

    def search(self, starts: Sequence[State], without: int | None = None) -> list[dict[str, float]]:
        """For each start, the likeliest new words and their probabilities, by beam search."""
        found: list[dict[str, float]] = [defaultdict(float) for _ in starts]
        best = np.zeros(len(starts))  # the probability of each one's best finished word
        beam = [(1.0, owner, state) for owner, state in enumerate(starts)]
        while beam:
            chances = self.mixture.predict((state.contexts() for *_, state in beam), without)
            totals = chances[:, :-1] * np.array([chance for chance, *_ in beam])[:, None]
            owners, leading = [owner for _, owner, _ in beam], best.copy()
            np.maximum.at(leading, owners, totals.max(1))
            kept = totals > _WORST_SHARE * leading[owners, None]
            following = defaultdict(list)
            for (at, number), chance in zip(
                np.argwhere(kept).tolist(), totals[kept].tolist(), strict=True
            ):
                (_, owner, state), action = beam[at], self.mixture.outcomes[number]
                is_end = state.read == len(state.word)
                if is_end and action == COPY:
                    found[owner][state.written] += chance
                    best[owner] = max(best[owner], chance)
                elif not (is_end and action == DELETE) and len(state.written) < _longest(state):
                    following[owner].append((chance, state, action))
            beam = [
                (chance, owner, state.after(action))
                for owner, options in following.items()
                for chance, state, action in heapq.nlargest(_BEAMS, options)
            ]
        return found


def _longest(state: State) -> int:
    return 2 * len(state.word) + 32
