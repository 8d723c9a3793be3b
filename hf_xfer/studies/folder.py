"""Where a command's runs go, and the guard against mixing them with other runs."""

import contextlib
import logging
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..errors import UserError
from ..io.files import FORMAT_VERSION, PARTIAL, check_claimable, claimed, digest, flush, write_json
from . import records
from .experiment import Experiment
from .records import Manifest, Record
from .runs import Run, named

log = logging.getLogger(__name__)


class StudyFolder:
    manifest_name = records.MANIFEST
    markers: tuple[str, ...] = (records.MANIFEST, records.DEMO_STUDY)

    def __init__(self, root: Path) -> None:
        self.root, self.checkpoints = root, root / ".checkpoints"
        check_claimable(root, *self.markers)

    def run_folder(self, run: Run) -> Path:
        return self.root / records.RUNS / run.id

    def checkpoint(self, experiment: Experiment[Any], runs: Sequence[Run]) -> Path:
        """Named by all that decides the runs' results, so that no other stack can take it up."""
        return self.checkpoints / f"{digest(list(map(experiment.signature, runs)))}.safetensors"

    def read_records(self) -> list[Record]:
        return records.read_records(self.root, Record)

    def finished_ids(self) -> set[str]:
        return {record.id for record in self.read_records()}

    def earlier_manifest(self) -> Manifest | None:
        """That of the work in this folder. A command that achieved nothing binds no later one."""
        has_work = self.read_records() or any(self.checkpoints.glob("*.safetensors"))
        return records.read_manifest(self.root, self.manifest_name) if has_work else None

    def admit(self, experiment: Experiment[Any]) -> None:
        """Refuse an experiment that clashes with the work here, or give its runs their ids."""
        if not (earlier := self.earlier_manifest()):
            return
        for change in earlier.identity.changes(experiment.identity):
            raise UserError(
                f"{self.root} holds work that was done differently: {change}. "
                "Old and new results are never mixed: give another --out, or undo the change."
            )
        experiment.runs = named(experiment.runs, [*earlier.runs, *self.read_records()])
        is_complete = self.finished_ids() >= {run.id for run in experiment.runs}
        for revision in earlier.identity.revisions(experiment.identity):
            if not is_complete:
                raise UserError(
                    f"{self.root} holds work from {revision}. Runs of two revisions are never "
                    "mixed: give another --out. What is finished there still opens."
                )

    @contextlib.contextmanager
    def opened(self, experiment: Experiment[Any]) -> Iterator[None]:
        """Hold the folder for this command alone, and write down what it plans."""
        with claimed(self.root, *self.markers):
            self.admit(experiment)  # another command may have worked here in the meantime
            self.write_manifest(experiment)
            yield

    def write_manifest(self, experiment: Experiment[Any]) -> None:
        earlier = self.earlier_manifest()
        if earlier and (revision := next(earlier.identity.revisions(experiment.identity), "")):
            log.warning("Nothing is left to train. These results are from %s.", revision)
        else:
            write_json(self.root / self.manifest_name, self.manifest(experiment, earlier).as_json())

    def manifest(self, experiment: Experiment[Any], earlier: Manifest | None) -> Manifest:
        """The experiment's plan. It keeps what the report needs for the runs of earlier ones."""
        study, identity = experiment.study, experiment.identity
        runs = [*(self.read_records() if earlier else []), *experiment.runs]
        summaries = dict(earlier.summaries) if earlier else {}
        for target in study.all_targets:
            own = [run for run in runs if run.target == target]
            summaries[target] = _merged(summaries.get(target), self.summary(experiment, own))
        return Manifest(
            format_version=FORMAT_VERSION,
            identity=earlier.identity.extended(identity) if earlier else identity,
            title=study.title,
            published=study.published,
            origins=list(dict.fromkeys([*(earlier.origins if earlier else []), *study.origins()])),
            runs=experiment.runs,
            summaries=summaries,
        )

    def summary(self, experiment: Experiment[Any], runs: Sequence[Run]) -> dict[str, Any]:
        return experiment.summary(runs[0].target, runs).as_json() if runs else {}

    @contextlib.contextmanager
    def saving(self, run: Run) -> Iterator[Path]:
        """Yield an empty folder, which becomes the run's once it is whole and on disk."""
        scratch = self.checkpoints / f"{digest(run.id)}{PARTIAL}"
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir(parents=True)
        yield scratch
        for path in filter(Path.is_file, scratch.rglob("*")):
            flush(path)
        self.install(run, scratch)
        shutil.rmtree(scratch)

    def install(self, run: Run, scratch: Path) -> None:
        """The config comes late, so that half a model never loads, and the record comes last."""
        late = {"config.json": 1, records.RECORD: 2}
        files = filter(Path.is_file, scratch.rglob("*"))
        for path in sorted(files, key=lambda path: late.get(path.name, 0)):
            destination = self.run_folder(run) / path.relative_to(scratch)
            destination.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(path, destination)

    def publish(self) -> None:
        """Bring the summary of finished runs up to date."""
        records.write_results(self.root)


def _merged(old: Any, new: Any) -> Any:
    """`new`, with the keys that only `old` has, at any depth of mappings."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return old | {key: _merged(old.get(key), value) for key, value in new.items()}
