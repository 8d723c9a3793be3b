"""Running a study."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..demo_data.sample import write_demo
from ..errors import UserError
from ..io.durations import in_words
from ..io.files import claimed
from ..io.sources import Location
from ..studies import records
from ..studies.experiment import Experiment
from ..studies.folder import StudyFolder
from ..studies.study_file import Overrides, StudySource, located
from ..tasks import load_study
from .reporting import Report, report
from .running import Push, carry_out, prepare


@dataclass(frozen=True)
class DryRun:
    """What a study would do."""

    stacks: list[list[str]]  # run ids
    finished: int
    seconds: float

    def __str__(self) -> str:
        lines = [f"stack {n}: {run}" for n, runs in enumerate(self.stacks, 1) for run in runs]
        summary = (
            f"{len(lines)} run{'s' * (len(lines) != 1)} in {len(self.stacks)} "
            f"stack{'s' * (len(self.stacks) != 1)}; {self.finished} already finished. "
            f"Estimated training time here: {in_words(self.seconds)}."
        )
        return "\n".join([*lines, summary])


def study(
    study: StudySource,
    out: Location | None = None,
    *,
    set: Overrides = (),  # noqa: A002  (the command's option)
    dry_run: bool = False,
    trackers: Sequence[str] = (),
    push_to_hub: str | None = None,
    public: bool = False,
    with_data: bool = False,
) -> Report | DryRun | None:
    """Train the runs of a study that `out` lacks, and write the report.

    Args:
        study: A YAML file, a preset's name, or a mapping with the keys of a study file.
        out: A new folder, or that of an earlier call, to resume or extend it.
        set: Changes to the study, as `KEY=VALUE` texts or a mapping. Nested keys have dots.
        dry_run: Train nothing, but list the runs and estimate their time.
        trackers: Trackers of Accelerate, such as "tensorboard", which get each epoch's scores.
        push_to_hub: A Hub id to upload the finished study to.
        public: Allow that repository to be public.
        with_data: Upload the files that hold your rows too.

    Returns:
        The report, or with `dry_run` the plan. Under `accelerate launch`, None in all processes
        but the main one.

    Example:
        ```python
        report = hf_xfer.study("study.yaml", "out/spanish", set={"training.epochs": 40})
        print(report)
        ```
    """
    definition = load_study(study, set)
    if out is None and not dry_run:
        raise UserError("Give --out, the folder for the results.")
    folder = None if out is None else StudyFolder(Path(out))
    push = Push(push_to_hub, public, with_data)
    push.check()
    experiment = prepare(definition, folder)
    with located(definition.places):
        experiment.check_scorable()
    if dry_run or folder is None:
        return _dry_run(experiment, folder)
    return carry_out(experiment, folder, report, trackers, push)


def _dry_run(experiment: Experiment[Any], folder: StudyFolder | None) -> DryRun:
    from ..studies.planning import make_plan
    from ..training.estimate import estimate_seconds
    from ..training.launch import check_launcher, describe_machine, launched

    with launched() as accelerator:
        check_launcher(experiment, accelerator)
        plan = make_plan(experiment, folder, describe_machine(accelerator))
        seconds = estimate_seconds(experiment, plan, accelerator)
    finished = folder.finished_ids() & {run.id for run in experiment.runs} if folder else ()
    return DryRun([[run.id for run in stack.runs] for stack in plan.stacks], len(finished), seconds)


def demo(out: Location = "hf-xfer-demo") -> Report:
    """Run a small real study on a model-written sample of verbs. It needs no network.

    Args:
        out: A folder for the study file, its data and its results.

    Returns:
        The report, as from `study`.

    Example:
        ```python
        print(hf_xfer.demo("out/demo"))
        ```
    """
    folder = Path(out)
    with claimed(folder, records.DEMO_STUDY):
        write_demo(folder)
    result = study(folder / records.DEMO_STUDY, folder)
    assert isinstance(result, Report)
    return result
