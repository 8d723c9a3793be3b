"""The `paper` model's probabilities of whole forms, for a stack of networks.

When all the letters are known, only attention and the GRU need a loop. As in `gru_derivatives`,
its backward pass is written by hand so that each weight's gradient is formed once.
"""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from ..models.attention import attend
from ..models.gru import gru_cell
from ..models.modeling_inflector import GruInflector
from ..models.stacked_ops import BOS, look_up, precise
from . import kernels
from .gru_derivatives import gru_slopes, stack_steps, weight_gradient


def _attend(query: Tensor, keys: Tensor, *others: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """`attend` for one beam, in the type of `keys`."""
    context, weights, sigmoids = attend(query.unsqueeze(2).to(keys.dtype), keys, *others)
    return context.squeeze(2).to(query.dtype), weights, sigmoids.squeeze(2)


def letter_log_probs(
    model: GruInflector, input_ids: Tensor, labels: Tensor, dropout_mask: Tensor | None = None
) -> Tensor:
    """[networks, steps, words, letters], along `labels` [networks, words, steps]."""
    decoder = model.decoder
    memory, (first_state,) = decoder.start(model.encoder.read(input_ids), input_ids)
    to_gates, to_readout = decoder.letter_tables()
    to_query, vector = decoder.attention.doubled_weights()
    # A CPU has fast bfloat16 only for large products, and attention is made of small ones.
    dtype = precise(vector.dtype) if vector.is_cpu else vector.dtype
    scan: Any = _Scan
    if kernels.suit(vector):
        from .kernels.scans import DecoderScan as scan
    states, contexts = scan.apply(
        look_up(to_gates, labels.mT),
        first_state.squeeze(2),
        *(each.to(dtype) for each in (*memory.values(), vector)),
        torch.cat([decoder.recurrence.weight, to_query], -1),  # one product serves both
        decoder.from_context.weight,
    )
    from_letter = look_up(to_readout, F.pad(labels, (1, -1), value=BOS).mT)
    readout = decoder.readout
    log_probs: Tensor = readout(states, contexts, from_letter, readout.to_letters(), dropout_mask)
    return log_probs


def _attend_backward(
    d_context: Tensor,
    values: Tensor,
    vector: Tensor,
    d_keys: Tensor,
    weights: Tensor,
    sigmoids: Tensor,
) -> tuple[Tensor, Tensor]:
    """Add one step's share to `d_keys`, and return the gradients of the query and of `vector`.

    `d_keys` still lacks the factor `vector`.
    """
    d_weights = (d_context.unsqueeze(2).to(values.dtype) @ values.mT).mul_(weights)
    d_energies = torch.addcmul(d_weights, weights, d_weights.sum(-1, keepdim=True), value=-1)
    slopes = torch.addcmul(sigmoids, sigmoids, sigmoids, value=-1)
    d_keys.addcmul_(d_energies.mT, slopes)
    d_vector = d_energies.flatten(1).unsqueeze(1) @ sigmoids.flatten(1, 2)
    d_query = (d_energies @ slopes).squeeze(2).mul_(vector)
    return d_query.to(d_context.dtype), d_vector


class _Scan(torch.autograd.Function):
    """Gives the state and the context [networks, steps, words, _] that predict each letter."""

    @staticmethod
    def forward(ctx: Any, *tensors: Tensor) -> tuple[Tensor, ...]:
        inputs, state, keys, values, padding, vector, *matrices = tensors
        (by_state, by_context), hidden = matrices, state.shape[-1]
        outputs, ctx.attended, ctx.cells = [], [], []
        for from_letter in inputs.unbind(1):
            projected = torch.bmm(state, by_state)
            from_state, query = projected.split_with_sizes((3 * hidden, hidden), -1)
            context, *attended = _attend(query, keys, values, padding, vector)
            outputs.append((state, context))
            from_input = torch.baddbmm(from_letter, context, by_context)
            state, gates, candidate = gru_cell(from_input, from_state, state)
            ctx.attended.append(attended)
            ctx.cells.append((from_state, gates, candidate))
        states, contexts = stack_steps(outputs)
        ctx.save_for_backward(states, contexts, keys, values, vector, by_state, by_context)
        return states, contexts

    @staticmethod
    def backward(ctx: Any, d_states: Tensor, d_contexts: Tensor) -> tuple[Tensor | None, ...]:
        states, contexts, keys, values, vector, *matrices = ctx.saved_tensors
        to_state, to_context = (matrix.mT for matrix in matrices)
        gradients: list[tuple[Tensor, ...]] = []
        slopes = gru_slopes(states, *stack_steps(ctx.cells))
        by_step = (each.unbind(1) for each in (d_states, d_contexts, *slopes))
        steps = list(zip(ctx.attended, *by_step, strict=True))
        d_keys, d_state = torch.zeros_like(keys), torch.zeros_like(states[:, 0])
        for attended, d_output, d_context, d_input, d_gates, update in reversed(steps):
            # `d_state` is that of the step's new state. In place, slopes become gradients.
            by_gate = d_state.unsqueeze(-2)
            d_input = d_input.mul_(by_gate).flatten(-2)
            d_context = torch.baddbmm(d_context, d_input, to_context)
            d_query, d_vector = _attend_backward(d_context, values, vector, d_keys, *attended)
            d_projected = torch.cat([d_gates.mul_(by_gate).flatten(-2), d_query], -1)
            d_state = torch.baddbmm(d_output, d_projected, to_state).addcmul_(d_state, update)
            gradients.append((d_projected, d_context, d_vector))

        d_projections, d_contexts, d_vectors = stack_steps(gradients[::-1])
        weights = torch.cat([step[0] for step in ctx.attended], 2)  # [_, words, steps, length]
        d_inputs = slopes[0].flatten(-2)
        return (
            d_inputs,
            d_state,
            d_keys * vector.unsqueeze(1),
            weights.mT @ d_contexts.transpose(1, 2).to(weights.dtype),
            None,
            d_vectors.sum(1),
            weight_gradient(states, d_projections),
            weight_gradient(contexts, d_inputs),
        )
