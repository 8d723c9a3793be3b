"""The layout of a study folder, and reading what a study wrote there."""

import json
from pathlib import Path
from typing import Any

from ..errors import UserError
from ..io.files import PARTIAL, parse_versioned, read_versioned, write_json, write_text

MANIFEST, RESULTS, RUNS = "study.json", "results.jsonl", "runs"
DEMO_STUDY = "demo-study.yaml"  # the demo keeps its input in its study folder
REPORT, REPORT_FILES = "report.html", "report"
RECORD = "record.json"  # written last: a run is finished exactly when this exists
PREDICTIONS, ANALYSIS, CIPHER, LEXICON = (
    "predictions.tsv",
    "analysis.json",
    "cipher.json",
    "lexicon.json",
)

Record = dict[str, Any]  # `docs/formats.md` lists the fields


def read_manifest(folder: Path) -> dict[str, Any]:
    if not (folder / MANIFEST).is_file():
        raise UserError(
            f"{folder} is not a study folder: it has no {MANIFEST}. Give a study's --out."
        )
    return read_versioned(folder / MANIFEST)


def read_records(folder: Path) -> list[Record]:
    """Every finished run. A folder that was shared without its models has only `results.jsonl`."""
    if (folder / RUNS).is_dir() or not (folder / RESULTS).is_file():
        return [read_versioned(path) for path in sorted((folder / RUNS).glob(f"*/{RECORD}"))]
    lines = (folder / RESULTS).read_bytes().splitlines()
    return [parse_versioned(line, folder / RESULTS) for line in lines if line.strip()]


def unpack_results(folder: Path) -> None:
    """Give each record of a folder without `runs/` its place there, so that more can join them."""
    if not (folder / RUNS).exists():
        scratch = folder / f".{RUNS}{PARTIAL}"
        scratch.mkdir(exist_ok=True)
        for record in read_records(folder):
            write_json(scratch / Path(record["id"]).name / RECORD, record)
        scratch.rename(folder / RUNS)


def write_results(folder: Path) -> list[Record]:
    records = read_records(folder)
    lines = (json.dumps(record, ensure_ascii=False, separators=(",", ":")) for record in records)
    write_text(folder / RESULTS, "".join(f"{line}\n" for line in lines))
    return records
