"""The one path from a study to its finished runs. `study` and `train` both take it."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import UserError
from ..studies.definition import Study
from ..studies.experiment import Experiment
from ..studies.folder import StudyFolder
from ..studies.settings import blamed_on
from ..studies.study_file import located


@dataclass(frozen=True)
class Push:
    """Where the finished folder goes on the Hub."""

    repo_id: str | None
    public: bool
    with_data: bool

    def check(self) -> None:
        """Find out before training whether the upload would be refused."""
        if self.repo_id:
            from ..hub.uploading import check_can_push

            check_can_push(self.repo_id, public=self.public)
        elif self.public or self.with_data:
            raise UserError("--public and --with-data are for an upload. Give --push-to-hub.")

    def upload(self, folder: Path) -> None:
        if self.repo_id:
            from .pushing import upload

            upload(folder, self.repo_id, public=self.public, with_data=self.with_data)


def prepare(study: Study[Any, Any], folder: StudyFolder | None = None) -> Experiment[Any]:
    """Read the data, and refuse whatever would fail later. This trains and writes nothing."""
    with located(study.places):
        experiment = study.experiment()
        if folder:
            folder.admit(experiment)
        for run in experiment.runs:
            experiment.workload(run)  # this applies any perturbation that a user wrote
            with blamed_on("recipe"):
                experiment.recipe(run).check(experiment.job(run))
    return experiment


def carry_out[Result](
    experiment: Experiment[Any],
    folder: StudyFolder,
    conclude: Callable[[Path], Result],
    trackers: Sequence[str],
    push: Push,
) -> Result | None:
    """Train the runs that `folder` lacks, call `conclude` on it, and upload it.

    Under `accelerate launch`, all processes but the main one return None.
    """
    # torch takes seconds to load, so mistakes are found first.
    from ..training.execution import train_missing
    from ..training.launch import check_launcher, launched

    with launched(trackers, folder.root / "logs") as accelerator:
        check_launcher(experiment, accelerator)
        is_main = accelerator.is_main_process
        with folder.opened(experiment) if is_main else contextlib.nullcontext():
            train_missing(experiment, folder, accelerator)
            if not is_main:
                return None
            result = conclude(folder.root)
            push.upload(folder.root)
            return result
