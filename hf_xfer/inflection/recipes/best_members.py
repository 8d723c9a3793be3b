"""The members of one run of the `best` recipe, and the rows that each trains on in an epoch."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..folds import Fold, choose_folds, giveaways
from ..word_lists import Row
from .best import BestJob, fold_count, members_per_fold, steps_per_epoch
from .hallucination import Hallucinator, Style

Indices = NDArray[np.int64]
Mask = NDArray[np.bool_]

_HALLUCINATED_ROWS = 6_000
# Invented stems suit most languages. Those with vowel harmony do better when letters are only
# swapped, and some when vowels stay as they are. Members take these in turn.
_INVENTING, _SWAPPING = Style(), Style(invented=0)
_STYLES = (_INVENTING, _SWAPPING, _INVENTING, _SWAPPING._replace(vowel_change=0))
_FOLD_EPOCHS = 2 / 3  # a member leaves out its fold for this share of the epochs


def judged_epoch(job: BestJob) -> int:
    """Members are judged on their folds as this epoch leaves them, and then learn those too."""
    return max(1, round(_FOLD_EPOCHS * job.settings.epochs)) - 1


@dataclass(frozen=True)
class Member:
    job: BestJob
    index: int  # a member that reads the source shares this, and its rows, with one that does not
    reads_source: bool
    style: Style
    fold_index: int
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
    def pace(self) -> int:
        """Its updates in each step of the run."""
        return self.job.settings.source_pace if self.reads_source else 1

    @property
    def rows(self) -> list[Row]:
        return self.target_rows + self.source_rows

    def usable(self, epoch: int) -> Indices:
        is_holding_out = epoch <= judged_epoch(self.job)
        return np.flatnonzero(~(self.reveals_dev | (self.reveals_fold & is_holding_out)))

    def draw(self, epoch: int) -> Indices:
        """The places in `rows` of an epoch's examples. The source's share falls to nothing."""
        settings = self.job.settings
        size = steps_per_epoch(self.job) * self.pace * settings.batch_size
        rng, usable = np.random.default_rng([*self.seed, epoch]), self.usable(epoch)
        ends = [len(self.job.training.target), len(self.target_rows)]
        real, made_up, source = np.split(usable, usable.searchsorted(ends))
        progress = (epoch + np.arange(size) / size) / settings.epochs
        is_source = rng.random(size) < settings.source_share * (1 - progress**4) * bool(len(source))
        is_made_up = ~is_source & (rng.random(size) < settings.hallucination)
        chosen = np.empty(size, np.int64)
        for places, rows in (
            (is_source, source),
            (is_made_up, made_up),
            (~(is_source | is_made_up), real),
        ):
            chosen[places] = np.resize(rng.permutation(rows), places.sum())  # each equally often
        return chosen


def choose_members(job: BestJob) -> list[Member]:
    """`members` that learn the target alone, and for each fold one that reads any source too."""
    target, source, sharing = job.training.target, job.training.source, members_per_fold(job)
    folds = choose_folds(target, job.dev, fold_count(job), job.seed)
    shows_dev = _source_giveaways(job, job.dev, frozenset())
    members = []
    for index in range(job.settings.members):
        fold_index, style = index // sharing, _STYLES[index % len(_STYLES)]
        fold = folds[fold_index]
        kept = [row for row in target if not fold.holds(row)]
        held_out = [row for row in target if fold.holds(row)]
        # Even the letters and stems that go into a made-up row must not come from the fold.
        rng, count = random.Random(f"{job.seed} {index}"), max(_HALLUCINATED_ROWS, len(kept))
        early = _made_up(kept, kept, count, rng, style)
        late = _made_up(held_out, target, count * len(held_out) // len(kept), rng, style)
        own = target + early + late
        in_fold = np.array([*map(fold.holds, target), *[False] * len(early), *[True] * len(late)])
        in_dev = np.zeros_like(in_fold)  # the job's dev rows have no cell of the target
        alone = Member(job, index, False, style, fold_index, fold, own, [], in_fold, in_dev)
        members.append(alone)
        # One member of each fold gets a twin that reads the source: the first and the second in
        # turn, so that the twins have both styles. The last fold may have no second member.
        twinned = min(fold_index * sharing + fold_index % sharing, job.settings.members - 1)
        if source and index == twinned:
            members.append(
                replace(
                    alone,
                    reads_source=True,
                    source_rows=source,
                    reveals_fold=np.append(in_fold, _source_giveaways(job, held_out, fold.lemmas)),
                    reveals_dev=np.append(in_dev, shows_dev),
                )
            )
    return members


def _made_up(
    origins: list[Row], learnt: list[Row], count: int, rng: random.Random, style: Style
) -> list[Row]:
    """`count` rows with the affixes of `origins`, on stems like those of `learnt`."""
    if not origins:
        return []
    hallucinate = Hallucinator(learnt, rng, style)
    return [hallucinate(origins[index % len(origins)]) for index in range(count)]


def _source_giveaways(job: BestJob, held_out: Sequence[Row], lemmas: frozenset[str]) -> Mask:
    source = job.training.source
    found = np.array(giveaways(source, held_out, lemmas), bool)
    if job.condition.reads_source and len(job.unperturbed_source) == len(source):
        # A perturbation may respell a held-out row, and leave enough of it to learn from.
        found |= np.array(giveaways(job.unperturbed_source, held_out, lemmas), bool)
    return found
