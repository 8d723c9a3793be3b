"""The `fast` recipe: a small LSTM that learns syntax in minutes on one core."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from ...studies.recipe import Workload
from ...studies.settings import BatchSize, Epochs, Rate, Share, Width
from ..job import LanguageModelJob
from .recurrent import Layers, Length, RecurrentRecipe, RecurrentSettings, tokens_to_train

if TYPE_CHECKING:
    from accelerate import Accelerator

    from .fast_trainer import FastTrainer


class FastSettings(RecurrentSettings):
    epochs: Epochs = 3
    batch_size: BatchSize = 64
    learning_rate: Rate = 0.007
    clip: Rate = 0.5
    hidden_size: Width = 256
    embedding_size: Width = 128
    layers: Layers = 1
    dropout: Share = 0.05
    bptt: Length = 32
    # The softmax of a step takes so many words of each language: its most frequent, and others
    # drawn at random.
    frequent_words: Annotated[int, Field(ge=0, le=100_000)] = 256
    negatives: Annotated[int, Field(gt=0, le=100_000)] = 512


FastJob = LanguageModelJob[FastSettings]


class Fast(RecurrentRecipe[FastSettings]):
    name = "fast"
    revision = 1
    description = (
        "A small word-level LSTM with tied embeddings, trained with a sampled softmax and Adam. "
        "Its scores come from the full softmax."
    )
    settings = FastSettings

    def workload(self, job: FastJob) -> Workload:
        settings = job.settings
        # One table of weights, its best copy and a checkpoint take about 16 bytes an entry.
        table = 16 * settings.vocab_size * len(job.corpora) * settings.embedding_size
        threads = max(1, settings.hidden_size // 32)
        return Workload(tokens_to_train(job), threads=threads, memory=10**9 + table)

    def trainer(self, jobs: list[FastJob], accelerator: "Accelerator") -> "FastTrainer":
        from .fast_trainer import FastTrainer

        (job,) = jobs
        return FastTrainer(job, accelerator)
