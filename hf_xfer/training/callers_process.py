"""Sharing a process with the caller, who may be a notebook or a training script of their own."""

import contextlib
import random
from collections.abc import Iterator

import numpy as np
import torch
from transformers.utils import logging as transformers_logging


@contextlib.contextmanager
def left_as_found() -> Iterator[None]:
    """Work under torch's default settings, and give the caller's back afterwards.

    Use it as a decorator too, around anything that builds, loads or runs a model.
    """
    with contextlib.ExitStack() as undo:
        undo.callback(random.setstate, random.getstate())
        undo.callback(np.random.set_state, np.random.get_state())
        undo.enter_context(torch.random.fork_rng(range(torch.cuda.device_count())))
        undo.callback(torch.set_default_dtype, torch.get_default_dtype())
        torch.set_default_dtype(torch.float32)
        undo.enter_context(torch.inference_mode(False))  # this also turns gradients on
        for device_type in ("cpu", "cuda"):
            if torch.is_autocast_enabled(device_type):
                undo.enter_context(torch.autocast(device_type, enabled=False))
        if torch.get_default_device().type != "cpu":
            undo.enter_context(torch.device("cpu"))
        # `disable_progress_bar` would also switch those of huggingface_hub, for good.
        previous = transformers_logging.set_tqdm_hook(
            lambda factory, args, kwargs: factory(*args, **kwargs | {"disable": True})
        )
        undo.callback(transformers_logging.set_tqdm_hook, previous)
        yield
