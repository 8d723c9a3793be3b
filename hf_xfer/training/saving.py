"""The folder of a finished run: its model, its scores and its record."""

import importlib.metadata
import logging
import math
import shutil
from pathlib import Path
from typing import Any

from .. import __version__
from ..hub.cards import write_model_card
from ..io.files import FORMAT_VERSION, write_json
from ..studies import records
from ..studies.experiment import Experiment
from ..studies.folder import StudyFolder
from ..studies.recipe import Job
from ..studies.records import Descriptions, Record
from .loop import Trainer

log = logging.getLogger(__name__)


def save_run(
    experiment: Experiment[Any],
    folder: StudyFolder,
    job: Job[Any],
    trainer: Trainer[Any],
    seconds: float,
    device: str,
) -> None:
    """`seconds` is the run's share of its stack's time."""
    run, study, recipe = job.run, experiment.study, experiment.recipe(job.run)
    index = trainer.run_ids.index(run.id)
    history, has_failed = trainer.history[index], trainer.has_diverged(index)
    with folder.saving(run) as scratch:
        if has_failed:
            log.warning("%s diverged, and is marked as failed. Try a lower learning_rate.", run.id)
            results, model_files = experiment.failure(), []
        else:
            trained = trainer.trained(index)
            trained.save(scratch)
            for weights in scratch.glob("*.safetensors"):  # which ignore the umask
                shutil.copymode(scratch / "config.json", weights)
            model_files = _files_in(scratch)
            results = experiment.score(job, trained, scratch)
        record = Record(
            **run.model_dump(),
            format_version=FORMAT_VERSION,
            status="failed" if has_failed else "finished",
            task=study.task,
            revision=recipe.revision,
            descriptions=Descriptions(
                recipe=recipe.description,
                condition=study.all_conditions[run.condition].description,
            ),
            settings=job.settings.model_dump(),
            curves={name: [_finite(scores[name]) for scores in history] for name in history[0]},
            updates=sum(map(trainer.steps_in, range(trainer.epochs))),
            seconds=round(seconds, 1),
            device=device,
            origins=study.origins(run),
            signature=experiment.signature(run),
            versions={"hf-xfer": __version__}
            | {name: importlib.metadata.version(name) for name in ("torch", "transformers")},
            model_files=model_files,
            **results.as_json(),
        )
        if not has_failed:
            write_model_card(scratch, record, folder.run_folder(run))
        write_json(scratch / records.RECORD, record.as_json())


def _files_in(folder: Path) -> list[str]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return sorted(path.relative_to(folder).as_posix() for path in files)


def _finite(value: float) -> float | None:
    return round(value, 4) if math.isfinite(value) else None
