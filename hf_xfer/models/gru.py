"""GRUs for stacked networks. Gates are ordered reset, update, candidate, as in `torch.nn.GRU`."""

import torch
from torch import Tensor, nn

from .layers import Linear, Start
from .stacked_ops import NEVER, PAD, look_up, project


def gru_cell(from_input: Tensor, from_state: Tensor, state: Tensor) -> tuple[Tensor, ...]:
    """The new state, both gates and the candidate, from two projections [..., 3 * hidden]."""
    hidden = state.shape[-1]
    input_gates, input_candidate = from_input.split_with_sizes((2 * hidden, hidden), -1)
    state_gates, state_candidate = from_state.split_with_sizes((2 * hidden, hidden), -1)
    gates = (input_gates + state_gates).sigmoid_()
    reset, update = gates.chunk(2, -1)
    candidate = torch.addcmul(input_candidate, reset, state_candidate).tanh_()
    return torch.lerp(candidate, state, update), gates, candidate


class Recurrence(Linear):
    """The recurrent half of a GRU. Its inputs come already projected to the three gates."""

    def __init__(self, networks: int, hidden: int, start: Start) -> None:
        super().__init__(networks, hidden, 3 * hidden, start)

    def step(self, from_input: Tensor, state: Tensor) -> Tensor:
        """The state [networks, ..., hidden] after one input."""
        return gru_cell(from_input, project(state, self.weight), state)[0]

    def forward(self, inputs: Tensor) -> Tensor:
        """The state after each of `inputs` [networks, steps, words, 3 * hidden], from zero."""
        networks, _, words, _ = inputs.shape
        states = [inputs.new_zeros(networks, words, self.weight.shape[1])]
        for from_input in inputs.unbind(1):
            states.append(self.step(from_input, states[-1]))
        return torch.stack(states[1:], 1)


class BidirectionalGru(nn.Module):
    """Reads symbols in both directions, which it computes as twice as many networks."""

    def __init__(
        self, networks: int, inputs: int, hidden: int, input_start: Start, state_start: Start
    ) -> None:
        super().__init__()
        self.input = Linear(networks, inputs, 6 * hidden, input_start, bias=True)
        self.recurrence = Recurrence(2 * networks, hidden, state_start)

    def forward(self, embeddings: Tensor, ids: Tensor) -> Tensor:
        """States [networks, words, length, 2 * hidden] for `ids` [networks, words, length].

        `embeddings` are the whole tables [networks, symbols, inputs]. Projecting those costs less
        than projecting every position of every word.
        """
        networks, words, length = ids.shape
        hidden = self.recurrence.weight.shape[1]
        # Padding saturates the update gate, so that the state passes over it unchanged.
        hold = embeddings.new_zeros(embeddings.shape[1], 2, 3, hidden)
        hold[PAD, :, 1].fill_(-NEVER)
        # Entry 2i is symbol i for the forward direction, and entry 2i + 1 for the backward one.
        tables = (self.input(embeddings) + hold.flatten(1)).view(networks, -1, 3 * hidden)
        by_step = ids.mT * 2
        inputs = look_up(tables, torch.stack([by_step, by_step.flip(1) + 1], 1))
        states = self.recurrence(inputs.flatten(0, 1)).view(networks, 2, length, words, hidden)
        forward, backward = states.transpose(2, 3).unbind(1)
        return torch.cat([forward, backward.flip(2)], -1)
