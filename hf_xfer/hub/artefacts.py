"""The files that this package writes and may upload. Nothing else in a folder ever leaves it."""

from collections.abc import Iterable
from pathlib import Path, PureWindowsPath

from pydantic import Field, ValidationError

from ..errors import UserError
from ..io.files import damaged, read_versioned
from ..studies import records
from ..studies.records import Record, Saved
from . import format_1

DATASET_MANIFEST = "dataset.json"
CARD = "README.md"
SYMBOL_FILES = (records.CELLS, records.CIPHER)  # letters and tags, but no words
ROW_FILES = (records.LEXICON, records.PREDICTIONS, records.ANALYSIS)
REPORT_PATTERNS = (
    records.REPORT,
    *(f"{records.REPORT_FILES}/table-*.{suffix}" for suffix in ("md", "tex", "csv")),
    f"{records.REPORT_FILES}/figure-*.pdf",
)


class Config(Saved):
    name: str
    splits: dict[str, str]  # paths
    digest: str  # of the files' contents


class DatasetManifest(Saved):
    """What `dataset` wrote, and all that its card says. Format 1 lacks the fields with defaults."""

    format_version: int
    task: str
    title: str | None
    target: str  # several are joined by commas
    conditions: list[str]
    origins: list[str]
    example: str  # a config's name
    configs: list[Config]
    files: list[str]
    lemma_disjoint: bool = False
    descriptions: dict[str, str] = Field(default_factory=dict)  # of the conditions
    axes: dict[str, list[str | int]] = Field(default_factory=dict)  # such as `sources`, if given


def read_dataset_manifest(folder: Path) -> DatasetManifest:
    path = folder / DATASET_MANIFEST
    try:
        return DatasetManifest.model_validate(read_versioned(path))
    except ValidationError:
        raise damaged(path) from None


def inside(folder: Path, name: str) -> Path:
    """The path of a name from a record or manifest, which may have come from anyone."""
    parsed = PureWindowsPath(name)  # it knows both kinds of slash
    if parsed.anchor or ".." in parsed.parts:
        raise UserError(f"{folder} is damaged: it lists {name}, which is not inside it.")
    return folder / name


def matching(folder: Path, patterns: Iterable[str]) -> dict[str, Path]:
    """Files by their names relative to `folder`."""
    paths = sorted(path for pattern in patterns for path in folder.glob(pattern) if path.is_file())
    return {path.relative_to(folder).as_posix(): path for path in paths}


def model_files(folder: Path, record: Record) -> dict[str, Path]:
    """Those that are there, of the files that loading a run's model needs."""
    if not record.model_files:
        return matching(folder, format_1.MODEL_FILES)
    paths = {name: inside(folder, name) for name in record.model_files}
    return {name: path for name, path in paths.items() if path.is_file()}


def dataset_files(folder: Path) -> list[Path]:
    names = [DATASET_MANIFEST, CARD, *read_dataset_manifest(folder).files]
    paths = [folder / name for name in names]
    for path in paths:
        if not path.is_file() or not path.resolve().is_relative_to(folder.resolve()):
            raise UserError(f"{path} is missing from the data set. Run `hf-xfer dataset` again.")
    return paths
