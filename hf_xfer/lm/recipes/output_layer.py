"""The full softmax layer and its gradient, which are nine tenths of a step of `lstm`."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ...models.stacked_ops import NEVER
from ...training import kernels

_ALIGNMENT = 32
_CPU_CHUNK = 1024  # words whose logits are handled together, while they are in the cache


class OutputLayer:
    """Works through the vocabulary in chunks, in `dtype`, and never forms the whole softmax.

    The bias is one more column of the weight, and both are padded to sizes that multiply well.
    """

    def __init__(self, head: nn.Linear, dtype: torch.dtype) -> None:
        self.weight, self.bias, self.hidden = head.weight.data, head.bias.data, head.in_features
        words = len(self.weight)
        height, width = (-(-size // _ALIGNMENT) * _ALIGNMENT for size in (words, self.hidden + 1))
        self.working = self.weight.new_zeros(height, width, dtype=dtype)
        self.working[words:, self.hidden] = NEVER
        self.gradient = torch.zeros_like(self.working)
        size = height if self.weight.is_cuda else _CPU_CHUNK
        self.chunks = [slice(start, start + size) for start in range(0, height, size)]

    def differentiate(self, states: Tensor, targets: Tensor, scale: float) -> tuple[Tensor, Tensor]:
        """The summed loss, and `scale` times its gradient by `states` [tokens, hidden].

        The weight's gradient, scaled alike, is left in `gradient`.
        """
        exact, dtype, hidden = self.weight.dtype, self.working.dtype, self.hidden
        inputs = F.pad(states.to(dtype), (0, self.working.shape[1] - hidden))
        inputs[:, hidden].fill_(1)
        exponentials, peaks, sums = [], [], []
        for chunk in self.chunks:
            working = self.working[: len(self.weight)][chunk]
            working[:, :hidden], working[:, hidden] = self.weight[chunk], self.bias[chunk]
            exponentials.append(inputs @ self.working[chunk].T)
            peak, total = _exponentiate(exponentials[-1])
            peaks.append(peak)
            sums.append(total)
        all_peaks = torch.cat(peaks, 1).to(exact)  # [tokens, chunks]
        normaliser = (all_peaks + torch.cat(sums, 1).to(exact).log()).logsumexp(1, keepdim=True)
        # A chunk's softmax is its exponentials times one factor for each token. Scale the
        # [tokens, hidden] inputs by it, not the larger [tokens, vocabulary] matrix.
        factors = ((all_peaks - normaliser).exp() * scale).split(1, 1)
        wanted = self.working[targets].to(exact)
        d_inputs = wanted * -scale
        for chunk, exponential, factor in zip(self.chunks, exponentials, factors, strict=True):
            d_inputs.addcmul_(exponential @ self.working[chunk], factor)
            torch.mm(exponential.T, inputs * factor.to(dtype), out=self.gradient[chunk])
        words, sums_by_word = sum_by_id(targets, inputs.to(exact) * -scale)
        self.gradient.index_add_(0, words, sums_by_word.to(dtype))
        return normaliser.sum() - (wanted * inputs).sum(), d_inputs[:, :hidden]

    def squared_norm(self) -> Tensor:
        parts = (self.gradient[chunk] for chunk in self.chunks)
        norms = [torch.linalg.vector_norm(part, dtype=self.weight.dtype) for part in parts]
        return torch.stack(norms).square().sum()

    def descend(self, rate: Tensor) -> None:
        """Subtract `rate` times the last gradient from the weight and the bias."""
        for chunk in self.chunks:
            gradient = self.gradient[: len(self.weight)][chunk]
            self.weight[chunk].addcmul_(gradient[:, : self.hidden], rate, value=-1)
            self.bias[chunk].addcmul_(gradient[:, self.hidden], rate, value=-1)


def _exponentiate(logits: Tensor) -> tuple[Tensor, Tensor]:
    """Make `logits` [tokens, words] exp(logit - peak). Returns the peaks and sums [tokens, 1]."""
    if kernels.suit(logits):
        from ...training.kernels.softmax import exponentiate

        return exponentiate(logits)
    peaks = logits.amax(1, keepdim=True)
    return peaks, logits.sub_(peaks).exp_().sum(1, keepdim=True)


def sum_by_id(ids: Tensor, vectors: Tensor) -> tuple[Tensor, Tensor]:
    """The distinct `ids` [tokens], and for each the sum of its `vectors` [tokens, width].

    Both are padded with zeros to their old length, because a CUDA graph needs fixed shapes.
    """
    ordered, order = ids.sort()
    slots = F.pad((ordered[1:] != ordered[:-1]).cumsum(0), (1, 0))
    summed = torch.zeros_like(vectors).index_add_(0, slots, vectors[order])
    return torch.zeros_like(ids).scatter_(0, slots, ordered), summed
