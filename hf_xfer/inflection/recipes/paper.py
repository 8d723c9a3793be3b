"""The `paper` recipe: Jin & Kann (2017), section 2."""

import math
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from ...studies.recipe import Recipe, Workload
from ...studies.settings import BatchSize, Epochs, Rate, Settings, Share, Width
from ..job import InflectionJob

if TYPE_CHECKING:
    from accelerate import Accelerator

    from .paper_trainer import PaperTrainer


class PaperSettings(Settings):
    epochs: Epochs = 150
    batch_size: BatchSize = 20
    learning_rate: Rate = 1.0
    clip: Rate = 1.0
    hidden_size: Annotated[Width, Field(multiple_of=2)] = 100
    embedding_size: Width = 300
    dropout: Share = 0.5  # of the maxout units
    initialization: Literal["identity", "random"] = "identity"


PaperJob = InflectionJob[PaperSettings]


def steps_per_epoch(job: PaperJob) -> int:
    return math.ceil((len(job.target) + job.source_size) / job.settings.batch_size)


class Paper(Recipe[PaperJob]):
    name = "paper"
    revision = 2
    description = (
        "The GRU encoder-decoder with attention of Jin & Kann (2017), trained with Adadelta and "
        "kept at its best epoch on dev data."
    )
    settings = PaperSettings

    def workload(self, job: PaperJob) -> Workload:
        settings, steps = job.settings, steps_per_epoch(job)
        # The runs of a stack may differ in these two settings.
        alike = settings.model_dump(exclude={"learning_rate", "clip"})
        work = settings.epochs * steps * settings.batch_size
        return Workload(work, threads=1, stack_key=(steps, *alike.items()))

    def trainer(self, jobs: list[PaperJob], accelerator: "Accelerator") -> "PaperTrainer":
        from .paper_trainer import PaperTrainer

        return PaperTrainer(jobs, accelerator.device)
