"""Triton kernels that stand in for the hottest parts of a training step on a GPU.

Each has a plain counterpart, against which it is tested. Triton comes with torch's GPU builds
only, so the other modules of this package are imported once `suit` has said yes.
"""

import functools
import logging

import torch
from torch import Tensor

from ...errors import first_line

log = logging.getLogger(__name__)


def suit(tensor: Tensor) -> bool:
    """Whether the work on `tensor` should go through the kernels."""
    return tensor.is_cuda and tensor.dtype == torch.bfloat16 and can_compile(tensor.device)


@functools.cache
def can_compile(device: torch.device) -> bool:
    """Triton needs a GPU that it knows, a C compiler and Python's headers. Trying tells all."""
    try:
        from .trial import run_kernels

        run_kernels(device, torch.bfloat16)
    except Exception as error:  # each of those needs fails with another class
        log.warning("Training goes on without Triton, more slowly: %s", first_line(error))
        return False
    return True
