"""The `lstm` recipe: Gulordava et al. (2018), as Dhar & Bisazza (2018) use it."""

from typing import TYPE_CHECKING

from ...studies.recipe import Workload
from ...studies.settings import BatchSize, Epochs, Rate, Share, Width
from ..job import LanguageModelJob
from .recurrent import Layers, Length, RecurrentRecipe, RecurrentSettings, tokens_to_train

if TYPE_CHECKING:
    from accelerate import Accelerator

    from .lstm_trainer import LstmTrainer


class LstmSettings(RecurrentSettings):
    epochs: Epochs = 40
    batch_size: BatchSize = 64
    learning_rate: Rate = 20.0
    clip: Rate = 0.25
    hidden_size: Width = 650
    layers: Layers = 2
    dropout: Share = 0.2
    bptt: Length = 35


LstmJob = LanguageModelJob[LstmSettings]


class Lstm(RecurrentRecipe[LstmSettings]):
    name = "lstm"
    revision = 1
    description = (
        "The word-level LSTM of Gulordava et al. (2018), trained with plain gradient descent and "
        "kept at its best epoch on dev text."
    )
    settings = LstmSettings
    advice_when_slow = (
        "The recipe `lstm` wants a GPU. The recipe `fast` is made for a CPU: choose it with "
        "`--recipe fast`, or with `recipe: fast` in a study."
    )

    def workload(self, job: LstmJob) -> Workload:
        hidden = job.settings.hidden_size
        # Two tables of weights, their best copies and a gradient take about 32 bytes an entry.
        tables = 32 * job.settings.vocab_size * len(job.corpora) * hidden
        return Workload(tokens_to_train(job), threads=max(1, hidden // 16), memory=10**9 + tables)

    def trainer(self, jobs: list[LstmJob], accelerator: "Accelerator") -> "LstmTrainer":
        from .lstm_trainer import LstmTrainer

        (job,) = jobs
        return LstmTrainer(job, accelerator)
