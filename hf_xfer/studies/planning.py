"""Dealing runs into stacks, and stacks to workers."""

import math
from collections import defaultdict
from collections.abc import Hashable
from typing import Any, NamedTuple

from .checkpoints import checkpoint_header
from .experiment import Experiment
from .folder import StudyFolder
from .runs import NO_SOURCE, Run


class Machine(NamedTuple):
    processes: int  # from `accelerate launch`
    cores: int  # of each process
    memory: int  # in bytes
    can_fork: bool  # so that each core can train a stack of its own
    stack_capacity: int  # the most networks that train well together on this device


class Stack(NamedTuple):
    """Runs of one recipe that train as one computation."""

    runs: list[Run]
    work: int
    threads: int  # the most that it can use well
    kind: Hashable  # stacks of one kind train at one rate
    is_shared: bool  # all processes train it together


class Plan(NamedTuple):
    stacks: list[Stack]  # those with work left, the longest first
    workers: int  # on each process
    threads: int  # of each worker

    def stacks_of(self, process: int, processes: int) -> list[Stack]:
        """One process's stacks: first those that all share, so that none has to wait."""
        dealt = [stack for stack in self.stacks if not stack.is_shared]
        return [stack for stack in self.stacks if stack.is_shared] + dealt[process::processes]


def make_plan(experiment: Experiment[Any], folder: StudyFolder | None, machine: Machine) -> Plan:
    """Plan the runs that `folder` lacks.

    The sizes of stacks and the number of workers follow from the whole study and not from what is
    left of it, so that resuming gives identical floating-point results.
    """
    workloads = {run.id: experiment.workload(run) for run in experiment.runs}
    fitting = machine.memory // max(load.memory for load in workloads.values())
    workers = min(machine.cores, len(workloads), fitting)
    # A forked worker has one thread, because OpenMP hangs in the child of a process that has used
    # it. Workers are about twice as efficient as threads, so they win unless there are few.
    threads = min(machine.cores, max(load.threads for load in workloads.values()))
    if not machine.can_fork or 2 * workers <= threads:
        workers = 1

    def stack(runs: list[Run]) -> Stack:
        first, loads = runs[0], [workloads[run.id] for run in runs]
        alike = loads[0].stack_key or (experiment.settings(first), first.source == NO_SOURCE)
        return Stack(
            runs,
            sum(load.work for load in loads),
            sum(load.threads for load in loads),
            (first.recipe, alike, len(runs)),
            experiment.recipe(first).is_data_parallel,
        )

    stacks = _interrupted(experiment, folder) if folder else []
    taken = {run.id for runs in stacks for run in runs}
    taken |= folder.finished_ids() if folder else set()
    groups: dict[Hashable, list[Run]] = defaultdict(list)
    for run in experiment.runs:
        groups[run.recipe, workloads[run.id].stack_key or run.id].append(run)
    hands = workers * machine.processes
    for group in groups.values():
        capacity = max(1, machine.stack_capacity // workloads[group[0].id].networks)
        rounds = math.ceil(len(group) / (hands * capacity))
        size = math.ceil(len(group) / (hands * rounds))
        # One source's words have like lengths, so its runs share a stack with little padding.
        left = sorted((run for run in group if run.id not in taken), key=lambda run: run.source)
        stacks += [left[start : start + size] for start in range(0, len(left), size)]
    longest_first = sorted(map(stack, stacks), key=lambda each: -each.work)
    return Plan(longest_first, workers, machine.cores if workers == 1 else 1)


def _interrupted(experiment: Experiment[Any], folder: StudyFolder) -> list[list[Run]]:
    """The stacks that have a checkpoint, and whose runs are all still wanted."""
    waiting, stacks = {run.id: run for run in experiment.runs}, []
    for path in sorted(folder.checkpoints.glob("*.safetensors")):
        ids = checkpoint_header(path).runs
        runs = [waiting[run_id] for run_id in ids if run_id in waiting]
        if path == folder.checkpoint(experiment, runs):
            stacks.append([waiting.pop(run_id) for run_id in ids])
    return stacks
