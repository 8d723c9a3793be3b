"""Running a study, and reporting on one."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import UserError
from ..inflection.word_lists import Location
from ..io.files import claimed
from ..studies import records
from ..studies.definition import Study
from ..studies.study_file import Overrides, StudySource, load_study, located

if TYPE_CHECKING:
    from ..studies.experiment import Experiment
    from ..studies.folder import StudyFolder

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Report:
    """Printing it gives the main table and the findings."""

    page: Path
    records: list[dict[str, Any]]
    findings: list[str]
    table: str

    def __str__(self) -> str:
        return "\n\n".join([self.table, *self.findings])


@dataclass(frozen=True)
class DryRun:
    """What a study would do."""

    stacks: list[list[str]]  # run ids
    finished: int
    seconds: float

    def __str__(self) -> str:
        lines = [f"stack {n}: {run}" for n, runs in enumerate(self.stacks, 1) for run in runs]
        time = (
            f"{self.seconds / 60:.1f} minutes"
            if self.seconds < 7200
            else f"{self.seconds / 3600:.1f} hours"
        )
        summary = (
            f"{len(lines)} runs in {len(self.stacks)} stacks; {self.finished} already finished."
        )
        return "\n".join([*lines, f"{summary} Estimated training time here: {time}."])


def prepare(definition: Study) -> "Experiment":
    """Read and check a study's data."""
    with located(definition.places):
        if definition.task == "lm":
            from ..lm.experiment import LanguageModelExperiment

            return LanguageModelExperiment(definition)
        from ..inflection.experiment import InflectionExperiment

        return InflectionExperiment(definition)


def study(
    study: StudySource,
    out: Location | None = None,
    *,
    set: Overrides = (),  # noqa: A002  (the command's option)
    dry_run: bool = False,
    trackers: Sequence[str] = (),
    push_to_hub: str | None = None,
    public: bool = False,
) -> Report | DryRun | None:
    """Train the runs that `out` lacks, and write the report.

    `study` is a YAML file, a preset's name or a mapping. Under `accelerate launch`, all processes
    but the main one return None.
    """
    definition = load_study(study, set)
    if out is None and not dry_run:
        raise UserError("Give --out, the folder for the results.")
    is_scored = definition.target.dev or (definition.target.test and not definition.axes)
    if definition.task == "inflection" and not is_scored:
        raise UserError(f"{study}: there is nothing to score the runs on. Give `target.dev`.")
    from ..studies.folder import StudyFolder

    folder = None if out is None else StudyFolder(Path(out))
    if push_to_hub:
        from ..hub.uploading import check_can_push

        check_can_push(push_to_hub)
    experiment = prepare(definition)
    if folder:
        folder.identity(experiment)
    if dry_run or folder is None:
        return _dry_run(experiment, folder)
    from ..training.execution import executed

    with executed(experiment, folder, trackers) as is_main:
        if not is_main:
            return None
        result = _write_report(folder.root)
        if push_to_hub:
            from ..hub.uploading import upload

            upload(folder.root, push_to_hub, public=public)
        return result


def _dry_run(experiment: "Experiment", folder: "StudyFolder | None") -> DryRun:
    from ..studies.planning import estimate_seconds, make_plan
    from ..training.execution import make_accelerator

    accelerator = make_accelerator()
    plan = make_plan(experiment, folder, accelerator)
    finished = sum(map(folder.is_finished, experiment.runs)) if folder else 0
    stacks = [[run.id for run in runs] for runs in plan.stacks]
    return DryRun(stacks, finished, estimate_seconds(experiment, plan, accelerator))


def report(folder: Location) -> Report:
    """Write `report.html`, tables and figures from the runs finished so far."""
    return _write_report(Path(folder))


def _write_report(folder: Path) -> Report:
    manifest = records.read_manifest(folder)
    from ..reporting.writing import write_report

    finished = records.read_records(folder)
    content = write_report(folder, manifest, finished)
    log.info("The report is %s.", folder / records.REPORT)
    return Report(folder / records.REPORT, finished, content.findings, content.main_table())


def demo(out: Location = "hf-xfer-demo") -> Report:
    """A small real study on a model-written sample of verbs. It needs no network."""
    from ..demo_data.sample import write_demo

    folder = Path(out)
    with claimed(folder, records.DEMO_STUDY):
        write_demo(folder)
    result = study(folder / records.DEMO_STUDY, folder)
    assert isinstance(result, Report)
    return result
