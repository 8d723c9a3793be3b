"""Training the runs that a folder lacks, on one process or on many."""

import contextlib
import functools
import logging
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from accelerate import Accelerator
from accelerate.utils import broadcast_object_list
from safetensors import SafetensorError
from tqdm.auto import tqdm

from ..errors import UserError
from ..io.durations import DAY, in_words
from ..studies.experiment import Experiment
from ..studies.folder import StudyFolder
from ..studies.planning import Plan, Stack, make_plan
from ..studies.runs import Run
from . import hardware
from .estimate import estimate_seconds
from .launch import describe_machine
from .loop import Event, Listener, train
from .saving import save_run
from .workers import run_all

log = logging.getLogger(__name__)

_LEAST_WORK_OF_A_DAY = 2_000_000  # no machine needs a day for less, so it is not even timed
_FORECAST_SECONDS = 4


def train_missing(
    experiment: Experiment[Any], folder: StudyFolder, accelerator: Accelerator
) -> None:
    """All processes call this together, while the main one holds the folder."""
    is_main, machine = accelerator.is_main_process, describe_machine(accelerator)
    planned = (make_plan(experiment, folder, machine), folder.finished_ids()) if is_main else None
    ((plan, finished),) = broadcast_object_list([planned])
    log.info(
        "Runs to train: %d of %d. Stacks: %d. Device: %s. Launched processes: %d.",
        sum(run.id not in finished for run in experiment.runs),
        *(len(experiment.runs), len(plan.stacks), accelerator.device.type, machine.processes),
    )
    _advise_if_slow(experiment, plan, accelerator)
    accelerator.init_trackers("hf-xfer", _tracked_settings(experiment))
    worker = _Worker(experiment, folder, accelerator, plan, finished)
    stacks = plan.stacks_of(accelerator.process_index, machine.processes)
    try:
        with _progress(stacks, experiment.unit, folder, accelerator) as listen:
            pieces = [functools.partial(worker.complete, stack) for stack in stacks]
            run_all(pieces, plan.workers, listen)
    except SafetensorError as error:  # how it reports a full disk
        raise OSError(f"Could not write in {folder.root}: {error}") from None
    accelerator.wait_for_everyone()
    if is_main:
        folder.publish()
        with contextlib.suppress(OSError):  # it stays while it holds another command's work
            folder.checkpoints.rmdir()
    for tracker in accelerator.trackers:
        tracker.finish()


def _advise_if_slow(experiment: Experiment[Any], plan: Plan, accelerator: Accelerator) -> None:
    advice = {experiment.recipe(stack.runs[0]).advice_when_slow for stack in plan.stacks} - {""}
    is_large = sum(stack.work for stack in plan.stacks) > _LEAST_WORK_OF_A_DAY
    if advice and is_large and (seconds := estimate_seconds(experiment, plan, accelerator)) > DAY:
        log.warning("Training will take about %s here. %s", in_words(seconds), " ".join(advice))


def _tracked_settings(experiment: Experiment[Any]) -> dict[str, str]:
    return {
        f"{name}.{key}": str(value)
        for name, recipe in experiment.identity.recipes.items()
        for key, value in recipe.settings.items()
    }


class _Bar(tqdm):
    monitor_interval = 0  # its thread would be in the way of forking


class _Forecast:
    """Says once how long training will take, from the rate of its first seconds."""

    def __init__(self) -> None:
        self.started: float | None = None
        self.work, self.is_said = 0, False

    def __call__(self, work: int, bar: tqdm) -> None:
        if self.started is None:  # the first step includes the start-up
            self.started = time.monotonic()
            return
        self.work += work
        seconds = time.monotonic() - self.started
        if seconds > _FORECAST_SECONDS and not (self.is_said or bar.disable):
            self.is_said = True
            with bar.external_write_mode(sys.stderr):
                left = (bar.total - bar.n) * seconds / self.work
                log.info("Training will take about %s more.", in_words(left))


@contextlib.contextmanager
def _progress(
    stacks: list[Stack], unit: str, folder: StudyFolder, accelerator: Accelerator
) -> Iterator[Listener]:
    # The command line logs at the level INFO, and a notebook's user is watching too.
    is_notebook = "ipykernel" in sys.modules
    is_wanted = is_notebook or log.isEnabledFor(logging.INFO)
    with _Bar(
        total=sum(stack.work for stack in stacks),
        unit=f" {unit}",
        unit_scale=True,
        mininterval=0.5 if is_notebook or sys.stderr.isatty() else 60,
        smoothing=0.05,
        disable=not (is_wanted and stacks and accelerator.is_main_process),
    ) as bar:
        forecast = _Forecast()

        def listen(event: Event) -> None:
            if event.resumed:
                bar.n = bar.last_print_n = bar.n + event.work
            elif event.work:
                bar.update(event.work)
                forecast(event.work, bar)
            for run_id, scores in (event.scores or {}).items():
                named = {f"{run_id}/{name}": value for name, value in scores.items()}
                accelerator.log(named, step=int(scores["epoch"]))
            if event.finished and accelerator.is_main_process:
                folder.publish()

        yield listen


@dataclass(frozen=True)
class _Worker:
    experiment: Experiment[Any]
    folder: StudyFolder
    accelerator: Accelerator
    plan: Plan
    finished: set[str]  # an interrupted stack may have saved some of its runs

    def complete(self, stack: Stack, listen: Listener) -> None:
        """Train a stack and save its runs, in two halves if it does not fit in memory."""
        runs = stack.runs
        try:
            self._complete(runs, min(self.plan.threads, stack.threads), listen)
            return
        except Exception as error:
            if not hardware.is_out_of_memory(error):
                raise
        if len(runs) == 1:
            raise UserError(
                f"{runs[0].id} does not fit in memory. Lower its batch_size or hidden_size."
            )
        log.warning("A stack of %d runs does not fit in memory: halving it.", len(runs))
        self.folder.checkpoint(self.experiment, runs).unlink(missing_ok=True)
        for half in (runs[: len(runs) // 2], runs[len(runs) // 2 :]):
            self.complete(stack._replace(runs=half), listen)

    def _complete(self, runs: list[Run], threads: int, listen: Listener) -> None:
        experiment, device = self.experiment, self.accelerator.device
        checkpoint = self.folder.checkpoint(experiment, runs)
        jobs = [experiment.job(run) for run in runs]
        with hardware.tuned(threads):
            trainer = experiment.recipe(runs[0]).trainer(jobs, self.accelerator)
            seconds = train(trainer, checkpoint, listen)
            if not trainer.writes_files:
                return
            for job in jobs:
                if job.id not in self.finished:
                    save_run(
                        experiment, self.folder, job, trainer, seconds / len(jobs), device.type
                    )
        checkpoint.unlink()
        listen(Event(finished=True))
