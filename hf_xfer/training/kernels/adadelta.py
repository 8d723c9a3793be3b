"""A stack whose optimiser reads and writes each weight once."""

import torch
import triton
import triton.language as tl
from torch import Tensor

from ..stack import ADADELTA_EPSILON, RHO, Stack

_BLOCK = 1024


@triton.jit
def _adadelta(
    weights: tl.tensor,
    squares: tl.tensor,
    updates: tl.tensor,
    working: tl.tensor,
    gradients: tl.tensor,
    rates: tl.tensor,
    scales: tl.tensor,
    start: int,
    size: int,
    stride: int,
    RHO: tl.constexpr,
    EPSILON: tl.constexpr,
    BLOCK: tl.constexpr,
) -> None:
    """One matrix of `size` entries, which begins at `start` in each network's line of weights."""
    network = tl.program_id(1).to(tl.int64)
    places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    is_inside = places < size
    in_line, in_matrix = network * stride + start + places, network * size + places
    gradient = tl.load(gradients + in_matrix, is_inside).to(tl.float32) * tl.load(scales + network)
    mean_square = tl.load(squares + in_line, is_inside, 1)
    mean_update = tl.load(updates + in_line, is_inside, 1)
    weight = tl.load(weights + in_line, is_inside)
    mean_square = RHO * mean_square + (1 - RHO) * (gradient * gradient + EPSILON)
    update = gradient * tl.rsqrt(mean_square / mean_update)
    mean_update = RHO * mean_update + (1 - RHO) * (update * update + EPSILON)
    weight -= update * tl.load(rates + network)
    tl.store(squares + in_line, mean_square, is_inside)
    tl.store(updates + in_line, mean_update, is_inside)
    tl.store(weights + in_line, weight, is_inside)
    tl.store(working + in_matrix, weight, is_inside)


class AdadeltaStack(Stack):
    """Keeps the gradients as autograd made them, and never joins them into `gradient`."""

    def keep(self, gradients: tuple[Tensor, ...], *, add: bool) -> None:
        new = [each.reshape(len(self.flat), -1).contiguous() for each in gradients]
        self.parts: list[Tensor] = list(map(torch.add, self.parts, new)) if add else new

    def gradient_norms(self) -> Tensor:
        norms = [torch.linalg.vector_norm(part, dim=1, dtype=torch.float32) for part in self.parts]
        return torch.stack(norms, 1).square().sum(1, keepdim=True).sqrt()

    def adadelta(self, squares: Tensor, updates: Tensor, rate: Tensor, scale: Tensor) -> None:
        start = 0
        for working, gradient, room in zip(self.working, self.parts, self.sizes, strict=True):
            networks, size = gradient.shape
            _adadelta[triton.cdiv(size, _BLOCK), networks](
                *(self.flat, squares, updates, working, gradient, rate, scale),
                *(start, size, self.flat.stride(0), RHO, ADADELTA_EPSILON, _BLOCK),
            )
            start += room
