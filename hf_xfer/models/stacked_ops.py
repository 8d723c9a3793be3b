"""Tensor helpers for weights with a leading axis that counts independent models ("runs")."""

import functools
import logging
import operator
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, ParamSpec, TypeVar

import torch
from torch import Tensor

log = logging.getLogger(__name__)

PAD, BOS, EOS, UNK = range(4)
# Added to a logit, this gives a probability and a gradient of exactly zero, even in float64.
NEVER = -1e4

Weights = dict[str, Tensor]
Memory = dict[str, Tensor]  # what the encoder leaves for the decoder: [runs, words, ...]
State = tuple[Tensor, ...]  # what the decoder carries between letters: [runs, words, beams, ...]

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Not a context variable: on a GPU, autograd runs the backward pass in a thread of its own.
compiler = SimpleNamespace(enabled=False)
# Fused multiply-adds, and tanh by way of exp: a sixth off the compiled functions on a CPU.
_OPTIONS: dict[str, Any] = {
    "cpp.enable_floating_point_contract_flag": "fast",
    "cpp.use_decompose_tanh": True,
}


def fusable(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Mark element-wise work that goes through `torch.compile` while `compiler.enabled`."""
    compiled = functools.cache(lambda: torch.compile(function, dynamic=True, options=_OPTIONS))

    @functools.wraps(function)
    def choose(*args: Any, **kwargs: Any) -> Any:
        if compiler.enabled:
            try:
                return compiled()(*args, **kwargs)
            except torch._dynamo.exc.TorchDynamoException:  # raised before any of the work is done
                log.warning("The compiler does not work here, so training goes on without it.")
                compiler.enabled = False
        return function(*args, **kwargs)

    return choose


def untracked(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For code that is its own derivative: autograd need not even keep track of its views.

    `inference_mode` would save as much, but autograd cannot take in what that returns.
    """

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        with torch._C._AutoDispatchBelowADInplaceOrView():
            return function(*args, **kwargs)

    return call


def width(values: Tensor) -> int:
    """The size of the last axis, which a compiler then takes for a constant."""
    return operator.index(values.shape[-1])


def tanh(values: Tensor) -> Tensor:
    """In float32 through the sigmoid, which torch computes up to ten times faster on a CPU."""
    if values.dtype != torch.float32:
        return values.tanh()
    return (values * 2).sigmoid_().mul(2).sub_(1)


def dots(rows: Tensor, vector: Tensor) -> Tensor:
    """[..., count, width] with [..., 1, width] gives [..., 1, count]."""
    if torch.compiler.is_compiling():  # it fuses sums with their neighbours, but never products
        return (rows * vector).view(*rows.shape[:-1], width(rows)).sum(-1).unsqueeze(-2)
    return vector @ rows.mT


def weighted_sums(weights: Tensor, rows: Tensor) -> Tensor:
    """[runs, words * beams, width], from [runs, words, beams, length] and [..., length, width]."""
    runs, words, beams, length = weights.shape
    if torch.compiler.is_compiling():
        return (weights.unsqueeze(-1) * rows.unsqueeze(2)).sum(-2).view(runs, -1, width(rows))
    if beams > 1 or not rows.is_cpu:
        return (weights @ rows).flatten(1, 2)
    # On a CPU this is four times faster than many products of one row each.
    ids, starts = _bags(runs * words, length)
    sums = torch.embedding_bag(rows.flatten(0, 2), ids, starts, False, 0, False, weights.flatten())
    return sums[0].view(runs, words, -1)


@functools.lru_cache(maxsize=8)
@torch.inference_mode(False)
def _bags(count: int, length: int) -> tuple[Tensor, Tensor]:
    ids = torch.arange(count * length, device="cpu")
    return ids, ids[::length].contiguous()


def project(inputs: Tensor, weight: Tensor) -> Tensor:
    """[runs, ..., in] times [runs, in, out]."""
    flat = torch.bmm(inputs.flatten(1, -2), weight)
    return flat.view(*inputs.shape[:-1], weight.shape[-1])


def look_up(table: Tensor, ids: Tensor) -> Tensor:
    """Rows of each run's own table: [runs, rows, width] at [runs, ...] gives [runs, ..., width]."""
    runs, rows, _ = table.shape
    starts = torch.arange(0, runs * rows, rows, device=ids.device)
    flat_ids = ids.flatten(1) + starts[:, None]
    return table.flatten(0, 1).index_select(0, flat_ids.flatten()).view(*ids.shape, width(table))


def weight_gradient(inputs: Tensor, gradients: Tensor) -> Tensor:
    """A recurrent weight's gradient from all steps at once: [runs, steps, batch, width] each."""
    return torch.bmm(inputs.flatten(1, 2).mT, gradients.flatten(1, 2))


def precise(dtype: torch.dtype) -> torch.dtype:
    """The type for probabilities and optimisers, where bfloat16 will not do."""
    return torch.promote_types(dtype, torch.float32)


def left_align(ids: Tensor, keep: Tensor) -> Tensor:
    """The entries marked by `keep`, moved to the front of the last axis and padded."""
    order = (~keep).to(torch.uint8).argsort(dim=-1, stable=True)
    return ids.masked_fill(~keep, PAD).gather(-1, order)[..., : max(1, int(keep.sum(-1).max()))]
