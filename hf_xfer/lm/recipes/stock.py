"""The base of every recipe that trains a language model from a causal model of transformers."""

from typing import TYPE_CHECKING, Any

from ...studies.recipe import Workload
from ...studies.settings import BatchSize, Epochs, Rate, Share
from ...training.stock.recipe import StockRecipe
from ...training.stock.settings import AdamSettings
from ..job import LanguageModelJob
from .word_settings import WordSettings

if TYPE_CHECKING:
    from accelerate import Accelerator

    from .stock_trainer import StockLanguageModelTrainer

StockJob = LanguageModelJob[Any]


class LanguageModelSettings(WordSettings, AdamSettings):
    epochs: Epochs = 10
    batch_size: BatchSize = 128  # sentences
    learning_rate: Rate = 0.001
    clip: Rate = 1.0
    weight_decay: Share = 0.1


class LanguageModelRecipe(StockRecipe[StockJob]):
    """Trains any causal model of transformers, on each sentence alone, as it will be scored.

    A subclass gives `name`, `description` and `model`, and perhaps `settings` of its own.
    `docs/transformer-recipes.md` has a worked example.
    """

    settings: type[AdamSettings] = LanguageModelSettings

    def tokenizers(self, job: StockJob) -> dict[str, Any]:
        """By language, the target first: the vocabulary of whole words that the LSTM has."""
        from ..phases import word_vocabulary

        vocabulary = word_vocabulary(job)
        return {language: vocabulary.tokenizer(language) for language in job.corpora}

    @staticmethod
    def token_ids(tokenizer: Any) -> dict[str, int]:
        """What a model's configuration must know of the tokenizer, as keyword arguments."""
        names = ("pad_token_id", "bos_token_id", "eos_token_id")
        return {"vocab_size": len(tokenizer)} | {name: getattr(tokenizer, name) for name in names}

    def workload(self, job: StockJob) -> Workload:
        work = job.settings.epochs * sum(job.phase_sizes())
        return Workload(work, threads=max(1, job.settings.batch_size // 4), memory=4 * 10**9)

    def trainer(
        self, jobs: list[StockJob], accelerator: "Accelerator"
    ) -> "StockLanguageModelTrainer":
        from .stock_trainer import StockLanguageModelTrainer

        (job,) = jobs
        return StockLanguageModelTrainer(self, job, accelerator)
