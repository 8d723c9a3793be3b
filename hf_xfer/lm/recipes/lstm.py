"""The `lstm` recipe: Gulordava et al. (2018), as Dhar & Bisazza (2018) use it."""

import math
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from ...studies.recipe import Recipe, Workload
from ...studies.settings import BatchSize, Epochs, Invalid, Rate, Share, Width
from ..job import LanguageModelJob
from .word_settings import WordSettings

if TYPE_CHECKING:
    from accelerate import Accelerator

    from .lstm_trainer import LstmTrainer


class LstmSettings(WordSettings):
    epochs: Epochs = 40
    batch_size: BatchSize = 64
    learning_rate: Rate = 20.0
    clip: Rate = 0.25
    hidden_size: Width = 650
    layers: Annotated[int, Field(gt=0, le=16)] = 2
    dropout: Share = 0.2
    bptt: Annotated[int, Field(gt=0, le=4096)] = 35


LstmJob = LanguageModelJob[LstmSettings]


def steps_per_epoch(settings: LstmSettings, tokens: int) -> int:
    return math.ceil((tokens // settings.batch_size - 1) / settings.bptt)


class Lstm(Recipe[LstmJob]):
    name = "lstm"
    revision = 1
    description = (
        "The word-level LSTM of Gulordava et al. (2018), trained with plain gradient descent and "
        "kept at its best epoch on dev text."
    )
    settings = LstmSettings
    is_data_parallel = True

    def check(self, job: LstmJob) -> None:
        if min(job.phase_sizes()) < 2 * (streams := job.settings.batch_size):
            problem = f"{job.id} has too little text for {streams} streams. Lower it, or add text."
            raise Invalid(("training", "batch_size"), problem)

    def workload(self, job: LstmJob) -> Workload:
        settings = job.settings
        steps = sum(steps_per_epoch(settings, size) for size in job.phase_sizes())
        work = settings.epochs * steps * settings.batch_size * settings.bptt
        # Two tables of weights, their best copies and a gradient take about 32 bytes an entry.
        tables = 32 * settings.vocab_size * len(job.corpora) * settings.hidden_size
        return Workload(work, threads=max(1, settings.hidden_size // 16), memory=10**9 + tables)

    def trainer(self, jobs: list[LstmJob], accelerator: "Accelerator") -> "LstmTrainer":
        from .lstm_trainer import LstmTrainer

        (job,) = jobs
        return LstmTrainer(job, accelerator)
