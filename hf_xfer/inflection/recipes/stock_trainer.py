"""The rows of an inflection job as batches for a model of transformers."""

import math
from typing import Any

import numpy as np
from accelerate import Accelerator
from transformers import GenerationConfig

from ... import limits
from ...models.generation_inflector import output_limit
from ...models.stock_search import DEFAULT_BEAMS, most_positions, vocabulary_size
from ...training.stock.examples import Example
from ...training.stock.trainer import StockTrainer, best_epoch
from ..job import TrainedInflector
from ..spelling import Spelling, spelling_of
from ..word_lists import Row
from .stock import InflectionRecipe, StockJob, epoch_shape


class StockInflectionTrainer(StockTrainer[TrainedInflector]):
    def __init__(self, recipe: InflectionRecipe, job: StockJob, accelerator: Accelerator) -> None:
        self.recipe, self.job, self.spelling = recipe, job, spelling_of(recipe.tokenizer(job))
        super().__init__(job, accelerator, self._build_model)
        self.examples, self.dev = self._encode(job.training.rows), self._encode(job.dev)
        self.epoch_size, self.work_per_step = epoch_shape(job)

    def _build_model(self) -> Any:
        model = self.recipe.checked_model(self.job, self.spelling.tokenizer)
        model.generation_config = _generation_config(model, self.spelling)
        return model

    def _encode(self, rows: list[Row]) -> list[Example]:
        return list(map(Example, self.spelling.prompts(rows), self.spelling.answers(rows)))

    def steps_in(self, epoch: int) -> int:
        return math.ceil(self.epoch_size / self.work_per_step)

    def begin_epoch(self, epoch: int) -> None:
        super().begin_epoch(epoch)
        rng, count = np.random.default_rng([self.seed, epoch]), len(self.examples)
        passes = [rng.permutation(count) for _ in range(math.ceil(self.epoch_size / count))]
        self.order = np.concatenate(passes)[: self.epoch_size]

    def batch(self, epoch: int, step: int) -> list[Example]:
        chosen = self.order[step * self.work_per_step :][: self.work_per_step]
        return [self.examples[index] for index in chosen]

    def dev_scores(self, epoch: int) -> dict[str, float]:
        if not self.dev:
            return {}
        loss, matches = self.score(self.dev)
        # A cell may have several right forms, each in a row of its own.
        cells = [row.cell for row in self.job.dev]
        right = {cell for cell, is_match in zip(cells, matches, strict=True) if is_match}
        return {"dev_loss": loss, "dev_accuracy": sum(map(right.__contains__, cells)) / len(cells)}

    def trained(self, index: int) -> TrainedInflector:
        facts = {
            "best_epoch": best_epoch(self.history[0]),
            "stopping": "the best epoch on dev data" if self.dev else "the last epoch",
            **self.model_facts(),
            **self.recipe.facts(),
        }
        return TrainedInflector(self.finished_model(), self.spelling.tokenizer, facts)


def _generation_config(model: Any, spelling: Spelling) -> GenerationConfig:
    """Plain beam search, in place of the sampling and penalties that a model may come with."""
    tokenizer, is_causal = spelling.tokenizer, not model.config.is_encoder_decoder
    starts = (model.generation_config.decoder_start_token_id, tokenizer.bos_token_id)
    start = next((each for each in starts if each is not None), tokenizer.pad_token_id)
    room = most_positions(model.config) // 2
    # A pretrained model's table is often longer than its tokenizer's.
    unused = range(len(tokenizer), vocabulary_size(model))
    return GenerationConfig(
        pad_token_id=tokenizer.pad_token_id,
        eos_token_id=tokenizer.eos_token_id,
        decoder_start_token_id=None if is_causal else start,
        suppress_tokens=[*spelling.unwritable_ids(), *unused] or None,
        num_beams=DEFAULT_BEAMS,
        length_penalty=0.0,
        max_new_tokens=min(output_limit(limits.WORD_LETTERS), room),
    )
