"""What the two inflection recipes share: a stack of runs, stepped together."""

import copy
import math
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, TypeVar

import torch
from torch import Tensor

from ...models.configuration_inflector import InflectorConfig
from ...models.modeling_inflector import Inflector
from ...models.stacked_ops import PAD, Weights
from ...training.batches import Schedule
from ...training.gru_derivatives import use_fast_scans
from ...training.hardware import Replayed, working_dtype
from ...training.loop import Trainer
from ...training.stack import Stack
from ..job import InflectionJob, TrainedInflector

Model = TypeVar("Model", bound=Inflector)


class StackTrainer(Trainer[TrainedInflector]):
    """A run takes one row of the stack, or one for each member of its ensemble."""

    schedule: Schedule

    def __init__(
        self, jobs: Sequence[InflectionJob[Any]], rows: list[list[Weights]], device: torch.device
    ) -> None:
        self.jobs, self.device, self.settings = jobs, device, jobs[0].settings
        self.run_ids, self.epochs = [job.id for job in jobs], self.settings.epochs
        self.history = [[] for _ in jobs]
        starts = [sum(map(len, rows[:index])) for index in range(len(rows))]
        self.rows_of = [range(s, s + len(each)) for s, each in zip(starts, rows, strict=True)]
        all_rows = [row for members in rows for row in members]
        self.stack = Stack(all_rows, device, working_dtype(device, self.settings.precision))
        self.work_per_step = len(all_rows) * self.settings.batch_size
        self.loss_sums = self.stack.flat.new_zeros(len(all_rows))
        self.clip = self.setting_by_row("clip")
        self.replayed = Replayed(self._step)

    @abstractmethod
    def log_likelihood(self, *batch: Tensor) -> Tensor:
        """[rows, words] for a training batch, whose first tensor holds the labels."""

    @abstractmethod
    def update(self, scale: Tensor, *batch: Tensor) -> None:
        """Apply `stack.gradient` times `scale`."""

    def setting_by_row(self, name: str) -> Tensor:
        pairs = zip(self.jobs, self.rows_of, strict=True)
        values = [[getattr(job.settings, name)] for job, rows in pairs for _ in rows]
        return torch.tensor(values, dtype=torch.float64).to(self.stack.flat)

    def step(self, epoch: int, step: int) -> None:
        self.replayed(*self.schedule[step])

    def _step(self, *batch: Tensor) -> None:
        losses = -self.log_likelihood(*batch).sum(1) / (batch[0][..., 0] != PAD).sum(1)
        scale = self.stack.differentiate(losses, self.clip)
        with torch.no_grad():
            self.loss_sums += losses
            self.update(scale, *batch)
            self.stack.refresh()

    def restore(self, saved: dict[str, Tensor]) -> None:
        super().restore(saved)
        self.stack.refresh()

    def take_losses(self, epoch: int) -> list[float]:
        """Each run's mean loss per word in the epoch just ended."""
        means = (self.loss_sums / self.steps_in(epoch)).tolist()
        self.loss_sums.zero_()
        return [sum(means[row] for row in rows) / len(rows) for rows in self.rows_of]

    def has_diverged(self, index: int) -> bool:
        weights_are_finite = bool(self.stack.flat[self.rows_of[index]].isfinite().all())
        losses = (scores["loss"] for scores in self.history[index])
        return not (weights_are_finite and all(map(math.isfinite, losses)))

    def build_model(self, model_class: type[Model], config: Any, weights: Weights) -> Model:
        """A finished model, from the result of `stack.unstack`."""
        joined = {name: weight.flatten(0, 1) for name, weight in weights.items()}
        model = model_class.unfilled(config)
        model.load_state_dict(joined, assign=True)
        return model

    def stacked_model(self, model_class: type[Model], configs: Sequence[InflectorConfig]) -> Model:
        """The whole stack as one model, with room for the largest of its runs' vocabularies."""
        config = copy.deepcopy(configs[0])
        config.members = len(self.stack.flat)
        config.vocab_size = max(each.vocab_size for each in configs)
        config.input_vocab_size = max(each.input_vocab_size for each in configs)
        model = model_class.unfilled(config)
        self.stack.attach(model)
        use_fast_scans(model)
        return model
