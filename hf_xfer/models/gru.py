"""Stacked GRUs with a hand-written backward pass.

Autograd would form the recurrent weight's gradient at every step. Here the backward loop only
carries the state's gradient; gate derivatives and the weight's gradient are formed once for the
whole sequence. Gates are ordered reset, update, candidate, as in `torch.nn.GRU`.
"""

from typing import Any

import torch
from torch import Tensor

from .stacked_ops import (
    NEVER,
    PAD,
    fusable,
    look_up,
    weight_gradient,
)


@fusable
def gru_cell(from_input: Tensor, from_state: Tensor, state: Tensor) -> tuple[Tensor, ...]:
    """One step from the two projections [..., 3 * hidden]: new state, both gates, candidate."""
    hidden = state.shape[-1]
    input_gates, input_candidate = from_input.split_with_sizes((2 * hidden, hidden), -1)
    state_gates, state_candidate = from_state.split_with_sizes((2 * hidden, hidden), -1)
    gates = (input_gates + state_gates).sigmoid_()
    reset, update = gates.chunk(2, -1)
    candidate = torch.addcmul(input_candidate, reset, state_candidate).tanh_()
    return torch.lerp(candidate, state, update), gates, candidate


@fusable
def gru_slopes(
    previous: Tensor, from_state: Tensor, gates: Tensor, candidate: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """Derivatives of a new state by `from_input`, `from_state` ([..., 3, hidden]) and `state`."""
    reset, update = (gate.contiguous() for gate in gates.chunk(2, -1))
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
    def forward(ctx: Any, inputs: Tensor, weight: Tensor) -> Tensor:
        runs, _, batch, _ = inputs.shape
        states = [inputs.new_zeros(runs, batch, weight.shape[1])]
        ctx.steps = []
        for from_input in inputs.unbind(1):
            from_state = torch.bmm(states[-1], weight)
            state, gates, candidate = gru_cell(from_input, from_state, states[-1])
            if any(ctx.needs_input_grad):
                ctx.steps.append((states[-1], from_state, gates, candidate))
            states.append(state)
        ctx.save_for_backward(weight)
        return torch.stack(states[1:], 1)

    @staticmethod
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
    by_step = ids.mT * 2
    inputs = look_up(rows, torch.stack([by_step, by_step.flip(1) + 1], 1))
    states = gru_scan(inputs.flatten(0, 1), weight.flatten(0, 1))
    forward, backward = states.view(runs, 2, length, batch, hidden).transpose(2, 3).unbind(1)
    return torch.cat([forward, backward.flip(2)], -1)
