"""Dealing runs into stacks, and stacks to processes."""

import math
import time
from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

import torch
from accelerate import Accelerator

from ..training import hardware
from ..training.loop import checkpoint_header
from ..training.workers import CAN_FORK
from .experiment import Experiment
from .folder import StudyFolder
from .settings import Run

_TIMED_STEPS = 10
_FEWEST_COMPILED = 4  # runs in a stack; with fewer, calling compiled code costs what it saves


class Plan(NamedTuple):
    stacks: list[list[Run]]  # those with work left, the longest first
    workers: int  # on each process
    threads: int  # of each worker
    compiled: bool


def make_plan(experiment: Experiment, folder: StudyFolder | None, accelerator: Accelerator) -> Plan:
    """Sizes follow from the whole study, not from what is left, so a resumed study rounds alike."""
    device, cores = accelerator.device, hardware.cores()
    is_forked = CAN_FORK and device.type == "cpu" and accelerator.num_processes == 1
    workers = (
        min(cores, len(experiment.runs)) if is_forked and not experiment.is_data_parallel else 1
    )
    hands = workers * accelerator.num_processes

    by_id = {run.id: run for run in experiment.runs}
    stacks = []
    for path in sorted(folder.checkpoints.glob("*.safetensors")) if folder else ():
        ids = checkpoint_header(path)["runs"]
        if by_id.keys() >= set(ids):
            stacks.append([by_id.pop(run_id) for run_id in ids])
    groups: dict[Hashable, list[Run]] = defaultdict(list)
    for run in experiment.runs:
        groups[experiment.stack_key(run)].append(run)
    compilable = 0
    for group in groups.values():
        capacity = experiment.stack_capacity(group[0], device)
        size = math.ceil(len(group) / (hands * math.ceil(len(group) / (hands * capacity))))
        compilable += sum(map(experiment.work, group)) if size >= _FEWEST_COMPILED else 0
        # One source's words have like lengths, so its runs share a stack with little padding.
        left = [
            run for run in group if run.id in by_id and not (folder and folder.is_finished(run))
        ]
        left.sort(key=lambda run: run.source)
        stacks += [left[start : start + size] for start in range(0, len(left), size)]
    stacks.sort(key=lambda runs: -sum(map(experiment.work, runs)))
    compiled = hardware.pays_to_compile(device, compilable // hands)
    # A forked process would hang in OpenMP if its parent had ever used a thread pool.
    return Plan(stacks, workers, cores if workers == 1 else 1, compiled)


def estimate_seconds(experiment: Experiment, plan: Plan, accelerator: Accelerator) -> float:
    """Training time, from a few timed steps of one stack of each kind."""
    rates: dict[Hashable, float] = {}
    finish_times = (
        [0.0] * plan.workers * (1 if experiment.is_data_parallel else accelerator.num_processes)
    )
    for runs in plan.stacks:
        key = experiment.stack_key(runs[0]), len(runs)
        if key not in rates:
            with hardware.tuned(min(plan.threads, experiment.threads(runs))):
                rates[key] = _work_per_second(experiment, runs, accelerator)
        earliest = finish_times.index(min(finish_times))
        finish_times[earliest] += sum(map(experiment.work, runs)) / rates[key]
    return max(finish_times)


def _work_per_second(experiment: Experiment, runs: list[Run], accelerator: Accelerator) -> float:
    task = experiment.task(runs, accelerator)
    task.begin_epoch(0)
    steps = range(min(_TIMED_STEPS, task.steps_in(0)))
    for _ in ("warm-up", "timed"):
        started = time.perf_counter()
        for step in steps:
            task.step(0, step)
        if accelerator.device.type == "cuda":
            torch.cuda.synchronize()
    return len(steps) * task.work_per_step / (time.perf_counter() - started)
