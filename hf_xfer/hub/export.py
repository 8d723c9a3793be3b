"""A study's training data as a Parquet repository that `load_dataset` opens without our code."""

import itertools
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.parquet

from ..io.files import (
    FORMAT_VERSION,
    claimed,
    digest,
    read_versioned,
    replacing,
    sha256,
    write_json,
    write_text,
)
from ..studies import records
from ..studies.definition import Study
from ..studies.experiment import Experiment
from ..studies.runs import NO_SOURCE, Names, slug
from .artefacts import CARD, DATASET_MANIFEST
from .cards import dataset_card

_ROW_GROUP = 100_000


def describe(study: Study[Any, Any]) -> dict[str, Any]:
    """What a card says of a study's data, without reading any."""
    condition = list(study.all_conditions)[-1]
    source = next(iter(study.sources), NO_SOURCE)
    return {
        "format_version": FORMAT_VERSION,
        **study.model_dump(include={"task", "title", "lemma_disjoint"}),
        "target": ", ".join(study.all_targets),
        "conditions": list(study.all_conditions),
        "descriptions": {name: each.description for name, each in study.all_conditions.items()},
        "origins": study.origins(),
        "example": (
            f"{slug(source)}-{study.target_sizes[0] if study.target_sizes else 100}-{condition}"
        ),
        "configs": [],
        "files": [],
    }


def export(experiment: Experiment[Any], folder: Path) -> list[str]:
    """Write every config, and return their names."""
    manifest = folder / DATASET_MANIFEST
    with claimed(folder, DATASET_MANIFEST):
        earlier = read_versioned(manifest)["files"] if manifest.exists() else []
        description = describe(experiment.study)
        write_json(manifest, description | {"files": earlier})
        (folder / CARD).unlink(missing_ok=True)  # until the rows are whole, nothing names them
        for names, splits, cipher in experiment.data_configs():
            paths = {split: f"{names[-1]}/{split}.parquet" for split in splits}
            for split, rows in splits.items():
                _write_parquet(folder / paths[split], rows)
            description["files"] += paths.values()
            if cipher:
                description["files"].append(f"{names[-1]}/{records.CIPHER}")
                write_json(folder / description["files"][-1], cipher)
            content = digest([sha256(folder / path) for path in paths.values()])
            description["configs"] += [
                {"name": name, "splits": paths, "digest": content} for name in names
            ]
        for stale in set(earlier) - set(description["files"]):
            if (folder / stale).resolve().is_relative_to(folder.resolve()):
                (folder / stale).unlink(missing_ok=True)
        description["example"] = Names(experiment.runs).cell(experiment.runs[-1])
        write_json(manifest, description)
        write_text(folder / CARD, dataset_card(description, folder.resolve().name))
    return [config["name"] for config in description["configs"]]


def _write_parquet(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    rows = iter(rows)
    groups = iter(lambda: list(itertools.islice(rows, _ROW_GROUP)), [])
    tables = map(pyarrow.Table.from_pylist, groups)
    first = next(tables)
    with replacing(path) as scratch, pyarrow.parquet.ParquetWriter(scratch, first.schema) as writer:
        for table in itertools.chain([first], tables):
            writer.write_table(table)
