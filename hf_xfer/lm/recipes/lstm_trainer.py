"""Gulordava et al.'s way of training: the full softmax, and gradient descent with clipping."""

import math

import numpy as np
from accelerate import Accelerator
from torch import Tensor

from ..mix import Integers
from .lstm import LstmJob, LstmSettings
from .output_layer import OutputLayer, sum_by_id
from .recurrent_trainer import RecurrentTrainer

_RATE_DIVISOR = 4  # after an epoch without a better dev loss


class LstmTrainer(RecurrentTrainer[LstmSettings]):
    def __init__(self, job: LstmJob, accelerator: Accelerator) -> None:
        super().__init__(job, accelerator)
        self.output = OutputLayer(self.model.lm_head, self.dtype)

    def begin_epoch(self, epoch: int) -> None:
        super().begin_epoch(epoch)
        losses = self._dev_losses(epoch)
        setbacks = sum(
            not loss < min(losses[:index], default=math.inf) for index, loss in enumerate(losses)
        )
        self.rate.fill_(self.settings.learning_rate / _RATE_DIVISOR**setbacks)

    def _prepare(
        self, ids: Integers, epoch: int, step: int, rng: np.random.Generator
    ) -> list[Integers]:
        return [ids[self.streams]]

    def _update(self, noise: Tensor, *prepared: Tensor) -> None:
        (ids,), clip = prepared, self.settings.clip
        inputs, targets = ids[:, :-1], ids[:, 1:].flatten()
        d_embedded, gradients = self._differentiate(
            self.embeddings[inputs],
            noise,
            lambda states, scale: self.output.differentiate(states, targets, scale),
        )
        self._sum_over_processes(self.output.gradient)
        if self.accelerator.num_processes > 1:
            own = (inputs.contiguous(), d_embedded.contiguous())
            inputs, d_embedded = self.accelerator.gather(own)
        words, d_words = sum_by_id(inputs.flatten(), d_embedded.flatten(0, 1))
        squares = sum(each.square().sum() for each in (d_words, *gradients))
        norm = (self.output.squared_norm() + squares).sqrt()
        rate = self.rate * clip / norm.clamp(min=clip)
        self.output.descend(rate)
        self.embeddings.index_add_(0, words, d_words * -rate)
        for weight, gradient in zip(self.layer_weights, gradients, strict=True):
            weight.data.sub_(gradient * rate)
