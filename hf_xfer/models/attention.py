"""Additive attention (Bahdanau et al. 2015, appendix A.1.2).

The energy v . tanh(key + query) equals 2v . sigmoid(2 key + 2 query), less a constant that the
softmax ignores. torch computes the sigmoid much faster, so keys, queries and v are all doubled.
"""

from torch import Tensor, nn

from .layers import Linear, Start
from .stacked_ops import NEVER, PAD, Memory, project


def attend(
    query: Tensor, keys: Tensor, values: Tensor, padding: Tensor, vector: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """The context, the attention weights and the sigmoids, for `query` [networks, words, beams, _].

    `keys` and `values` are [networks, words, length, _], shared by the beams of a word.
    """
    sigmoids = (keys.unsqueeze(2) + query.unsqueeze(3)).sigmoid_()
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

    def remember(self, encoded: Tensor, input_ids: Tensor) -> Memory:
        """All that depends on the input alone, in the order that `attend` takes it."""
        return {
            "keys": self.key(encoded).mul_(2),
            "values": encoded,
            "padding": (input_ids == PAD).to(encoded.dtype) * NEVER,
        }

    def doubled_weights(self) -> tuple[Tensor, Tensor]:
        """The query's matrix, and v as [networks, 1, hidden]."""
        return self.query.weight * 2, self.energy.weight.mT * 2

    def forward(self, memory: Memory, state: Tensor) -> tuple[Tensor, Tensor]:
        """The context and the attention weights, for `state` [networks, words, beams, hidden]."""
        to_query, vector = self.doubled_weights()
        return attend(project(state, to_query), **memory, vector=vector)[:2]
