"""Additive attention (Bahdanau et al. 2015, appendix A.1.2).

The energy v . tanh(key + query) equals 2v . sigmoid(2 key + 2 query), less a constant that the
softmax ignores. So keys, queries and v are all doubled. In turn, sigmoid(k + q) is
1 / (1 + exp(-k) exp(-q)), so each key needs one exponential for a whole word, not one a letter.
"""

import torch
from torch import Tensor, nn

from .layers import Linear, Start
from .stacked_ops import NEVER, PAD, Memory, precise, project

_SATURATED = 40  # the sigmoid is 0 or 1 by then, and the product of two factors is still finite


def factor(term: Tensor) -> Tensor:
    """exp(-term), for a key or a query."""
    return term.to(precise(term.dtype)).clamp(-_SATURATED, _SATURATED).neg_().exp_()


def attend(
    query: Tensor, key_factors: Tensor, values: Tensor, padding: Tensor, vector: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """The context, the attention weights and the sigmoids, for `query` [networks, words, beams, _].

    `key_factors` and `values` are [networks, words, length, _], shared by the beams of a word.
    """
    factors = key_factors.unsqueeze(2), factor(query).unsqueeze(3)
    sigmoids = torch.addcmul(key_factors.new_ones(()), *factors).reciprocal_().to(values.dtype)
    energies = (vector @ sigmoids.flatten(1, 3).mT).view(sigmoids.shape[:-1])
    weights = (energies + padding.unsqueeze(2)).softmax(-1)
    return weights @ values, weights, sigmoids


class Attention(nn.Module):
    """Sums the encoder's states, each weighted by how well it fits the decoder's state."""

    def __init__(self, networks: int, hidden: int, start: Start) -> None:
        super().__init__()
        self.key = Linear(networks, 2 * hidden, hidden, start, bias=True)
        self.query = Linear(networks, hidden, hidden, start)
        self.energy = Linear(networks, hidden, 1, start)

    def keys(self, encoded: Tensor, input_ids: Tensor) -> tuple[Tensor, Tensor]:
        """The doubled keys, and what to add to the energies so that padding gets no weight."""
        return self.key(encoded).mul_(2), (input_ids == PAD).to(encoded.dtype) * NEVER

    def remember(self, encoded: Tensor, input_ids: Tensor) -> Memory:
        """All that depends on the input alone."""
        keys, padding = self.keys(encoded, input_ids)
        return {"key_factors": factor(keys), "values": encoded, "padding": padding}

    def doubled_weights(self) -> tuple[Tensor, Tensor]:
        """The query's matrix, and v as [networks, 1, hidden]."""
        return self.query.weight * 2, self.energy.weight.mT * 2

    def forward(self, memory: Memory, state: Tensor) -> tuple[Tensor, Tensor]:
        """The context and the attention weights, for `state` [networks, words, beams, hidden]."""
        to_query, vector = self.doubled_weights()
        return attend(project(state, to_query), **memory, vector=vector)[:2]
