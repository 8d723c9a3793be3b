"""A study's training data as a Parquet repository that `load_dataset` opens without our code."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.parquet

from ..inflection.experiment import InflectionExperiment
from ..inflection.training_rows import TrainingRows
from ..inflection.word_lists import Row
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
from ..io.sources import public_name
from ..lm.experiment import LanguageModelExperiment
from ..lm.minimal_pairs import Pair
from ..lm.mix import Mix
from ..studies import records
from ..studies.definition import Study
from ..studies.experiment import Experiment
from ..studies.settings import NO_SOURCE, Run, slug
from ..studies.study_file import all_locations
from .artefacts import CARD, DATASET_MANIFEST
from .cards import dataset_card

Splits = dict[str, Iterable[dict[str, Any]]]
_ROW_GROUP = 100_000


def describe(study: Study) -> dict[str, Any]:
    """What a card says of a study's data, without reading any."""
    condition = study.all_conditions[-1]
    source = next(iter(study.sources), NO_SOURCE)
    return {
        "format_version": FORMAT_VERSION,
        **study.model_dump(include={"task", "title", "lemma_disjoint"}),
        "target": study.target.name,
        "conditions": study.all_conditions,
        "origins": list(dict.fromkeys(map(public_name, all_locations(study)))),
        "example": (
            f"{slug(source)}-{study.target_sizes[0] if study.target_sizes else 100}-{condition}"
        ),
        "configs": [],
        "files": [],
    }


def export(experiment: Experiment, folder: Path) -> list[str]:
    """Write every config, and return their names."""
    manifest = folder / DATASET_MANIFEST
    with claimed(folder, DATASET_MANIFEST):
        earlier = read_versioned(manifest)["files"] if manifest.exists() else []
        description = describe(experiment.study)
        write_json(manifest, description | {"files": earlier})
        (folder / CARD).unlink(missing_ok=True)  # until the rows are whole, nothing names them
        for names, splits, cipher in _configs(experiment):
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
        description["example"] = experiment.runs[-1].cell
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


def _configs(experiment: Experiment) -> Iterator[tuple[list[str], Splits, Any]]:
    """Each config's names, splits and cipher."""
    study = experiment.study
    cells: dict[str, dict[str, Run]] = defaultdict(dict)
    for run in experiment.runs:
        # Of all settings, only those of the vocabulary change the data.
        variant = "".join(
            f"-{k}_{v}" for k, v in sorted(run.variant.items()) if k.startswith("vocab")
        )
        is_seeded = (
            study.task == "lm"
            or study.resample_target
            or "ciph" in run.condition
            or "copy" in run.condition
        )
        suffix = f"-seed{run.seed}" if is_seeded and len(study.seeds) > 1 else ""
        cells[run.cell].setdefault(variant + suffix, run)
    for cell, runs in cells.items():
        for rank, (suffix, run) in enumerate(runs.items()):
            names = list(dict.fromkeys([*([cell] if rank == 0 else []), cell + suffix]))
            if isinstance(experiment, InflectionExperiment):
                training = experiment.training_rows(run)
                yield names, _inflection_splits(training, experiment.held_out), training.cipher
            elif isinstance(experiment, LanguageModelExperiment):
                yield names, _text_splits(experiment, run), None
    if isinstance(experiment, LanguageModelExperiment):
        for name, pairs in experiment.pairs.items():
            yield [f"benchmark-{slug(name)}"], {"test": map(Pair._asdict, pairs)}, None


def _inflection_splits(training: TrainingRows, held_out: dict[str, list[Row]]) -> Splits:
    tokenizer = None
    if training.switches & {"l-emb", "t-emb", "sep"}:
        from ..inflection.vocabulary import build_tokenizer

        tokenizer = build_tokenizer(training, byte_fallback=False)
        symbols = sorted(tokenizer.ids, key=tokenizer.ids.__getitem__)

    def record(row: Row) -> dict[str, Any]:
        fields: dict[str, Any] = {"language": row.language, "lemma": row.lemma, "form": row.form}
        fields["tags"] = ";".join(row.tags)
        if tokenizer is not None:
            input_ids = tokenizer.input_ids(row.lemma, row.tags, row.language)
            fields["input_symbols"] = [symbols[index] for index in input_ids]
            fields["output_symbols"] = [
                symbols[i] for i in tokenizer.letter_ids(row.form, row.language)
            ]
        return fields

    named = {
        "train": training.rows,
        "validation": held_out.get("dev"),
        "test": held_out.get("test"),
    }
    return {split: map(record, rows) for split, rows in named.items() if rows}


def _text_splits(experiment: LanguageModelExperiment, run: Run) -> Splits:
    vocabulary, target = experiment.vocabulary(run), experiment.target
    tokens = vocabulary.tokens(target)

    def record(language: str, ids: Any) -> dict[str, str]:
        return {
            "language": language,
            "text": " ".join(tokens[token] for token in ids[:-1].tolist()),
        }

    splits: Splits = {}
    phases = experiment.phases(run, vocabulary)
    for index, (name, phase) in enumerate(
        zip(["pretrain", "train"][-len(phases) :], phases, strict=True)
    ):
        mix = Mix(phase.parts)
        mix.shuffle(run.seed, index * experiment.settings(run).epochs)
        splits[name] = itertools.starmap(record, mix.sentences())
    for name, split in (("validation", "dev"), ("test", "test")):
        sentences = experiment.held_out(split, target, vocabulary).sentences()
        splits[name] = (record(target, ids) for ids in sentences)
    return splits
