"""The base of every recipe that trains an inflector from a model of transformers."""

import math
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from ...studies.recipe import Workload
from ...studies.settings import BatchSize, Epochs, Rate
from ...training.stock.recipe import StockRecipe
from ...training.stock.settings import AdamSettings
from ..job import InflectionJob

if TYPE_CHECKING:
    from accelerate import Accelerator

    from .stock_trainer import StockInflectionTrainer

Updates = Annotated[int, Field(gt=0, le=100_000)]
_SMALLEST_BATCH = 32


class InflectionSettings(AdamSettings):
    """An epoch is one pass over the rows, in at least `updates_per_epoch` updates.

    To reach that number, a short list first gets smaller batches and then is repeated.
    """

    epochs: Epochs = 40
    batch_size: BatchSize = 64
    learning_rate: Rate = 0.001
    updates_per_epoch: Updates = 25


StockJob = InflectionJob[InflectionSettings]


def epoch_shape(job: StockJob) -> tuple[int, int]:
    """The examples in an epoch, and in a batch."""
    rows, updates = len(job.target) + job.source_size, job.settings.updates_per_epoch
    batch = min(job.settings.batch_size, rows, max(_SMALLEST_BATCH, math.ceil(rows / updates)))
    return max(rows, updates * batch), batch


class InflectionRecipe(StockRecipe[InflectionJob[Any]]):
    """Trains any encoder-decoder or causal model of transformers to inflect.

    A subclass gives `name`, `description` and `model`, and perhaps `settings` of its own.
    `docs/architecture.md` has a worked example.
    """

    settings: type[InflectionSettings] = InflectionSettings

    def tokenizer(self, job: InflectionJob[Any]) -> Any:
        """Ours: a token for each letter, tag and language of the training rows."""
        from ..vocabulary import build_tokenizer

        return build_tokenizer(job.training, byte_fallback=False)

    @staticmethod
    def token_ids(tokenizer: Any) -> dict[str, int]:
        """What a model's configuration must know of our tokenizer, as keyword arguments."""
        return {
            "vocab_size": len(tokenizer),
            "pad_token_id": tokenizer.pad_token_id,
            "bos_token_id": tokenizer.bos_token_id,
            "eos_token_id": tokenizer.eos_token_id,
            "decoder_start_token_id": tokenizer.bos_token_id,
        }

    def workload(self, job: StockJob) -> Workload:
        examples, batch = epoch_shape(job)
        work = job.settings.epochs * math.ceil(examples / batch) * batch
        return Workload(work, threads=max(1, batch // 16))

    def trainer(self, jobs: list[StockJob], accelerator: "Accelerator") -> "StockInflectionTrainer":
        from .stock_trainer import StockInflectionTrainer

        (job,) = jobs
        return StockInflectionTrainer(self, job, accelerator)
