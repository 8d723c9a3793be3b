"""The exponentials of a large softmax, in three passes over the logits instead of six."""

import torch
import triton
import triton.language as tl
from torch import Tensor

_BLOCK = tl.constexpr(8192)


@triton.jit
def _exponentiate(logits: tl.tensor, peaks: tl.tensor, sums: tl.tensor, words: int) -> None:
    token = tl.program_id(0).to(tl.int64)
    logits += token * words
    peak, total = -float("inf"), 0.0
    for first in range(0, words, _BLOCK):
        places = first + tl.arange(0, _BLOCK)
        values = tl.load(logits + places, places < words, -float("inf")).to(tl.float32)
        higher = tl.maximum(peak, tl.max(values))
        total = total * tl.exp(peak - higher) + tl.sum(tl.exp(values - higher))
        peak = higher
    # Backwards, because the end of the line is the likeliest part to be still in the cache.
    for block in range((words - 1) // _BLOCK, -1, -1):
        places = block * _BLOCK + tl.arange(0, _BLOCK)
        values = tl.load(logits + places, places < words).to(tl.float32)
        tl.store(logits + places, tl.exp(values - peak), places < words)
    tl.store(peaks + token, peak)
    tl.store(sums + token, total)


def exponentiate(logits: Tensor) -> tuple[Tensor, Tensor]:
    """Make `logits` [tokens, words] exp(logit - peak). Returns the peaks and sums [tokens, 1]."""
    peaks, sums = logits.new_empty(2, len(logits), 1, dtype=torch.float32)
    _exponentiate[(len(logits),)](logits, peaks, sums, logits.shape[1], num_warps=16)
    return peaks, sums
