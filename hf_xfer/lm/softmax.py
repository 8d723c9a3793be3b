"""A model's next-token distribution at chosen places, without a [tokens, vocabulary] matrix."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .states import TOKENS_IN_A_BATCH, run, top_states

_LOGITS_AT_ONCE = 30_000_000
_STATES_IN_A_TILE, _WORDS_IN_A_TILE = 512, 512  # a tile of logits stays in the processor's cache


class Softmax:
    """Works from the logits, and so for every model. `own` marks a language's own tokens."""

    def __init__(self, model: Any, own: Tensor | None, vocabulary_size: int) -> None:
        self.model = model
        self.own = None if own is None else own.to(model.device, torch.float32)
        self.tokens_in_a_batch = min(TOKENS_IN_A_BATCH, _LOGITS_AT_ONCE // vocabulary_size)

    def read(self, ids: Tensor) -> Tensor:
        """What the other methods take as `states`: [batch, length, some width]."""
        logits: Tensor = run(self.model, ids).logits
        return logits

    def logits(self, states: Tensor, places: Tensor, tokens: Tensor) -> Tensor:
        """The logit of each of `tokens`, after the state whose index is in `places`."""
        return states[places, tokens]

    def log_totals(self, states: Tensor) -> Tensor:
        """[2, states]: the log of the summed exponentials of all logits, and of the own ones."""
        return self._exact_totals(states)

    def _exact_totals(self, logits: Tensor) -> Tensor:
        total = logits.logsumexp(1)
        own = total if self.own is None else (logits + self.own.log()).logsumexp(1)
        return torch.stack([total, own])


class LinearSoftmax(Softmax):
    """For a model whose logits are a linear map of its top states, as nearly all are."""

    def __init__(self, model: Any, own: Tensor | None, layer: nn.Linear) -> None:
        super().__init__(model, own, layer.out_features)
        self.tokens_in_a_batch = TOKENS_IN_A_BATCH
        self.weight = layer.weight.float()
        bias: Tensor | None = layer.bias
        self.bias = self.weight.new_zeros(len(self.weight)) if bias is None else bias.float()

    def read(self, ids: Tensor) -> Tensor:
        return top_states(self.model, ids)

    def logits(self, states: Tensor, places: Tensor, tokens: Tensor) -> Tensor:
        return (states[places] * self.weight[tokens]).sum(1) + self.bias[tokens]

    def log_totals(self, states: Tensor) -> Tensor:
        return torch.cat([self._totals(some) for some in states.split(_STATES_IN_A_TILE)], 1)

    def _totals(self, states: Tensor) -> Tensor:
        width = _WORDS_IN_A_TILE if states.is_cpu else len(self.weight)
        sums = states.new_zeros(2, len(states))
        for start in range(0, len(self.weight), width):
            words = slice(start, start + width)
            logits = F.linear(states, self.weight[words], self.bias[words])
            if start == 0:
                # Any value near the largest logit keeps the exponentials in range.
                shift = logits.amax(1, keepdim=True)
            exponentials = logits.sub_(shift).exp_()
            sums[0] += exponentials.sum(1)
            if self.own is not None:
                sums[1].addmv_(exponentials, self.own[words])
        totals = (sums[[0, 0]] if self.own is None else sums).log() + shift.T
        if totals.isfinite().all():
            return totals
        return self._exact_totals(F.linear(states, self.weight, self.bias))


def softmax_of(model: Any, own: Tensor | None) -> Softmax:
    """Some models cap or scale their logits, so a short trial decides which kind is right."""
    ids, layer = torch.tensor([[0, 1]]), model.get_output_embeddings()
    logits = run(model, ids).logits
    if type(layer) is nn.Linear:
        states = top_states(model, ids)
        if states.shape[-1] == layer.in_features and torch.equal(layer(states).to(logits), logits):
            return LinearSoftmax(model, own, layer)
    return Softmax(model, own, logits.shape[-1])
