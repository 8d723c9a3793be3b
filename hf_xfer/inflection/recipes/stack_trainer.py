"""What the two inflection recipes share: a stack of networks, stepped together."""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor

from ...models.configuration_inflector import InflectorConfig
from ...models.modeling_inflector import Inflector
from ...models.stacked_ops import PAD, Weights
from ...training.batches import Schedule, has_long_words, pieces
from ...training.gru_derivatives import use_fast_scans
from ...training.hardware import Replayed, working_dtype
from ...training.stack import Stack


class StackTrainer(ABC):
    """Each network has its own settings. Those that give shapes are the same for all."""

    schedule: Schedule

    def __init__(
        self, settings: Sequence[Any], networks: list[Weights], device: torch.device
    ) -> None:
        self.all_settings, self.settings, self.device = settings, settings[0], device
        self.stack = self.make_stack(networks, working_dtype(device, self.settings.precision))
        self.loss_sums = self.stack.flat.new_zeros(len(networks))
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
        values = [[getattr(settings, name)] for settings in self.all_settings]
        return torch.tensor(values, dtype=torch.float64).to(self.stack.flat)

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

    def take_losses(self, updates: int) -> list[float]:
        """Each network's mean loss per word in the `updates` since the last call."""
        means: list[float] = (self.loss_sums / updates).tolist()
        self.loss_sums.zero_()
        return means

    def stacked_model[Model: Inflector](
        self, model_class: type[Model], one_run: InflectorConfig, vocab_size: int, inputs: int
    ) -> Model:
        """The whole stack as one model. The two sizes must leave room for each of its runs."""
        config = copy.deepcopy(one_run)
        config.members = len(self.stack.flat)
        config.vocab_size, config.input_vocab_size = vocab_size, inputs
        model = model_class.unfilled(config)
        self.stack.attach(model)
        use_fast_scans(model)
        return model


def build_model[Model: Inflector](model_class: type[Model], config: Any, weights: Weights) -> Model:
    """A finished model, from weights that each start with an axis of members."""
    model = model_class.unfilled(config)
    model.load_state_dict({name: each.flatten(0, 1) for name, each in weights.items()}, assign=True)
    return model


def has_diverged(weights: Iterable[Tensor], history: list[dict[str, float]]) -> bool:
    are_finite = all(bool(each.isfinite().all()) for each in weights)
    return not (are_finite and all(math.isfinite(scores["loss"]) for scores in history))
