"""Dropout with cheaper random numbers. On a CPU, torch's own takes a third of a training step."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.overrides import TorchFunctionMode

_LEVELS = 2**16


def dropout(values: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """`F.dropout`, with `p` rounded to 16 bits, so that one random number serves four values."""
    dropped = round(p * _LEVELS)
    if inplace or not (training and 0 < dropped < _LEVELS):
        return F.dropout(values, p, training, inplace)
    numbers = values.new_empty(-(-values.numel() // 4), dtype=torch.int64).random_(-(2**63), None)
    draws = numbers.view(torch.int16)[: values.numel()].view(values.shape)
    # Comparing in place gives integers, which convert much faster than booleans do.
    kept = draws.ge_(dropped - _LEVELS // 2).to(values.dtype)
    return values * kept.mul_(_LEVELS / (_LEVELS - dropped))


class CheapDropout(TorchFunctionMode):
    """Within this context, any model's calls of `F.dropout` go to `dropout`."""

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: Any,
        args: Sequence[Any] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        return (dropout if func is F.dropout else func)(*args, **kwargs or {})
