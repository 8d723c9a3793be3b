"""Training what a folder lacks, on one process or on many."""

import atexit
import contextlib
import datetime
import functools
import importlib.metadata
import logging
import math
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from accelerate import Accelerator, InitProcessGroupKwargs
from accelerate.tracking import LOGGER_TYPE_TO_CLASS, get_available_trackers
from accelerate.utils import broadcast_object_list
from safetensors import SafetensorError
from tqdm import tqdm
from transformers.utils.logging import disable_progress_bar

from .. import __version__
from ..errors import UserError, suggest
from ..hub.artefacts import model_files
from ..hub.cards import write_model_card
from ..io.files import FORMAT_VERSION, digest, flush, write_json
from ..studies import records
from ..studies.experiment import Experiment
from ..studies.folder import StudyFolder
from ..studies.planning import Plan, make_plan
from ..studies.settings import Run
from . import hardware
from .loop import Event, Listener, Task, train
from .workers import run_all

log = logging.getLogger(__name__)


def make_accelerator(trackers: Sequence[str] = (), logs: Path | None = None) -> Accelerator:
    for name in trackers:
        if name not in LOGGER_TYPE_TO_CLASS:
            raise UserError(f"--tracker {name} is unknown. {suggest(name, LOGGER_TYPE_TO_CLASS)}")
        if name not in map(str, get_available_trackers()):
            raise UserError(f"--tracker {name} is not installed. Install it with pip.")
    # Processes wait for each other only at the end, which may be hours apart.
    patience = InitProcessGroupKwargs(timeout=datetime.timedelta(days=30))
    is_cpu = not torch.cuda.is_available()
    patience.backend = None  # for Accelerate to choose
    return Accelerator(
        cpu=is_cpu, log_with=list(trackers) or None, project_dir=logs, kwargs_handlers=[patience]
    )


def _leave_process_group() -> None:
    """A thread of the group that outlives the interpreter aborts the process."""
    if torch.distributed.is_available() and torch.distributed.is_initialized():
        torch.distributed.destroy_process_group()


@contextlib.contextmanager
def executed(
    experiment: Experiment, folder: StudyFolder, trackers: Sequence[str]
) -> Iterator[bool]:
    """Train the missing runs.

    Then yield whether this is the main process, which holds the folder.
    """
    accelerator = make_accelerator(trackers, folder.root / "logs")
    is_main = accelerator.is_main_process
    disable_progress_bar()
    with folder.opened(experiment) if is_main else contextlib.nullcontext():
        (plan,) = broadcast_object_list(
            [make_plan(experiment, folder, accelerator) if is_main else None]
        )
        stacks = plan.stacks
        if not experiment.is_data_parallel:
            stacks = stacks[accelerator.process_index :: accelerator.num_processes]
        total = sum(experiment.work(run) for runs in stacks for run in runs)
        if is_main:
            left = sum(not folder.is_finished(run) for run in experiment.runs)
            log.info(
                "Runs to train: %d of %d. Stacks: %d. Device: %s. Launched processes: %d.",
                *(left, len(experiment.runs), len(plan.stacks), accelerator.device.type),
                accelerator.num_processes,
            )
        accelerator.init_trackers("hf-xfer", {k: str(v) for k, v in experiment.identity().items()})
        trainer = _Trainer(experiment, folder, accelerator, plan)
        try:
            with _progress(total, experiment.unit, folder, accelerator) as listen:
                run_all(
                    [functools.partial(trainer.complete, runs) for runs in stacks],
                    plan.workers,
                    listen,
                )
        except SafetensorError as error:  # how it reports a full disk
            raise OSError(f"Could not write in {folder.root}: {error}") from None
        accelerator.wait_for_everyone()
        atexit.register(_leave_process_group)
        if is_main:
            folder.publish()
            with contextlib.suppress(OSError):  # it stays while it holds another command's work
                folder.checkpoints.rmdir()
        for tracker in accelerator.trackers:
            tracker.finish()
        yield is_main


@contextlib.contextmanager
def _progress(
    total: int, unit: str, folder: StudyFolder, accelerator: Accelerator
) -> Iterator[Listener]:
    is_shown = accelerator.is_main_process and total > 0 and log.isEnabledFor(logging.INFO)
    tqdm.monitor_interval = 0  # its thread would be in the way of forking
    interval = 0.5 if sys.stderr.isatty() else 60
    with tqdm(
        total=total,
        unit=f" {unit}",
        unit_scale=True,
        mininterval=interval,
        smoothing=0.05,
        disable=not is_shown,
    ) as bar:

        def listen(event: Event) -> None:
            if event.resumed:
                bar.n = bar.last_print_n = bar.n + event.work
            elif event.work:
                bar.update(event.work)
            for run_id, scores in (event.scores or {}).items():
                named = {f"{run_id}/{name}": value for name, value in scores.items()}
                accelerator.log(named, step=int(scores["epoch"]))
            if event.finished and accelerator.is_main_process:
                folder.publish()

        yield listen


class _Trainer:
    def __init__(
        self, experiment: Experiment, folder: StudyFolder, accelerator: Accelerator, plan: Plan
    ) -> None:
        self.experiment, self.folder, self.accelerator = experiment, folder, accelerator
        self.threads, self.compiled = plan.threads, plan.compiled

    def complete(self, runs: list[Run], listen: Listener) -> None:
        """Train a stack and save its runs, in two halves if it does not fit in memory."""
        checkpoint = self.folder.checkpoints / f"{digest([run.id for run in runs])}.safetensors"
        try:
            self._complete(runs, checkpoint, listen)
            return
        except Exception as error:
            if not hardware.is_out_of_memory(error):
                raise
        if len(runs) == 1:
            raise UserError(
                f"{runs[0].id} does not fit in memory. Lower its batch_size or hidden_size."
            )
        log.warning("A stack of %d runs does not fit in memory: halving it.", len(runs))
        checkpoint.unlink(missing_ok=True)
        for half in (runs[: len(runs) // 2], runs[len(runs) // 2 :]):
            self.complete(half, listen)

    def _complete(self, runs: list[Run], checkpoint: Path, listen: Listener) -> None:
        threads = min(self.threads, self.experiment.threads(runs))
        with hardware.tuned(threads, compiled=self.compiled):
            task = self.experiment.task(runs, self.accelerator)
            seconds = train(task, checkpoint, listen)
        if not task.writes_files:
            return
        with hardware.tuned(threads):
            for index, run in enumerate(runs):
                if not self.folder.is_finished(run):
                    self._save(task, index, run, seconds / len(runs))
        checkpoint.unlink()
        listen(Event(finished=True))

    def _save(self, task: Task, index: int, run: Run, seconds: float) -> None:
        experiment, study, folder = (
            self.experiment,
            self.experiment.study,
            self.folder.run_folder(run),
        )
        folder.mkdir(parents=True, exist_ok=True)
        has_failed = task.has_diverged(index)
        identity = experiment.identity()
        own = {
            k: v
            for k, v in identity.items()
            if not k.startswith("sources.") or k.removeprefix("sources.") in study.sources_of(run)
        }
        history = task.history[index]
        record = {
            "format_version": FORMAT_VERSION,
            "id": run.id,
            "status": "failed" if has_failed else "finished",
            "task": study.task,
            "recipe": study.recipe_name,
            "target": study.target.name,
            **run.model_dump(),
            **(experiment.failure() if has_failed else experiment.finish(task, index, run, folder)),
            "settings": study.settings(run.variant).model_dump(),
            "curves": {name: [_finite(scores[name]) for scores in history] for name in history[0]},
            "updates": sum(map(task.steps_in, range(task.epochs))),
            "seconds": round(seconds, 1),
            "device": self.accelerator.device.type,
            "origins": experiment.origins(run),
            "signature": digest([own, run.id]),
            "versions": {"hf-xfer": __version__}
            | {name: importlib.metadata.version(name) for name in ("torch", "transformers")},
        }
        if has_failed:
            log.warning("%s diverged, and is marked as failed. Try a lower learning_rate.", run.id)
        else:
            write_model_card(folder, record)
        for path in model_files(folder):
            flush(path)
        write_json(folder / records.RECORD, record)


def _finite(value: float) -> float | None:
    return round(value, 4) if math.isfinite(value) else None
