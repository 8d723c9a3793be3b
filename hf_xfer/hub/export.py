"""A study's training data as a Parquet repository that `load_dataset` opens without our code."""

import contextlib
import itertools
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.parquet

from ..errors import UserError
from ..io.files import FORMAT_VERSION, claimed, digest, replacing, sha256, write_json, write_text
from ..studies import records
from ..studies.definition import Study
from ..studies.experiment import Experiment
from ..studies.runs import NO_SOURCE, Names, Run
from . import card_edits, format_1
from .artefacts import CARD, DATASET_MANIFEST, Config, DatasetManifest, read_dataset_manifest
from .cards import dataset_card

_ROW_GROUP = 100_000
_USUAL_SIZE = 100  # rows in a shared task's smallest training set


def describe(study: Study[Any, Any], runs: Sequence[Run] = ()) -> DatasetManifest:
    """What a card says of a study's data, without reading any."""
    runs = runs or study.runs(lambda role, name: _USUAL_SIZE)
    example = next((run for run in reversed(runs) if run.source != NO_SOURCE), runs[-1])
    axes: dict[str, list[Any]] = {
        "targets": list(study.all_targets),
        "sources": list(study.sources),
        "target_sizes": study.target_sizes,
        "source_size": study.source_size,
        "seeds": study.seeds,
    }
    return DatasetManifest(
        format_version=FORMAT_VERSION,
        **study.model_dump(include={"task", "title", "lemma_disjoint"}),
        target=", ".join(study.all_targets),
        conditions=list(study.all_conditions),
        descriptions={name: each.description for name, each in study.all_conditions.items()},
        axes={key: values for key, values in axes.items() if values},
        origins=study.origins(),
        example=Names(runs).cell(example),
        configs=[],
        files=[],
    )


def export(experiment: Experiment[Any], folder: Path) -> list[str]:
    """Write every config, and return their names."""
    manifest, name = folder / DATASET_MANIFEST, folder.resolve().name
    with claimed(folder, DATASET_MANIFEST):
        data, earlier_files = describe(experiment.study, experiment.runs), []
        if manifest.exists():
            earlier = _with_descriptions(read_dataset_manifest(folder), experiment.study)
            earlier_files = earlier.files
            if earlier.format_version == 1 and (card := folder / CARD).is_file():
                write_text(card, format_1.current_card(card_edits.read_card(card)))
            # Until the rows are whole, no card names them.
            card_edits.set_aside(folder, as_written=dataset_card(earlier, name))
        write_json(manifest, data.as_json() | {"files": earlier_files})
        written = set()
        for names, splits, cipher in experiment.data_configs():
            if names[-1].casefold() in written:  # some file systems ignore case
                raise UserError(
                    f"Two configs would both be called {names[-1]}. Rename a benchmark."
                )
            written.add(names[-1].casefold())
            paths = {split: f"{names[-1]}/{split}.parquet" for split in splits}
            for split, rows in splits.items():
                _write_parquet(folder / paths[split], rows)
            data.files.extend(paths.values())
            if cipher:
                data.files.append(f"{names[-1]}/{records.CIPHER}")
                write_json(folder / data.files[-1], cipher)
            content = digest([sha256(folder / path) for path in paths.values()])
            data.configs.extend(Config(name=each, splits=paths, digest=content) for each in names)
        for stale in (folder / each for each in set(earlier_files) - set(data.files)):
            if stale.resolve().is_relative_to(folder.resolve()):
                stale.unlink(missing_ok=True)
                with contextlib.suppress(OSError):  # it still holds something
                    stale.parent.rmdir()
        write_json(manifest, data.as_json())
        card_edits.renew(folder, dataset_card(data, name))
    return [config.name for config in data.configs]


def _with_descriptions(data: DatasetManifest, study: Study[Any, Any]) -> DatasetManifest:
    """A card in format 1 describes its conditions, but its manifest does not."""
    for name in set(data.conditions) - data.descriptions.keys():
        with contextlib.suppress(UserError):
            data.descriptions[name] = study.condition(name).description
    return data


def _write_parquet(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    rows = iter(rows)
    groups = iter(lambda: list(itertools.islice(rows, _ROW_GROUP)), [])
    tables = map(pyarrow.Table.from_pylist, groups)
    first = next(tables)
    with replacing(path) as scratch, pyarrow.parquet.ParquetWriter(scratch, first.schema) as writer:
        for table in itertools.chain([first], tables):
            writer.write_table(table)
