"""The `best` recipe: an ensemble of edit transducers, whose size and schedule follow the data."""

import dataclasses
import math
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field

from ...studies.recipe import Recipe, Workload
from ...studies.settings import BatchSize, Epochs, Rate, Settings, Share, Width
from ..job import InflectionJob

if TYPE_CHECKING:
    from accelerate import Accelerator

    from .best_trainer import BestTrainer

_FEWEST_STEPS = 100  # in an epoch
_MAY_DIFFER_IN_A_STACK = {
    "learning_rate",
    "clip",
    "dropout",
    "letter_dropout",
    "weight_decay",
    "hallucination",
    "source_share",
}
# The settings for lists of these sizes, each with the step that it is rounded to. Between two
# sizes they follow the logarithm of the number of rows.
_ROWS = (100, 1_000, 10_000)
_BY_ROWS = {
    "hidden_size": ((64, 96, 128), 16),
    "joint_size": ((96, 160, 192), 16),
    "batch_size": ((32, 32, 64), 16),
    "learning_rate": ((0.01, 0.01, 0.005), 0.001),
    "dropout": ((0.3, 0.35, 0.3), 0.05),
    "letter_dropout": ((0.25, 0.15, 0.05), 0.05),
    "hallucination": ((0.75, 0.3, 0.1), 0.05),
    "members": ((6, 4, 2), 2),
    "source_pace": ((4, 2, 1), 1),
}
_UPDATES = (500, 1_200, 5_000)
_FEW_LEMMAS = 12
# A network takes one place in a stack for so many words of its batch. The lattice needs more room
# than attention, and suffers more from padding.
_WORDS_IN_A_PLACE = 12


class BestSettings(Settings):
    """An epoch is 100 updates, or one pass if that is more. These are the values for 100 rows."""

    follow_data = frozenset({"epochs", *_BY_ROWS})

    epochs: Epochs = 5
    batch_size: BatchSize = 32
    learning_rate: Rate = 0.01
    clip: Rate = 5.0
    hidden_size: Width = 64
    embedding_size: Width = 64
    joint_size: Width = 96
    dropout: Share = 0.3
    letter_dropout: Share = 0.25  # in the form so far; half of it in the lemma
    weight_decay: Share = 0.2
    hallucination: Share = 0.75  # of the target's examples
    source_share: Share = 0.85  # of a batch, at the start
    members: Annotated[int, Field(gt=0, le=64)] = 6  # that learn the target alone
    # A member that reads the source has more to learn, and makes so many times as many updates.
    source_pace: Annotated[int, Field(gt=0, le=64)] = 4


BestJob = InflectionJob[BestSettings]


def steps_per_epoch(job: BestJob) -> int:
    return max(_FEWEST_STEPS, math.ceil(len(job.target) / job.settings.batch_size))


def _has_few_lemmas(job: BestJob) -> bool:
    return len({row.lemma for row in job.target}) < _FEW_LEMMAS


def members_per_fold(job: BestJob) -> int:
    """Two members of different styles share a fold, so that it can compare them.

    A few lemmas cannot tell styles apart. There each member has its own fold, which is smaller.
    """
    return 1 if _has_few_lemmas(job) else 2


def fold_count(job: BestJob) -> int:
    return math.ceil(job.settings.members / members_per_fold(job))


def _for_rows(rows: float, values: tuple[float, ...]) -> float:
    return float(np.interp(np.log(rows), np.log(_ROWS), values))


def _with_defaults(job: BestJob, values: dict[str, float]) -> BestJob:
    open_ones = {key: values[key] for key in values.keys() - job.settings.model_fields_set}
    return dataclasses.replace(job, settings=job.settings.model_copy(update=open_ones))


class Best(Recipe[BestJob]):
    name = "best"
    revision = 3
    description = (
        "An ensemble of transducers that copy, delete and insert letters, trained with Adam for a "
        "fixed number of updates on real and made-up rows."
    )
    settings = BestSettings
    reads_plain_words = True

    def fitted_to_data(self, job: BestJob) -> BestJob:
        rows = len(job.target)
        # However long their tables are, a few lemmas show as few stems as a short list does.
        size = _ROWS[0] if _has_few_lemmas(job) else rows
        values = {
            name: round(round(_for_rows(size, anchors) / step) * step, 3)
            for name, (anchors, step) in _BY_ROWS.items()
        }
        job = _with_defaults(job, values)
        # Past the largest size, each row is seen less often but training still grows.
        updates = math.exp(_for_rows(rows, tuple(np.log(_UPDATES))))
        updates *= math.sqrt(max(1, rows / _ROWS[-1]))
        return _with_defaults(job, {"epochs": max(3, round(updates / steps_per_epoch(job)))})

    def workload(self, job: BestJob) -> Workload:
        settings, steps = job.settings, steps_per_epoch(job)
        readers = fold_count(job) if job.source_size else 0
        networks = settings.members + readers
        updates = settings.epochs * steps * (settings.members + readers * settings.source_pace)
        alike = settings.model_dump(exclude=_MAY_DIFFER_IN_A_STACK)
        return Workload(
            updates * settings.batch_size,
            threads=networks,
            stack_key=(steps, networks, *alike.items()),
            networks=networks * math.ceil(settings.batch_size / _WORDS_IN_A_PLACE),
        )

    def trainer(self, jobs: list[BestJob], accelerator: "Accelerator") -> "BestTrainer":
        from .best_trainer import BestTrainer

        return BestTrainer(jobs, accelerator.device)
