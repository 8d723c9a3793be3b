"""Tensor helpers for weights with a leading axis that counts independent models ("runs")."""

import functools
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, ParamSpec, TypeVar

import torch
from torch import Tensor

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


def fusable(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Mark element-wise work that goes through `torch.compile` while `compiler.enabled`."""
    compiled = functools.cache(lambda: torch.compile(function, dynamic=True))

    @functools.wraps(function)
    def choose(*args: Any, **kwargs: Any) -> Any:
        return (compiled() if compiler.enabled else function)(*args, **kwargs)

    return choose


def tanh(values: Tensor) -> Tensor:
    """tanh through the sigmoid, which torch computes up to ten times faster on a CPU."""
    return torch.sigmoid(values * 2) * 2 - 1


def project(inputs: Tensor, weight: Tensor) -> Tensor:
    """[runs, ..., in] times [runs, in, out]."""
    flat = torch.bmm(inputs.flatten(1, -2), weight)
    return flat.view(*inputs.shape[:-1], weight.shape[-1])


def look_up(table: Tensor, ids: Tensor) -> Tensor:
    """Rows of each run's own table: [runs, rows, width] at [runs, ...] gives [runs, ..., width]."""
    runs, rows, width = table.shape
    starts = torch.arange(0, runs * rows, rows, device=ids.device)
    flat_ids = ids.flatten(1) + starts[:, None]
    return table.flatten(0, 1).index_select(0, flat_ids.flatten()).view(*ids.shape, width)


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
