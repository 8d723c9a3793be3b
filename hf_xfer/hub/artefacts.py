"""The files that this package writes and may upload. Nothing else in a folder ever leaves it."""

from pathlib import Path

from ..errors import UserError
from ..io.files import read_versioned
from ..studies import records

DATASET_MANIFEST = "dataset.json"
CARD = "README.md"
_PACKAGE = Path(__file__).parents[1]
_TOKENIZER = ("tokenizer.json", "tokenizer_config.json")
_REPORT = ("table-*.md", "table-*.tex", "table-*.csv", "figure-*.pdf")
_MODEL = (
    CARD,
    "config.json",
    "generation_config.json",
    "model.safetensors",
    *_TOKENIZER,
    *(f"tokenizer-*/{name}" for name in _TOKENIZER),
    records.RECORD,
    records.PREDICTIONS,
    records.ANALYSIS,
    records.CIPHER,
    records.LEXICON,
    "tokenization_inflection.py",
    *(path.name for path in (_PACKAGE / "models").glob("[a-z]*.py")),
)


def _matching(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
    return sorted(path for pattern in patterns for path in folder.glob(pattern) if path.is_file())


def model_files(folder: Path) -> list[Path]:
    return _matching(folder, _MODEL)


def study_files(folder: Path) -> list[Path]:
    report = (f"{records.REPORT_FILES}/{pattern}" for pattern in _REPORT)
    runs = (path.parent for path in (folder / records.RUNS).glob(f"*/{records.RECORD}"))
    own = _matching(folder, (records.MANIFEST, records.RESULTS, records.REPORT, *report))
    return own + [path for run in sorted(runs) for path in model_files(run)]


def dataset_files(folder: Path) -> list[Path]:
    names = [DATASET_MANIFEST, CARD, *read_versioned(folder / DATASET_MANIFEST)["files"]]
    paths = [folder / name for name in names]
    for path in paths:
        if not path.is_file() or not path.resolve().is_relative_to(folder.resolve()):
            raise UserError(f"{path} is missing from the data set. Run `hf-xfer dataset` again.")
    return paths
