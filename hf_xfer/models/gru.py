"""GRUs for stacked networks. Gates are ordered reset, update, candidate, as in `torch.nn.GRU`."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .layers import Linear, Start
from .stacked_ops import NEVER, PAD, look_up, project

_FEWEST_SHARING = 100  # words; among fewer, finding the shared prefixes costs more than it saves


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
        if networks == 1 and words >= _FEWEST_SHARING and ids.is_cpu and not tables.requires_grad:
            # Many words begin with the same tags, and end in the same letters.
            weights = self.recurrence.weight
            forward = _read_prefixes(tables[0], weights[0], ids[0] * 2)
            backward = _read_prefixes(tables[0], weights[1], ids[0].flip(1) * 2 + 1)
            return torch.cat([forward, backward.flip(1)], -1).unsqueeze(0)
        by_step = ids.mT * 2
        inputs = look_up(tables, torch.stack([by_step, by_step.flip(1) + 1], 1))
        states = self.recurrence(inputs.flatten(0, 1)).view(networks, 2, length, words, hidden)
        forward, backward = states.transpose(2, 3).unbind(1)
        return torch.cat([forward, backward.flip(2)], -1)


def _read_prefixes(table: Tensor, weight: Tensor, ids: Tensor) -> Tensor:
    """One network's states [words, length, hidden], with each distinct prefix of `ids` read once.

    Once the words are sorted, a prefix is new where it differs from that of the word above.
    """
    order = torch.from_numpy(np.lexsort(ids.numpy().T[::-1]))
    ids = ids[order]
    is_new = torch.ones_like(ids, dtype=torch.bool)
    is_new[1:] = (ids[1:] != ids[:-1]).cumsum(1) > 0
    ranks = is_new.cumsum(0) - 1  # of each prefix among the distinct ones of its length
    counts = ranks[-1] + 1
    states, parents = [table.new_zeros(1, len(weight))], torch.zeros_like(order)
    for step_ids, step_is_new, step_ranks in zip(ids.T, is_new.T, ranks.T, strict=True):
        first = step_is_new.nonzero().squeeze(1)
        previous = states[-1].index_select(0, parents[first])
        from_input = table.index_select(0, step_ids[first])
        states.append(gru_cell(from_input, previous @ weight, previous)[0])
        parents = step_ranks
    return F.embedding((ranks + counts.cumsum(0) - counts)[order.argsort()], torch.cat(states[1:]))
