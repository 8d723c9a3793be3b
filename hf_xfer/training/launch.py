"""The processes and devices that `accelerate launch` gives, or the one process without it."""

import atexit
import contextlib
import datetime
import functools
import logging
import multiprocessing
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import psutil
import torch
from accelerate import Accelerator, InitProcessGroupKwargs
from accelerate.state import AcceleratorState, GradientState, PartialState
from accelerate.tracking import LOGGER_TYPE_TO_CLASS, get_available_trackers
from accelerate.utils import parse_flag_from_env

from ..errors import UserError, suggest
from ..studies.experiment import Experiment
from ..studies.planning import Machine
from . import hardware
from .callers_process import left_as_found
from .workers import CAN_FORK

log = logging.getLogger(__name__)

_CPU_STACK_NETWORKS = 16  # a larger stack is no faster for each network
_GPU_BYTES_PER_NETWORK = 100_000_000  # for the paper's sizes; running out halves a stack anyway
_OTHER_ENGINES = ("DEEPSPEED", "FSDP", "MEGATRON_LM", "PARALLELISM_CONFIG", "SAGEMAKER")
_PROCESS_COUNTS = ("PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "MV2_COMM_WORLD_SIZE", "WORLD_SIZE")
_CHANGE_IT = "Unset it, or change it with `accelerate config`."


@contextlib.contextmanager
def launched(trackers: Sequence[str] = (), logs: Path | None = None) -> Iterator[Accelerator]:
    """An accelerator of our own. The caller's settings and accelerators stay as they are."""
    _check_environment()
    for name in trackers:
        if name not in LOGGER_TYPE_TO_CLASS:
            raise UserError(f"--tracker {name} is unknown. {suggest(name, LOGGER_TYPE_TO_CLASS)}")
        if name not in map(str, get_available_trackers()):
            raise UserError(f"--tracker {name} is not installed. Install it with pip.")
    # Processes wait for each other only at the end, which may be hours apart.
    patience = InitProcessGroupKwargs(timeout=datetime.timedelta(days=30))
    patience.backend = None  # for Accelerate to choose
    is_cpu = parse_flag_from_env("ACCELERATE_USE_CPU") or not torch.cuda.is_available()
    if is_cpu and torch.backends.mps.is_available():
        log.info("Training on the CPU: hf-xfer does not use Apple's GPU (mps).")
    with left_as_found(), _own_accelerate_state():
        accelerator = Accelerator(
            cpu=is_cpu,
            log_with=list(trackers) or None,
            project_dir=logs,
            kwargs_handlers=[patience],
        )
        yield accelerator
        if accelerator.num_processes > 1:
            _leave_process_group_at_exit()


def _check_environment() -> None:
    """Refuse the settings of Accelerate that would otherwise crash or hang it."""
    for name in (f"ACCELERATE_USE_{engine}" for engine in _OTHER_ENGINES):
        if parse_flag_from_env(name):
            raise UserError(f"{name} is set, but hf-xfer trains whole models. {_CHANGE_IT}")
    if (precision := os.environ.get("ACCELERATE_MIXED_PRECISION", "no")) not in {
        "no",
        "bf16",
        "fp16",
    }:
        raise UserError(
            f"ACCELERATE_MIXED_PRECISION (--mixed_precision) is {precision}, and hf-xfer knows "
            f"no, bf16 and fp16. {_CHANGE_IT}"
        )
    for name in _PROCESS_COUNTS:
        if os.environ.get(name, "1") != "1" and "MASTER_ADDR" not in os.environ:
            raise UserError(
                f"{name} is {os.environ[name]}, but MASTER_ADDR does not say where the other "
                f"processes are. Unset {name}, or start them with `accelerate launch`."
            )


@contextlib.contextmanager
def _own_accelerate_state() -> Iterator[None]:
    """Accelerate keeps one state for a process, and refuses a second accelerator that differs.

    It has no public way to set that state aside, so this is how its own tests do it.
    """
    states = [kind._shared_state for kind in (PartialState, AcceleratorState, GradientState)]
    callers = [dict(state) for state in states]
    for state in states:
        state.clear()
    try:
        yield
    finally:
        for state, saved in zip(states, callers, strict=True):
            state.clear()
            state.update(saved)


@functools.cache
def _leave_process_group_at_exit() -> None:
    """A thread of the group that outlives the interpreter would abort the process."""
    atexit.register(_leave_process_group)


def _leave_process_group() -> None:
    if torch.distributed.is_initialized():
        torch.distributed.destroy_process_group()


def check_launcher(experiment: Experiment[Any], accelerator: Accelerator) -> None:
    """Refuse what the launcher asks for and a recipe would ignore."""
    precision, device = accelerator.mixed_precision, accelerator.device
    asked = f"ACCELERATE_MIXED_PRECISION (--mixed_precision) is {precision}"
    for name, recipe in experiment.study.recipes.items():
        settings = experiment.study.sweeps[name].fixed()
        if precision != "no" and settings["precision"] != "auto":
            raise UserError(f"{asked}, but `precision` is {settings['precision']}. Drop one.")
        if recipe.follows_launcher:
            continue
        if precision == "fp16" or (precision == "bf16" and not hardware.has_bfloat16(device)):
            raise UserError(
                f"{asked}, but the recipe {name} trains in bf16 where the hardware has it, and "
                f"otherwise in float32. {_CHANGE_IT}"
            )
        if accelerator.gradient_accumulation_steps != 1:
            raise UserError(
                "ACCELERATE_GRADIENT_ACCUMULATION_STEPS (--gradient_accumulation_steps) is set, "
                f"but the recipe {name} does not accumulate. Raise its batch_size instead."
            )


def describe_machine(accelerator: Accelerator) -> Machine:
    device, capacity = accelerator.device, _CPU_STACK_NETWORKS
    if device.type == "cuda":
        capacity = torch.cuda.get_device_properties(device).total_memory // _GPU_BYTES_PER_NETWORK
    is_alone_on_cpu = device.type == "cpu" and accelerator.num_processes == 1
    return Machine(
        processes=accelerator.num_processes,
        cores=hardware.cores(),
        memory=psutil.virtual_memory().total * 3 // 4,
        # The workers of a `multiprocessing.Pool` may have no children.
        can_fork=CAN_FORK and is_alone_on_cpu and not multiprocessing.current_process().daemon,
        stack_capacity=capacity,
    )
