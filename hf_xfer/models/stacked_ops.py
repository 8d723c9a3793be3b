"""Special symbols, and helpers for tensors whose first axis counts independent networks."""

import torch
import torch.nn.functional as F
from torch import Tensor

PAD, BOS, EOS, UNK = range(4)
# Added to a logit, this gives a probability and a gradient of exactly zero, even in float64.
NEVER = -1e4

Weights = dict[str, Tensor]
Memory = dict[str, Tensor]  # what the decoder keeps of the input: [networks, words, ...]
State = tuple[Tensor, ...]  # what it carries from letter to letter: [networks, words, beams, ...]


def project(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """[networks, ..., in] times [networks, in, out], plus `bias` [networks, 1, out]."""
    flat = inputs.flatten(1, -2)
    product = torch.bmm(flat, weight) if bias is None else torch.baddbmm(bias, flat, weight)
    return product.view(*inputs.shape[:-1], -1)


def look_up(tables: Tensor, ids: Tensor) -> Tensor:
    """Each network's entries: [networks, symbols, width] at `ids` [networks, ...]."""
    networks, symbols, width = tables.shape
    starts = torch.arange(0, networks * symbols, symbols, device=ids.device)
    flat_ids = ids.flatten(1) + starts[:, None]
    # On a GPU the gradient of `index_select` would be summed in bfloat16, and in a random order.
    if tables.is_cuda:
        return F.embedding(flat_ids, tables.flatten(0, 1)).view(*ids.shape, width)
    return tables.flatten(0, 1).index_select(0, flat_ids.flatten()).view(*ids.shape, width)


def precise(dtype: torch.dtype) -> torch.dtype:
    """The type for probabilities and optimisers, for which bfloat16 is too coarse."""
    return torch.promote_types(dtype, torch.float32)


def kept_first(keep: Tensor) -> Tensor:
    """The places marked by `keep` along its last axis, followed by as few others as will do."""
    order = (~keep).to(torch.uint8).argsort(dim=-1, stable=True)
    return order[..., : max(1, int(keep.sum(-1).max()))]


def left_align(ids: Tensor, keep: Tensor) -> Tensor:
    """The entries marked by `keep`, moved to the front of the last axis and padded."""
    return ids.masked_fill(~keep, PAD).gather(-1, kept_first(keep))
