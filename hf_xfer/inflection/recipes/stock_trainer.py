"""The rows of an inflection job as batches for a model of transformers."""

import math
from typing import Any

import numpy as np
from accelerate import Accelerator

from ...training.stock.examples import Example
from ...training.stock.trainer import StockTrainer, best_epoch
from ..job import TrainedInflector
from ..spelling import spelling_of
from ..stock_search import generation_config
from ..word_lists import Row
from .stock import InflectionRecipe, StockJob, epoch_shape


class StockInflectionTrainer(StockTrainer[TrainedInflector]):
    def __init__(self, recipe: InflectionRecipe, job: StockJob, accelerator: Accelerator) -> None:
        self.recipe, self.job, self.spelling = recipe, job, spelling_of(recipe.tokenizer(job))
        super().__init__(job, accelerator, self._build_model)
        self.examples, self.dev = self._encode(job.training.rows), self._encode(job.dev)
        self.epoch_size, self.work_per_step = epoch_shape(job)

    def _build_model(self) -> Any:
        model = self.recipe.model(self.job, self.spelling.tokenizer)
        model.generation_config = generation_config(model, self.spelling)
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
