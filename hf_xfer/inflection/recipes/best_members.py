"""The members of one run of the `best` recipe, and the rows that each trains on in an epoch."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..folds import Fold, choose_folds, giveaways
from ..word_lists import Row
from .best import BestJob, steps_per_epoch
from .hallucination import Hallucinator

Indices = NDArray[np.int64]
Mask = NDArray[np.bool_]

_HALLUCINATED_ROWS = 6_000
_FOLD_EPOCHS = 2 / 3  # a member leaves out its fold for this share of the epochs


def judged_epoch(job: BestJob) -> int:
    """Members are judged on their folds as this epoch leaves them, and then learn those too."""
    return max(1, round(_FOLD_EPOCHS * job.settings.epochs)) - 1


@dataclass(frozen=True)
class Member:
    job: BestJob
    index: int  # a member that reads the source shares this, and its fold, with one that does not
    reads_source: bool
    fold: Fold
    target_rows: list[Row]  # the real ones, then made-up ones
    source_rows: list[Row]
    # These two are masks over `rows`.
    reveals_fold: Mask
    reveals_dev: Mask

    @property
    def seed(self) -> list[int]:
        return [self.job.seed, self.index, self.reads_source]

    @property
    def rows(self) -> list[Row]:
        return self.target_rows + self.source_rows

    def usable(self, epoch: int) -> Indices:
        is_holding_out = epoch <= judged_epoch(self.job)
        return np.flatnonzero(~(self.reveals_dev | (self.reveals_fold & is_holding_out)))

    def draw(self, epoch: int) -> Indices:
        """The places in `rows` of an epoch's examples. The source's share falls to nothing."""
        settings = self.job.settings
        size = steps_per_epoch(self.job) * settings.batch_size
        rng, usable = np.random.default_rng([*self.seed, epoch]), self.usable(epoch)
        ends = [len(self.job.training.target), len(self.target_rows)]
        real, made_up, source = np.split(usable, usable.searchsorted(ends))
        chosen: NDArray[Any] = np.where(
            rng.random(size) < settings.hallucination,
            rng.choice(made_up, size),
            rng.choice(real, size),
        )
        if len(source):
            progress = (epoch + np.arange(size) / size) / settings.epochs
            share = settings.source_share * (1 - progress**4)
            np.copyto(chosen, rng.choice(source, size), where=rng.random(size) < share)
        return chosen


def choose_members(job: BestJob) -> list[Member]:
    """`members` that learn the target alone, each followed by a twin that reads any source too."""
    target, source = job.training.target, job.training.source
    shows_dev = _source_giveaways(job, job.dev, frozenset())
    members = []
    for index, fold in enumerate(choose_folds(target, job.dev, job.settings.members, job.seed)):
        kept = [row for row in target if not fold.holds(row)]
        held_out = [row for row in target if fold.holds(row)]
        # Even the letters and stems that go into a made-up row must not come from the fold.
        rng, count = random.Random(f"{job.seed} {index}"), max(_HALLUCINATED_ROWS, len(kept))
        early = _made_up(kept, kept, count, rng)
        late = _made_up(held_out, target, count * len(held_out) // len(kept), rng)
        own = target + early + late
        in_fold = np.array([*map(fold.holds, target), *[False] * len(early), *[True] * len(late)])
        in_dev = np.zeros_like(in_fold)  # the job's dev rows have no cell of the target
        members.append(Member(job, index, False, fold, own, [], in_fold, in_dev))
        if source:
            in_fold = np.append(in_fold, _source_giveaways(job, held_out, fold.lemmas))
            in_dev = np.append(in_dev, shows_dev)
            members.append(Member(job, index, True, fold, own, source, in_fold, in_dev))
    return members


def _made_up(origins: list[Row], learnt: list[Row], count: int, rng: random.Random) -> list[Row]:
    """`count` rows with the affixes of `origins`, on stems like those of `learnt`."""
    if not origins:
        return []
    hallucinate = Hallucinator(learnt, rng)
    return [hallucinate(origins[index % len(origins)]) for index in range(count)]


def _source_giveaways(job: BestJob, held_out: Sequence[Row], lemmas: frozenset[str]) -> Mask:
    source = job.training.source
    found = np.array(giveaways(source, held_out, lemmas), bool)
    if job.condition.reads_source and len(job.unperturbed_source) == len(source):
        # A perturbation may respell a held-out row, and leave enough of it to learn from.
        found |= np.array(giveaways(job.unperturbed_source, held_out, lemmas), bool)
    return found
