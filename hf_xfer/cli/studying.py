"""The commands that run a study or report on one."""

import shlex
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import hf_xfer

from .options import (
    Out,
    Overrides,
    Public,
    PushTo,
    StudyName,
    Trackers,
    WithData,
)


def demo(out: Out = Path("hf-xfer-demo")) -> None:
    """Run a small study of which language helps which, offline, in two minutes."""
    print(hf_xfer.demo(out))

    def path(name: str) -> str:
        return shlex.quote(str(out / name))

    print(
        "\nThis is an illustration on a small model-written sample, not a finding. "
        f"Next:\n  open {path('report.html')} in a browser\n  hf-xfer train inflection --target "
        f"{path('data/spanish-train.tsv')} --source {path('data/portuguese.tsv')} --out spanish\n  "
        "hf-xfer paradigm spanish bailar\n"
        "  hf-xfer study jin-kann-2017 --dry-run",
        file=sys.stderr,
    )


def study(
    study: StudyName,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="A new folder, or one to resume.")
    ] = None,
    overrides: Overrides = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="List the runs and estimate the time.")
    ] = False,
    tracker: Trackers = None,
    push_to_hub: PushTo = None,
    public: Public = False,
    with_data: WithData = False,
) -> None:
    """Train every run of a study, and report."""
    options: dict[str, Any] = {
        "trackers": tracker or (),
        "push_to_hub": push_to_hub,
        "public": public,
        "with_data": with_data,
    }
    if result := hf_xfer.study(study, out, set=overrides or (), dry_run=dry_run, **options):
        print(result)


def report(folder: Annotated[Path, Argument(help="A study's --out.")]) -> None:
    """Write a study's report from the runs finished so far."""
    print(hf_xfer.report(folder))


COMMANDS = [demo, study, report]
