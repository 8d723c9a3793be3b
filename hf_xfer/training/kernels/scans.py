"""The loops of `gru_derivatives` and `teacher_forcing`, with one kernel for each part of a step."""

from typing import Any

import torch
import torch.nn.functional as F
import triton
from torch import Tensor

from ..gru_derivatives import weight_gradient
from . import attention, gru

_ATTENTION_TILE = 4096  # entries


class _Sequence:
    """A GRU's states and gates at every step, and the kernels that fill them."""

    def __init__(self, inputs: Tensor, by_state: Tensor) -> None:
        self.by_state = by_state.contiguous()
        self.networks, self.steps, self.words, _ = inputs.shape
        _, self.hidden, self.columns = by_state.shape
        self.states = inputs.new_empty(self.networks, self.steps + 1, self.words, self.hidden)
        self.gates = self.empty(4 * self.hidden)

    def empty(self, width: int, dtype: torch.dtype | None = None) -> Tensor:
        return self.states.new_empty(self.networks, self.steps, self.words, width, dtype=dtype)

    def grid(self, width: int) -> tuple[int, int, int]:
        tiles = triton.cdiv(width, gru.UNITS.value), triton.cdiv(self.words, gru.WORDS.value)
        return *tiles, self.networks

    def at(self, step: int) -> tuple[int, int, int]:
        return step, self.steps, self.words

    def advance(self, step: int, *inputs: Tensor | None) -> None:
        tensors = (*inputs, self.by_state, self.states, self.gates)
        gru.advance[self.grid(self.hidden)](*tensors, *self.at(step), self.hidden, self.columns)

    def retreat(self, step: int, *gradients: Tensor) -> None:
        tensors = (self.by_state, self.states, self.gates, *gradients)
        gru.retreat[self.grid(self.hidden)](*tensors, *self.at(step), self.hidden, self.columns)


class GruScan(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, weight: Tensor, inputs: Tensor) -> Tensor:
        ctx.sequence = sequence = _Sequence(inputs, weight)
        sequence.states[:, 0].zero_()
        inputs = inputs.contiguous()
        for step in range(sequence.steps):
            sequence.advance(step, inputs, None, None)
        return sequence.states.detach()[:, 1:]

    @staticmethod
    def backward(ctx: Any, d_outputs: Tensor) -> tuple[Tensor, Tensor]:
        sequence: _Sequence = ctx.sequence
        d_states = F.pad(d_outputs, (0, 0, 0, 0, 1, 0)).contiguous()
        d_inputs, d_projected = sequence.empty(sequence.columns), sequence.empty(sequence.columns)
        for step in reversed(range(sequence.steps)):
            sequence.retreat(step, d_states, d_inputs, d_projected)
        return weight_gradient(sequence.states[:, :-1], d_projected), d_inputs


def _attention_sizes(keys: Tensor) -> tuple[int, int, int, int]:
    """The length, the width and a tile's two sides. Short words all share one compiled kernel."""
    *_, length, hidden = keys.shape
    places = max(32, triton.next_power_of_2(length))
    units = min(triton.next_power_of_2(hidden), max(1, _ATTENTION_TILE // places))
    return length, hidden, places, units


class DecoderScan(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, *tensors: Tensor) -> tuple[Tensor, Tensor]:
        inputs, first_state, *memory, by_state, by_context = map(Tensor.contiguous, tensors)
        sequence, sizes = _Sequence(inputs, by_state), _attention_sizes(memory[0])
        sequence.states[:, 0].copy_(first_state)
        length, hidden, *_ = sizes
        queries, weights, contexts = map(sequence.empty, (hidden, length, 2 * hidden))
        for step in range(sequence.steps):
            at = sequence.at(step)
            gru.form_queries[sequence.grid(hidden)](sequence.states, by_state, queries, *at, hidden)
            attention.attend[sequence.words, sequence.networks](
                queries, *memory, weights, contexts, *at, *sizes
            )
            sequence.advance(step, inputs, contexts, by_context)
        ctx.sequence = sequence
        ctx.save_for_backward(queries, weights, contexts, by_context, *memory)
        return sequence.states.detach()[:, :-1], contexts

    @staticmethod
    def backward(ctx: Any, d_outputs: Tensor, d_contexts: Tensor) -> tuple[Tensor | None, ...]:
        sequence: _Sequence = ctx.sequence
        queries, weights, contexts, by_context, *memory = ctx.saved_tensors
        keys, _, padding, vector = memory
        sizes, each_word = _attention_sizes(keys), (sequence.words, sequence.networks)
        length, hidden, *_ = sizes
        d_states = F.pad(d_outputs, (0, 0, 0, 0, 0, 1)).contiguous()
        d_contexts = d_contexts.clone(memory_format=torch.contiguous_format)
        d_inputs, d_projected = sequence.empty(3 * hidden), sequence.empty(4 * hidden)
        d_energies = sequence.empty(length, torch.float32)
        for step in reversed(range(sequence.steps)):
            at = sequence.at(step)
            sequence.retreat(step, d_states, d_inputs, d_projected)
            gru.add_context_gradients[sequence.grid(2 * hidden)](
                d_inputs, by_context, d_contexts, *at, hidden
            )
            attention.query_gradients[each_word](
                queries, *memory, weights, d_contexts, d_energies, d_projected, *at, *sizes
            )
        d_keys, d_vectors = torch.empty_like(keys), d_energies.new_empty(*keys.shape[:2], hidden)
        attention.key_gradients[each_word](
            *(queries, keys, padding, vector, d_energies, d_keys, d_vectors),
            *(sequence.steps, sequence.words, *sizes),
        )
        return (
            d_inputs,
            torch.baddbmm(d_states[:, 0], d_projected[:, 0], sequence.by_state.mT),
            d_keys,
            weights.permute(0, 2, 3, 1) @ d_contexts.transpose(1, 2),
            None,
            d_vectors.sum(1, keepdim=True).to(vector.dtype),
            weight_gradient(sequence.states[:, :-1], d_projected),
            weight_gradient(contexts, d_inputs),
        )
