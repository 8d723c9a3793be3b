"""The recurrent part of a decoder with additive attention (Bahdanau et al. 2015, appendix A).

The energy v . tanh(key + query) equals 2v . 1 / (1 + exp(-2 key) * exp(-2 query)), less a constant
that the softmax ignores. So each key and each query needs an exponential, but no pair of them does.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from .gru import gru_cell, gru_slopes, stack_steps
from .stacked_ops import dots, fusable, untracked, weight_gradient, weighted_sums, width

# These keep the exponentials finite. tanh is 1 to rounding long before, even of their difference.
_LARGEST_KEY, _LEAST_QUERY = 30, -42


def exponential_keys(keys: Tensor) -> Tensor:
    keys = keys.float() if keys.dtype == torch.float16 else keys  # float16 ends at exp(11)
    return (keys.clamp(-_LARGEST_KEY, _LARGEST_KEY) * -2).exp()


class Attended(NamedTuple):
    """What the decoder needs at every step."""

    keys: Tensor  # [runs, words, length, hidden], from `exponential_keys`
    values: Tensor  # [runs, words, length, 2 * hidden]
    padding: Tensor  # [runs, words, length]: 0, or NEVER on padding
    vector: Tensor  # [runs, 1, hidden]: 2v
    recurrent: Tensor  # [runs, hidden, 4 * hidden]: the state to three gates and the query
    context: Tensor  # [runs, 2 * hidden, 3 * hidden]: the context to three gates


class Step(NamedTuple):
    state: Tensor
    context: Tensor
    attention: Tensor  # [runs, words, beams, length]
    activations: Tensor  # [runs, words, beams, length, hidden]
    from_state: Tensor
    gates: Tensor
    candidate: Tensor


@fusable
def _attend(
    query: Tensor, keys: Tensor, values: Tensor, padding: Tensor, vector: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    (runs, words, length, _), hidden = keys.shape, width(keys)
    query = (query.to(keys.dtype).clamp(min=_LEAST_QUERY) * -2).exp_()
    query = query.view(runs, words, -1, 1, hidden)
    activations = torch.addcmul(keys.new_ones(()), keys.unsqueeze(2), query).reciprocal_()
    energies = dots(activations.view(runs, -1, hidden).to(vector.dtype), vector)
    attention = (energies.view(runs, words, -1, length) + padding.unsqueeze(2)).softmax(-1)
    return weighted_sums(attention, values), attention, activations


def decoder_step(attended: Attended, from_input: Tensor, state: Tensor) -> Step:
    """Advance `state` [runs, words * beams, hidden]. The beams of a word share its keys."""
    hidden = state.shape[-1]
    projected = torch.bmm(state, attended.recurrent)
    from_state, query = projected.split_with_sizes((3 * hidden, hidden), -1)
    context, attention, activations = _attend(query, *attended[:4])
    from_input = torch.baddbmm(from_input, context, attended.context)
    state, gates, candidate = gru_cell(from_input, from_state, state)
    return Step(state, context, attention, activations, from_state, gates, candidate)


@fusable
def _attend_backward(
    d_context: Tensor,
    values: Tensor,
    attention: Tensor,
    activations: Tensor,
    d_keys: Tensor,
    d_vector: Tensor,
) -> Tensor:
    """Add to `d_keys` and `d_vector`, and return the query's gradient.

    The gradients of keys and query still lack the factor `vector`, and `d_vector` is by word.
    """
    d_attention = dots(values, d_context.unsqueeze(2))
    d_energies = torch.ops.aten._softmax_backward_data(d_attention, attention, -1, attention.dtype)
    activations = activations.view(*d_keys.shape[:-1], width(d_keys))
    slopes = torch.addcmul(activations, activations, activations, value=-1)
    d_keys.addcmul_(d_energies.mT, slopes)
    d_vector += weighted_sums(d_energies, activations)
    return weighted_sums(d_energies, slopes)


class _Scan(torch.autograd.Function):
    @staticmethod
    @untracked
    def forward(ctx: Any, inputs: Tensor, initial: Tensor, *fields: Tensor) -> Tensor:
        attended = Attended(*map(Tensor.detach, fields))
        ctx.steps, state = [], initial.detach()
        for from_input in inputs.detach().unbind(1):
            ctx.steps.append(decoder_step(attended, from_input, state))
            state = ctx.steps[-1].state
        outputs = torch.cat(stack_steps([step[:2] for step in ctx.steps]), -1)
        ctx.save_for_backward(initial, outputs, *fields)
        return outputs

    @staticmethod
    @untracked
    def backward(ctx: Any, d_outputs: Tensor) -> tuple[Tensor | None, ...]:
        initial, outputs, *fields = map(Tensor.detach, ctx.saved_tensors)
        attended, steps = Attended(*fields), ctx.steps
        hidden = width(initial)
        states, contexts = outputs.split_with_sizes((hidden, 2 * hidden), -1)
        previous = torch.cat([initial.unsqueeze(1), states[:, :-1]], 1)
        slopes = gru_slopes(previous, *stack_steps([step[-3:] for step in steps]))
        d_inputs = slopes[0]
        by_input, by_state, by_previous = (each.unbind(1) for each in slopes)
        direct = d_outputs.split_with_sizes((hidden, 2 * hidden), -1)
        d_states, d_contexts = (each.unbind(1) for each in direct)
        to_context, to_state = attended.context.mT, attended.recurrent.mT
        query_scale = attended.vector * 2

        d_keys = torch.zeros_like(attended.keys)
        d_vector = torch.zeros_like(initial)
        d_state = torch.zeros_like(initial)
        gradients: list[tuple[Tensor, ...]] = []
        for index, step in reversed(list(enumerate(steps))):
            d_state = d_state + d_states[index]
            per_gate = d_state.unsqueeze(-2)
            d_input = by_input[index].mul_(per_gate).flatten(-2)
            d_context = torch.baddbmm(d_contexts[index], d_input, to_context)
            d_query = _attend_backward(
                d_context, attended.values, step.attention, step.activations, d_keys, d_vector
            )
            d_gates = by_state[index].mul_(per_gate).flatten(-2)
            d_projected = torch.cat([d_gates, d_query.mul_(query_scale)], -1)
            d_state = torch.bmm(d_projected, to_state).addcmul_(d_state, by_previous[index])
            gradients.append((d_projected, d_context))

        d_projections, d_all_contexts = stack_steps(gradients[::-1])
        attention = torch.cat([step.attention for step in steps], 2)  # [runs, words, steps, length]
        d_inputs = d_inputs.flatten(-2)
        return (
            d_inputs,
            d_state,
            d_keys.mul_(-attended.vector.unsqueeze(1)).div_(attended.keys),
            attention.mT @ d_all_contexts.transpose(1, 2),
            None,
            d_vector.sum(1, keepdim=True),
            weight_gradient(previous, d_projections),
            weight_gradient(contexts, d_inputs),
        )


def decoder_scan(attended: Attended, inputs: Tensor, initial: Tensor) -> Tensor:
    """State and context [runs, steps, words, 3 * hidden] for teacher-forced, projected inputs."""
    outputs: Tensor = _Scan.apply(inputs, initial, *attended)
    return outputs
