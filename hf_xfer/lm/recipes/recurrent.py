"""What the recipes `lstm` and `fast` share before training: settings, checks and workload."""

import math
from typing import Annotated, Any

from pydantic import Field

from ...studies.recipe import Recipe
from ...studies.settings import Invalid, Share, Width
from ..job import LanguageModelJob
from .word_settings import WordSettings

Layers = Annotated[int, Field(gt=0, le=16)]
Length = Annotated[int, Field(gt=0, le=4096)]


class RecurrentSettings(WordSettings):
    """The text is cut into `batch_size` streams, and a step reads `bptt` tokens of each."""

    hidden_size: Width
    layers: Layers
    dropout: Share
    bptt: Length

    def steps_per_epoch(self, tokens: int) -> int:
        return math.ceil((tokens // self.batch_size - 1) / self.bptt)


class RecurrentRecipe[AnySettings: RecurrentSettings](Recipe[LanguageModelJob[AnySettings]]):
    is_data_parallel = True

    def check(self, job: LanguageModelJob[AnySettings]) -> None:
        if min(job.phase_sizes()) < 2 * (streams := job.settings.batch_size):
            problem = f"{job.id} has too little text for {streams} streams. Lower it, or add text."
            raise Invalid(("training", "batch_size"), problem)


def tokens_to_train(job: LanguageModelJob[Any]) -> int:
    settings: RecurrentSettings = job.settings
    steps = sum(map(settings.steps_per_epoch, job.phase_sizes()))
    return settings.epochs * steps * settings.batch_size * settings.bptt
