"""The `best` recipe: an ensemble of edit transducers."""

import math
from typing import TYPE_CHECKING, Annotated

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


class BestSettings(Settings):
    """An epoch is 100 updates, or one pass if that is more."""

    epochs: Epochs = 20
    batch_size: BatchSize = 32
    learning_rate: Rate = 0.01
    clip: Rate = 5.0
    hidden_size: Width = 64
    embedding_size: Width = 64
    joint_size: Width = 96
    dropout: Share = 0.3
    letter_dropout: Share = 0.2  # in the form so far; half of it in the lemma
    weight_decay: Share = 0.2
    hallucination: Share = 0.7  # of the target's examples
    source_share: Share = 0.85  # of a batch, at the start
    members: Annotated[int, Field(gt=0, le=64)] = 3  # and as many again that read the source


BestJob = InflectionJob[BestSettings]


def steps_per_epoch(job: BestJob) -> int:
    return max(_FEWEST_STEPS, math.ceil(len(job.target) / job.settings.batch_size))


class Best(Recipe[BestJob]):
    name = "best"
    revision = 2
    description = (
        "An ensemble of transducers that copy, delete and insert letters, trained with Adam for a "
        "fixed number of updates on real and made-up rows."
    )
    settings = BestSettings

    def workload(self, job: BestJob) -> Workload:
        settings, steps = job.settings, steps_per_epoch(job)
        networks = settings.members * (2 if job.source_size else 1)
        alike = settings.model_dump(exclude=_MAY_DIFFER_IN_A_STACK)
        return Workload(
            settings.epochs * steps * settings.batch_size * networks,
            threads=networks,
            stack_key=(steps, networks, *alike.items()),
            networks=networks,
        )

    def trainer(self, jobs: list[BestJob], accelerator: "Accelerator") -> "BestTrainer":
        from .best_trainer import BestTrainer

        return BestTrainer(jobs, accelerator.device)
