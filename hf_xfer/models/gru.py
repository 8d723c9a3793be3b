"""Stacked GRUs with a hand-written backward pass.

Autograd would form the recurrent weight's gradient at every step. Here the backward loop only
carries the state's gradient; gate derivatives and the weight's gradient are formed once for the
whole sequence. Gates are ordered reset, update, candidate, as in `torch.nn.GRU`.
"""

from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from .stacked_ops import NEVER, PAD, fusable, look_up, tanh, untracked, weight_gradient, width

_FEWEST_SHARING = 100  # words; among fewer, finding the shared prefixes costs more than it saves


@fusable
def gru_cell(from_input: Tensor, from_state: Tensor, state: Tensor) -> tuple[Tensor, ...]:
    """One step from the two projections [..., 3 * hidden]: new state, both gates, candidate."""
    hidden = width(state)
    input_gates, input_candidate = from_input.split_with_sizes((2 * hidden, hidden), -1)
    state_gates, state_candidate = from_state.split_with_sizes((2 * hidden, hidden), -1)
    gates = (input_gates + state_gates).sigmoid_()
    reset, update = gates.chunk(2, -1)
    candidate = tanh(torch.addcmul(input_candidate, reset, state_candidate))
    return torch.lerp(candidate, state, update), gates, candidate


@fusable
def gru_slopes(
    previous: Tensor, from_state: Tensor, gates: Tensor, candidate: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """Derivatives of a new state by `from_input`, `from_state` ([..., 3, hidden]) and `state`."""
    reset, update = (gate.contiguous() for gate in gates.split(width(candidate), -1))
    by_candidate = torch.ops.aten.tanh_backward(1 - update, candidate)
    by_update = torch.ops.aten.sigmoid_backward(previous - candidate, update)
    by_reset = torch.ops.aten.sigmoid_backward(by_candidate * from_state.chunk(3, -1)[2], reset)
    by_input = torch.stack([by_reset, by_update, by_candidate], -2)
    by_state = torch.stack([by_reset, by_update, by_candidate * reset], -2)
    return by_input, by_state, update


def stack_steps(steps: list[tuple[Tensor, ...]]) -> list[Tensor]:
    """Turn one tuple of [runs, batch, ...] per step into one [runs, steps, batch, ...] each."""
    return [torch.stack(values, 1) for values in zip(*steps, strict=True)]


class _Scan(torch.autograd.Function):
    @staticmethod
    @untracked
    def forward(ctx: Any, inputs: Tensor, weight: Tensor) -> Tensor:
        runs, _, batch, _ = inputs.shape
        states = [inputs.new_zeros(runs, batch, weight.shape[1])]
        ctx.steps, is_training = [], any(ctx.needs_input_grad)
        for from_input in inputs.detach().unbind(1):
            from_state = torch.bmm(states[-1], weight)
            state, gates, candidate = gru_cell(from_input, from_state, states[-1])
            if is_training:
                ctx.steps.append((states[-1], from_state, gates, candidate))
            states.append(state)
        ctx.save_for_backward(weight)
        return torch.stack(states[1:], 1)

    @staticmethod
    @untracked
    def backward(ctx: Any, d_outputs: Tensor) -> tuple[Tensor, Tensor]:
        transposed = ctx.saved_tensors[0].mT
        previous, *gate_values = stack_steps(ctx.steps)
        by_input, by_state, by_previous = gru_slopes(previous, *gate_values)
        d_states = d_outputs.clone(memory_format=torch.contiguous_format)
        d_state, d_from_state = d_states.unbind(1), by_state.unbind(1)
        updates = by_previous.unbind(1)
        for step in reversed(range(len(d_state))):
            d_gates = d_from_state[step].mul_(d_state[step].unsqueeze(-2)).flatten(-2)
            if step:
                through_gates = torch.bmm(d_gates, transposed)
                d_state[step - 1].add_(through_gates).addcmul_(d_state[step], updates[step])
        d_inputs = by_input.mul_(d_states.unsqueeze(-2)).flatten(-2)
        return d_inputs, weight_gradient(previous, by_state.flatten(-2))


def gru_scan(inputs: Tensor, weight: Tensor) -> Tensor:
    """States [runs, steps, batch, hidden] from projected inputs and [runs, hidden, 3 * hidden]."""
    states: Tensor = _Scan.apply(inputs, weight)
    return states


def _scan_prefixes(table: Tensor, weight: Tensor, ids: Tensor) -> Tensor:
    """One run's states [words, length, hidden], with each distinct prefix of `ids` read once."""
    order = torch.from_numpy(np.lexsort(ids.numpy().T[::-1]))
    ids = ids[order]
    is_new = torch.ones_like(ids, dtype=torch.bool)
    is_new[1:] = (ids[1:] != ids[:-1]).cumsum(1) > 0
    nodes = is_new.cumsum(0) - 1  # a prefix's rank among those of its length
    counts = nodes[-1] + 1
    states, parents = [table.new_zeros(1, len(weight))], torch.zeros_like(order)
    for step_ids, step_is_new, step_nodes in zip(ids.T, is_new.T, nodes.T, strict=True):
        first = step_is_new.nonzero().squeeze(1)
        previous = states[-1].index_select(0, parents[first])
        from_input = table.index_select(0, step_ids[first])
        states.append(gru_cell(from_input, previous @ weight, previous)[0])
        parents = step_nodes
    return F.embedding((nodes + counts.cumsum(0) - counts)[order.argsort()], torch.cat(states[1:]))


def bidirectional_gru(table: Tensor, weight: Tensor, ids: Tensor) -> Tensor:
    """Read `ids` [runs, batch, length] both ways, into [runs, batch, length, 2 * hidden].

    `table` [runs, symbols, 6 * hidden] is the embedding already multiplied by the input weights:
    there are fewer symbols than positions in a batch. `weight` is [runs, 2, hidden, 3 * hidden].
    """
    runs, batch, length = ids.shape
    hidden = weight.shape[2]
    # Padding saturates the update gate, so the state passes over it unchanged on either side.
    hold = table.new_zeros(table.shape[1], 2, 3, hidden)
    hold[PAD, :, 1] = -NEVER
    rows = (table + hold.flatten(1)).view(runs, -1, 3 * hidden)
    if runs == 1 and batch >= _FEWEST_SHARING and ids.is_cpu and not torch.is_grad_enabled():
        # Many words begin with the same tags, and end in the same letters.
        forward = _scan_prefixes(rows[0], weight[0, 0], ids[0] * 2)
        backward = _scan_prefixes(rows[0], weight[0, 1], ids[0].flip(1) * 2 + 1)
        return torch.cat([forward, backward.flip(1)], -1).unsqueeze(0)
    by_step = ids.mT * 2
    inputs = look_up(rows, torch.stack([by_step, by_step.flip(1) + 1], 1))
    states = gru_scan(inputs.flatten(0, 1), weight.flatten(0, 1))
    forward, backward = states.view(runs, 2, length, batch, hidden).transpose(2, 3).unbind(1)
    return torch.cat([forward, backward.flip(2)], -1)
