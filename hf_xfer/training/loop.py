"""The training loop of every model, with checkpoints from which it resumes exactly."""

import json
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from safetensors.torch import load_file, save_file
from torch import Tensor

from ..io.files import FORMAT_VERSION, replacing
from ..studies.checkpoints import HEADER, checkpoint_header

CHECKPOINT_SECONDS = "HF_XFER_CHECKPOINT_SECONDS"
_STEPS_BETWEEN_CLOCK_READS = 5


class Event(NamedTuple):
    """News from a trainer, which may be running in another process."""

    work: int = 0  # examples or tokens since the last event
    resumed: bool = False  # that work was done before an interruption
    scores: dict[str, dict[str, float]] | None = None  # an epoch's, by run id
    finished: bool = False  # a stack's runs have been saved


Listener = Callable[[Event], None]


class Trainer[Trained](ABC):
    """Trains one stack. All its randomness follows from its seeds, the epoch and the step."""

    run_ids: list[str]
    epochs: int
    work_per_step: int
    history: list[list[dict[str, float]]]  # by run and epoch
    writes_files = True  # false on all but one of the processes that share a trainer

    @abstractmethod
    def steps_in(self, epoch: int) -> int: ...

    @abstractmethod
    def begin_epoch(self, epoch: int) -> None:
        """Lay out the epoch's batches. Called again when an epoch is resumed."""

    @abstractmethod
    def step(self, epoch: int, step: int) -> None: ...

    @abstractmethod
    def end_epoch(self, epoch: int) -> list[dict[str, float]]:
        """Score each run, and keep its weights if they are its best."""

    @abstractmethod
    def state(self) -> dict[str, Tensor]:
        """Everything that training changes, except `history`."""

    @abstractmethod
    def has_diverged(self, index: int) -> bool: ...

    @abstractmethod
    def trained(self, index: int) -> Trained:
        """The finished model of one run, in the form that its task scores and saves."""

    def restore(self, saved: dict[str, Tensor]) -> None:
        for name, tensor in self.state().items():
            tensor.copy_(saved[name])

    def agree(self, opinion: bool) -> bool:
        """One answer for all the processes that share this trainer."""
        return opinion


def train(trainer: Trainer[Any], checkpoint: Path, listen: Listener) -> float:
    """Train to the end, from `checkpoint` if that exists. Returns the seconds it all took."""
    first_epoch, first_step, seconds_before = 0, 0, 0.0
    if checkpoint.exists():
        header = checkpoint_header(checkpoint)
        first_epoch, first_step, seconds_before = header.epoch, header.step, header.seconds
        trainer.history = header.history
        trainer.restore(load_file(checkpoint))
        steps = first_step + sum(map(trainer.steps_in, range(first_epoch)))
        listen(Event(steps * trainer.work_per_step, resumed=True))
    interval, started = float(os.environ.get(CHECKPOINT_SECONDS, 60)), time.monotonic()
    due = started + interval

    def save(epoch: int, step: int) -> None:
        header = {
            "format_version": FORMAT_VERSION,
            "runs": trainer.run_ids,
            "epoch": epoch,
            "step": step,
            "seconds": seconds_before + time.monotonic() - started,
            "history": trainer.history,
        }
        tensors = {name: tensor.contiguous() for name, tensor in trainer.state().items()}
        if trainer.writes_files:
            with replacing(checkpoint) as scratch:
                save_file(tensors, scratch, {HEADER: json.dumps(header)})

    for epoch in range(first_epoch, trainer.epochs):
        trainer.begin_epoch(epoch)
        for step in range(first_step if epoch == first_epoch else 0, trainer.steps_in(epoch)):
            now = time.monotonic()
            if step % _STEPS_BETWEEN_CLOCK_READS == 0 and trainer.agree(now > due):
                save(epoch, step)
                # A large model saves less often, so that saving takes a twentieth at most.
                due = now + max(interval, min(20 * (time.monotonic() - now), 4 * interval))
            trainer.step(epoch, step)
            listen(Event(trainer.work_per_step))
        for curve, scores in zip(trainer.history, trainer.end_epoch(epoch), strict=True):
            curve.append({"epoch": epoch + 1, **scores})
        latest = zip(trainer.run_ids, trainer.history, strict=True)
        listen(Event(scores={run_id: curve[-1] for run_id, curve in latest}))
    save(trainer.epochs, 0)  # runs are written out one by one, and may be interrupted in that too
    return seconds_before + time.monotonic() - started
