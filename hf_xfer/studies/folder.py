"""Where a command's runs go, and the guard against mixing them with other runs."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..errors import UserError
from ..io.files import FORMAT_VERSION, check_claimable, claimed, read_versioned, write_json
from . import records
from .experiment import Experiment
from .settings import Run


class StudyFolder:
    manifest_name = records.MANIFEST
    markers: tuple[str, ...] = (records.MANIFEST, records.DEMO_STUDY)

    def __init__(self, root: Path) -> None:
        self.root, self.checkpoints = root, root / ".checkpoints"
        self.manifest = root / self.manifest_name
        check_claimable(root, *self.markers)

    def run_folder(self, run: Run) -> Path:
        return self.root / records.RUNS / run.id

    def is_finished(self, run: Run) -> bool:
        return (self.run_folder(run) / records.RECORD).is_file()

    def has_work(self) -> bool:
        return bool(records.read_records(self.root) or any(self.checkpoints.glob("*.safetensors")))

    def publish(self) -> None:
        """Bring the summary of finished runs up to date."""
        records.write_results(self.root)

    def identity(self, experiment: Experiment) -> dict[str, Any]:
        """The experiment's identity, with the sources of earlier commands, unless they clash."""
        new = experiment.identity()
        if not self.manifest.exists():
            return new
        old: dict[str, Any] = read_versioned(self.manifest)["identity"]
        if not self.has_work():
            return new
        for key in new | old:
            is_other_source = key.startswith("sources.") and not (key in old and key in new)
            if old.get(key) != new.get(key) and not is_other_source:
                is_data = key in experiment.data_digests
                change = (
                    "has other contents"
                    if is_data
                    else f"was {old.get(key)} and is now {new.get(key)}"
                )
                raise UserError(
                    f"{self.root} holds work that was done differently: {key} {change}. "
                    "Old and new results are never mixed: give another --out, or undo the change."
                )
        return old | new

    def describe(self, experiment: Experiment) -> dict[str, Any]:
        study = experiment.study
        return {
            "task": study.task,
            "recipe": study.recipe_name,
            "title": study.title,
            "target": study.target.name,
            "published": study.published,
            "origins": experiment.origins(),
            "runs": [{"id": run.id, **run.model_dump()} for run in experiment.runs],
            **experiment.summary(),
        }

    @contextlib.contextmanager
    def opened(self, experiment: Experiment) -> Iterator[None]:
        with claimed(self.root, *self.markers):
            manifest = {"format_version": FORMAT_VERSION, "identity": self.identity(experiment)}
            if (self.root / records.RESULTS).exists():
                records.unpack_results(self.root)
            write_json(self.manifest, manifest | self.describe(experiment))
            yield


class ModelFolder(StudyFolder):
    """The `--out` of `train`: a study of one run, whose folder is the run's."""

    manifest_name = "training.json"
    markers = (manifest_name,)

    def run_folder(self, run: Run) -> Path:
        return self.root

    def has_work(self) -> bool:
        return (self.root / records.RECORD).exists() or super().has_work()

    def publish(self) -> None:
        """One run needs no summary."""

    def identity(self, experiment: Experiment) -> dict[str, Any]:
        (run,) = experiment.runs
        if self.manifest.exists() and self.has_work():
            earlier = read_versioned(self.manifest)["run"]
            if earlier != run.id:
                raise UserError(
                    f"{self.root} holds another model ({earlier}, not {run.id}). Give another "
                    "--out."
                )
        return super().identity(experiment)

    def describe(self, experiment: Experiment) -> dict[str, Any]:
        return {"run": experiment.runs[0].id}
