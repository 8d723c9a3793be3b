"""A GRU's loop with a hand-written backward pass, put in place of the plain one for training.

Autograd would form the recurrent weight's gradient at every step. Here the backward loop carries
only the state's gradient. The gates' derivatives and the weight's gradient are formed once for
the whole sequence.
"""

import functools
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from ..models.gru import Recurrence, gru_cell
from . import kernels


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


def stack_steps(steps: Sequence[tuple[Tensor, ...]]) -> list[Tensor]:
    """Turn a tuple of [networks, words, ...] for each step into [networks, steps, words, ...]."""
    return [torch.stack(values, 1) for values in zip(*steps, strict=True)]


def weight_gradient(inputs: Tensor, gradients: Tensor) -> Tensor:
    """A matrix's gradient from all steps at once: [networks, steps, words, width] each."""
    return torch.bmm(inputs.flatten(1, 2).mT, gradients.flatten(1, 2))


class _Scan(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, weight: Tensor, inputs: Tensor) -> Tensor:
        networks, _, words, _ = inputs.shape
        states = [inputs.new_zeros(networks, words, weight.shape[1])]
        ctx.steps = []
        for from_input in inputs.unbind(1):
            from_state = torch.bmm(states[-1], weight)
            state, gates, candidate = gru_cell(from_input, from_state, states[-1])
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
            # In place, the slopes become the gradients.
            d_gates = d_from_state[step].mul_(d_state[step].unsqueeze(-2)).flatten(-2)
            if step:
                through_gates = torch.bmm(d_gates, transposed)
                d_state[step - 1].add_(through_gates).addcmul_(d_state[step], updates[step])
        d_inputs = (by_input * d_states.unsqueeze(-2)).flatten(-2)
        return weight_gradient(previous, by_state.flatten(-2)), d_inputs


def gru_scan(weight: Tensor, inputs: Tensor) -> Tensor:
    """What `Recurrence.forward` gives for a layer with this `weight`."""
    scan: Any = _Scan
    if kernels.suit(inputs):
        from .kernels.scans import GruScan as scan
    states: Tensor = scan.apply(weight, inputs)
    return states


def use_fast_scans(model: nn.Module) -> None:
    """Make every GRU of `model` run this loop. Its weights must not be replaced afterwards."""
    for module in model.modules():
        if isinstance(module, Recurrence):
            module.forward = functools.partial(gru_scan, module.weight)  # type: ignore[method-assign]
