"""How long a plan will take, from a few timed steps."""

import itertools
import time
from collections.abc import Hashable
from typing import Any

import torch
from accelerate import Accelerator

from ..studies.experiment import Experiment
from ..studies.planning import Plan, Stack
from . import hardware

# Of the warm-up, and again of the timed steps.
_MOST_STEPS, _MOST_SECONDS = 10, 2


def estimate_seconds(experiment: Experiment[Any], plan: Plan, accelerator: Accelerator) -> float:
    """All processes must call this together."""
    rates: dict[Hashable, float] = {}
    finish_times: list[float] = [0.0] * plan.workers * accelerator.num_processes
    shared = 0.0
    for stack in plan.stacks:
        if stack.kind not in rates:
            with hardware.tuned(min(plan.threads, stack.threads)):
                rates[stack.kind] = _work_per_second(experiment, stack, accelerator)
        if stack.is_shared and accelerator.num_processes > 1:
            shared += stack.work / rates[stack.kind]
        else:
            finish_times[finish_times.index(min(finish_times))] += stack.work / rates[stack.kind]
    return shared + max(finish_times)


def _work_per_second(experiment: Experiment[Any], stack: Stack, accelerator: Accelerator) -> float:
    jobs = [experiment.job(run) for run in stack.runs]
    trainer = experiment.recipe(stack.runs[0]).trainer(jobs, accelerator)
    trainer.begin_epoch(0)
    for _ in ("warm-up", "timed"):
        started = time.perf_counter()
        for steps in itertools.count(1):
            trainer.step(0, steps - 1)
            if accelerator.device.type == "cuda":
                torch.cuda.synchronize()
            seconds = time.perf_counter() - started
            if steps == min(_MOST_STEPS, trainer.steps_in(0)) or trainer.agree(
                seconds > _MOST_SECONDS
            ):
                break
    return steps * trainer.work_per_step / seconds
