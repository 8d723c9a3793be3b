"""The `--out` of `train`: a study of one run, whose folder is the run's."""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..errors import UserError
from ..io.files import write_json
from . import records
from .experiment import Experiment
from .folder import StudyFolder
from .records import Manifest, Record
from .runs import Run

log = logging.getLogger(__name__)

PREVIOUS = "previous-model"  # the one that the latest replaced


class ModelFolder(StudyFolder):
    manifest_name = records.MODEL_MANIFEST
    markers = (manifest_name,)
    # While a longer word list is being learnt: the manifest that the new model will bring along.
    _next_manifest: Manifest | None = None

    def run_folder(self, run: Run) -> Path:
        return self.root

    def read_records(self) -> list[Record]:
        is_there = (self.root / records.RECORD).is_file()
        return [records.read_record(self.root, Record)] if is_there else []

    def finished_ids(self) -> set[str]:
        """Here the model is the result, so one that lacks a file is trained again."""
        current = [] if self._next_manifest else self.read_records()
        return {each.id for each in current if not records.missing_model_files(self.root, each)}

    def admit(self, experiment: Experiment[Any]) -> None:
        (run,), earlier = experiment.runs, self.earlier_manifest()
        others = [*earlier.runs, *self.read_records()] if earlier else []
        is_update = earlier and _is_update(earlier, experiment) and experiment.updates(self.root)
        self._next_manifest = self.manifest(experiment, None) if is_update else None
        if is_update:  # the target's name and size may change, but nothing else
            own = {"target": run.target, "target_size": run.target_size}
            others = [other.model_copy(update=own) for other in others]
        else:
            super().admit(experiment)
        for other in others:
            if other.place != run.place:
                raise UserError(
                    f"{self.root} holds another model ({other.id}, not {run.id}). "
                    "Give another --out."
                )

    def write_manifest(self, experiment: Experiment[Any]) -> None:
        """An old model keeps its manifest until the new one is whole."""
        if self._next_manifest:
            log.info("The data has changed, so a new model will replace that in %s.", self.root)
        else:
            super().write_manifest(experiment)

    def install(self, run: Run, scratch: Path) -> None:
        if records.read_record(scratch, Record).status == "failed":
            shutil.rmtree(self.checkpoints)  # so that the folder can take another attempt
            raise UserError("Training diverged. Try again with a lower --set learning_rate=...")
        if self._next_manifest:
            self._set_aside(self._next_manifest, {path.name for path in scratch.iterdir()})
        super().install(run, scratch)

    def _set_aside(self, manifest: Manifest, new_names: set[str]) -> None:
        """Move the old model to `previous/`, and leave the user's other files where they are.

        The record goes first, so that the same command finishes this if it is interrupted.
        """
        old, previous = self.read_records(), self.root / PREVIOUS
        names = {*new_names, *records.DATA_FILES, *(old[0].model_files if old else ())}
        if old:
            shutil.rmtree(previous, ignore_errors=True)
            previous.mkdir()
            shutil.copyfile(self.root / self.manifest_name, previous / self.manifest_name)
            (self.root / records.RECORD).rename(previous / records.RECORD)
        write_json(self.root / self.manifest_name, manifest.as_json())
        # Without its config, no half-moved model can load.
        for name in sorted(names, key=lambda name: name != "config.json"):
            if (self.root / name).exists():
                (self.root / name).replace(previous / name)
        self._next_manifest = None
        log.info("The earlier model is in %s.", previous)

    def summary(self, experiment: Experiment[Any], runs: Sequence[Run]) -> dict[str, Any]:
        return {}  # one run has no report

    def publish(self) -> None:
        """One run needs no summary."""


def _is_update(earlier: Manifest, experiment: Experiment[Any]) -> bool:
    """Whether the target's training data has changed, and no setting."""
    old, new = earlier.identity, experiment.identity
    (old_digests,), (new_digests,) = old.targets.values(), new.targets.values()
    but_for_the_target = old.model_copy(update={"targets": new.targets})
    has_new_rows = old_digests.get("train") != new_digests.get("train")
    return has_new_rows and not any(but_for_the_target.changes(new))
