"""What the two inflection recipes share: a stack of runs, stepped together."""

import copy
import math
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from ...models.configuration_inflector import InflectorConfig
from ...models.modeling_inflector import Inflector
from ...models.stacked_ops import PAD, Weights
from ...training.batches import Schedule, has_long_words, pieces
from ...training.gru_derivatives import use_fast_scans
from ...training.hardware import Replayed, working_dtype
from ...training.loop import Trainer
from ...training.stack import Stack
from ..job import InflectionJob, TrainedInflector


class StackTrainer(Trainer[TrainedInflector]):
    """A run takes one network of the stack, or one for each member of its ensemble."""

    schedule: Schedule

    def __init__(
        self,
        jobs: Sequence[InflectionJob[Any]],
        networks: list[list[Weights]],
        device: torch.device,
    ) -> None:
        self.jobs, self.device, self.settings = jobs, device, jobs[0].settings
        self.run_ids, self.epochs = [job.id for job in jobs], self.settings.epochs
        self.history = [[] for _ in jobs]
        starts = [sum(map(len, networks[:index])) for index in range(len(networks))]
        self.networks_of = [
            range(s, s + len(each)) for s, each in zip(starts, networks, strict=True)
        ]
        all_networks = [network for members in networks for network in members]
        self.stack = self.make_stack(all_networks, working_dtype(device, self.settings.precision))
        self.work_per_step = len(all_networks) * self.settings.batch_size
        self.loss_sums = self.stack.flat.new_zeros(len(all_networks))
        self.clip = self.setting_by_network("clip")
        self.recorded_step = Replayed(self._step)

    def make_stack(self, networks: list[Weights], dtype: torch.dtype) -> Stack:
        return Stack(networks, self.device, dtype)

    @abstractmethod
    def log_likelihood(self, *batch: Tensor) -> Tensor:
        """[networks, words] for a training batch, whose first tensor holds the labels."""

    @abstractmethod
    def update(self, scale: Tensor, *batch: Tensor) -> None:
        """Change the stack's weights, in both their types, by its gradient times `scale`."""

    def setting_by_network(self, name: str) -> Tensor:
        pairs = zip(self.jobs, self.networks_of, strict=True)
        values = [[getattr(job.settings, name)] for job, networks in pairs for _ in networks]
        return torch.tensor(values, dtype=torch.float64).to(self.stack.flat)

    def step(self, epoch: int, step: int) -> None:
        self.replayed(*self.schedule[step])

    def replayed(self, *batch: Tensor) -> None:
        """One update from `batch`, which begins with the labels and the inputs."""
        # The pieces of a batch depend on its values, so a GPU cannot replay them.
        (self._step if has_long_words(batch) else self.recorded_step)(*batch)

    def _step(self, *batch: Tensor) -> None:
        words = (batch[0][..., 0] != PAD).sum(1)
        for index, (_, piece) in enumerate(pieces(batch)):
            losses = -self.log_likelihood(*piece).sum(1) / words
            self.stack.differentiate(losses, add=index > 0)
            self.loss_sums += losses.detach()
        with torch.no_grad():
            self.update(self.stack.clipping(self.clip), *batch)

    def restore(self, saved: dict[str, Tensor]) -> None:
        super().restore(saved)
        self.stack.refresh()

    def take_losses(self, epoch: int) -> list[float]:
        """Each run's mean loss per word in the epoch just ended."""
        means = (self.loss_sums / self.steps_in(epoch)).tolist()
        self.loss_sums.zero_()
        return [
            sum(means[network] for network in networks) / len(networks)
            for networks in self.networks_of
        ]

    def has_diverged(self, index: int) -> bool:
        weights_are_finite = bool(self.stack.flat[self.networks_of[index]].isfinite().all())
        losses = (scores["loss"] for scores in self.history[index])
        return not (weights_are_finite and all(map(math.isfinite, losses)))

    def build_model[Model: Inflector](
        self, model_class: type[Model], config: Any, weights: Weights
    ) -> Model:
        """A finished model, from the result of `stack.unstack`."""
        joined = {name: weight.flatten(0, 1) for name, weight in weights.items()}
        model = model_class.unfilled(config)
        model.load_state_dict(joined, assign=True)
        return model

    def stacked_model[Model: Inflector](
        self, model_class: type[Model], configs: Sequence[InflectorConfig]
    ) -> Model:
        """The whole stack as one model, with room for the largest of its runs' vocabularies."""
        config = copy.deepcopy(configs[0])
        config.members = len(self.stack.flat)
        config.vocab_size = max(each.vocab_size for each in configs)
        config.input_vocab_size = max(each.input_vocab_size for each in configs)
        model = model_class.unfilled(config)
        self.stack.attach(model)
        use_fast_scans(model)
        return model
