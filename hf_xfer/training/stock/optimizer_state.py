"""An optimiser's state as named tensors, because checkpoints hold no pickles."""

from collections import defaultdict

import torch
from accelerate.optimizer import AcceleratedOptimizer
from torch import Tensor

# Under fp16, one loss scaler serves all the runs of an accelerator. These are its start values.
_SCALER = {"scale": 2.0**16, "_growth_tracker": 0}


def flattened(optimizer: AcceleratedOptimizer) -> dict[str, Tensor]:
    by_weight = optimizer.state_dict()["state"].items()
    named = {f"{index}/{name}": each for index, state in by_weight for name, each in state.items()}
    if optimizer.scaler:
        named |= {name: torch.tensor(optimizer.scaler.state_dict()[name]) for name in _SCALER}
    return named


def restore(optimizer: AcceleratedOptimizer, saved: dict[str, Tensor]) -> None:
    by_weight: dict[int, dict[str, Tensor]] = defaultdict(dict)
    for key in saved.keys() - _SCALER.keys():
        index, name = key.split("/")
        by_weight[int(index)][name] = saved[key]
    optimizer.load_state_dict(optimizer.state_dict() | {"state": by_weight})
    if optimizer.scaler:
        values = {name: saved[name].item() for name in _SCALER if name in saved}
        optimizer.scaler.load_state_dict(optimizer.scaler.state_dict() | _SCALER | values)


def reset(optimizer: AcceleratedOptimizer) -> None:
    restore(optimizer, {})
