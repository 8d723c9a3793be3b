"""What a study folder holds, as typed models. `docs/formats.md` explains the fields."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError

from ..errors import UserError
from ..io.files import FORMAT_VERSION, damaged, parse_versioned, read_versioned, write_text
from .identity import Identity
from .migration import Json, current_manifest, current_record
from .runs import Run, Variant

MANIFEST, RESULTS, RUNS = "study.json", "results.jsonl", "runs"
MODEL_MANIFEST = "training.json"  # in the --out of `train`
DEMO_STUDY = "demo-study.yaml"  # the demo keeps its input in its study folder
REPORT, REPORT_FILES = "report.html", "report"
RECORD = "record.json"  # written last, so a run that has one is finished
PREDICTIONS, ANALYSIS = "predictions.tsv", "analysis.json"
CIPHER, LEXICON, CELLS = "cipher.json", "lexicon.json", "cells.json"
DATA_FILES = (PREDICTIONS, ANALYSIS, CIPHER, LEXICON, CELLS)  # beside a model, where they apply


class Saved(BaseModel):
    """Keeps the fields that it does not declare, such as the facts of a user's recipe."""

    model_config = ConfigDict(extra="allow", frozen=True, defer_build=True, allow_inf_nan=True)

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True)


class Descriptions(Saved):
    """In words, so that cards and reports need none of a user's code. Empty in format 1."""

    recipe: str = ""
    condition: str = ""


class Record(Run, Saved):
    """A finished run. Each task's subclass adds its scores."""

    model_config = Saved.model_config

    format_version: int
    status: Literal["finished", "failed"]
    task: str
    revision: int  # of the recipe
    descriptions: Descriptions = Descriptions()
    settings: Variant
    curves: dict[str, list[int | float | None]]  # by epoch
    updates: int
    seconds: float
    device: str
    origins: list[str]
    signature: str
    versions: dict[str, str]
    model_files: list[str] = Field(default_factory=list)  # all that loading needs; not in format 1


class Manifest(Saved):
    """What a folder's latest command planned, and the identity that guards the folder."""

    format_version: int = FORMAT_VERSION
    identity: Identity
    title: str | None
    published: str | None
    origins: list[str]
    runs: list[Run]
    summaries: dict[str, dict[str, JsonValue]]  # by target; each task has a model for them

    @property
    def task(self) -> str:
        return self.identity.task


def outcome_string(outcomes: Iterable[bool | None]) -> str:
    """Per-item results as a record keeps them: 1 right, 0 wrong, - not scored."""
    return "".join("-" if outcome is None else str(int(outcome)) for outcome in outcomes)


def _typed[AnySaved: Saved](
    kind: type[AnySaved], migrate: Callable[[Json], Json], content: Json, path: Path
) -> AnySaved:
    try:
        return kind.model_validate(migrate(content))
    except (ValidationError, KeyError):
        raise damaged(path) from None


def read_manifest(folder: Path, name: str = MANIFEST) -> Manifest:
    path = folder / name
    if not path.is_file():
        raise UserError(f"{folder} is not a study folder: it has no {name}. Give a study's --out.")
    return _typed(Manifest, current_manifest, read_versioned(path), path)


def read_record[AnyRecord: Record](folder: Path, kind: type[AnyRecord]) -> AnyRecord:
    """The record of one run's folder. `kind` is `Record`, or a task's subclass."""
    return _typed(kind, current_record, read_versioned(folder / RECORD), folder / RECORD)


def _saved_records(folder: Path) -> dict[str, tuple[Json, Path]]:
    """A run is finished if `results.jsonl` or its own folder says so. Either may be gone."""
    results = folder / RESULTS
    lines = results.read_bytes().splitlines() if results.is_file() else []
    found = [(parse_versioned(line, results), results) for line in lines if line.strip()]
    found += [(read_versioned(path), path) for path in (folder / RUNS).glob(f"[!.]*/{RECORD}")]
    by_id = {str(record.get("id")): (record, path) for record, path in found}
    return dict(sorted(by_id.items()))


def read_records[AnyRecord: Record](folder: Path, kind: type[AnyRecord]) -> list[AnyRecord]:
    """Every finished run of a study folder, in the order of their ids."""
    return [_typed(kind, current_record, *saved) for saved in _saved_records(folder).values()]


def write_results(folder: Path) -> None:
    """Add to `results.jsonl` the runs that have finished since it was written."""
    lines = (
        json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n"
        for record, _ in _saved_records(folder).values()
    )
    write_text(folder / RESULTS, "".join(lines))


def missing_model_files(folder: Path, record: Record) -> list[str]:
    """The files that a run's model needs and its folder no longer has."""
    needed = record.model_files or ["config.json", "model.safetensors", "tokenizer.json"]
    return [name for name in needed if not (folder / name).is_file()]
