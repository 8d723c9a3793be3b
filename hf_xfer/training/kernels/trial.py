"""The kernels on tiny tensors, to learn before training whether they compile here."""

import torch
from torch import Tensor

from .scans import DecoderScan, GruScan
from .softmax import exponentiate

_HIDDEN = 16


@torch.enable_grad()
def run_kernels(device: torch.device, dtype: torch.dtype) -> None:
    def zeros(*shape: int) -> Tensor:
        """For one network. Steps, words and their symbols number two each."""
        return torch.zeros(1, *shape, device=device, dtype=dtype, requires_grad=True)

    inputs = zeros(2, 2, 3 * _HIDDEN)
    memory = zeros(2, 2, _HIDDEN), zeros(2, 2, 2 * _HIDDEN), zeros(2, 2), zeros(1, _HIDDEN)
    matrices = zeros(_HIDDEN, 4 * _HIDDEN), zeros(2 * _HIDDEN, 3 * _HIDDEN)
    encoded = GruScan.apply(zeros(_HIDDEN, 3 * _HIDDEN), inputs)
    states, _ = DecoderScan.apply(inputs, encoded[:, -1], *memory, *matrices)
    states.sum().backward()
    exponentiate(zeros(_HIDDEN).detach())
