"""What the runs of an inflection study train on, as the configs of a data set."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from ..studies.experiment import DataConfig, config_names
from .training_rows import TrainingRows
from .word_lists import Row

if TYPE_CHECKING:
    from .experiment import InflectionExperiment


def data_configs(experiment: "InflectionExperiment") -> Iterator[DataConfig]:
    study = experiment.study
    for run, names in config_names(
        experiment.runs,
        is_seeded=lambda run: (
            study.resample_target or study.all_conditions[run.condition].is_random
        ),
    ):
        training = experiment.job(run).training
        splits = _splits(training, experiment.targets[run.target].held_out)
        yield DataConfig(names, splits, training.cipher)


def _splits(
    training: TrainingRows, held_out: dict[str, list[Row]]
) -> dict[str, Iterable[dict[str, Any]]]:
    tokenizer = None
    if training.changes_vocabulary:
        from .vocabulary import build_tokenizer  # needs transformers

        tokenizer = build_tokenizer(training, byte_fallback=False)
        symbols = sorted(tokenizer.ids, key=tokenizer.ids.__getitem__)

    def record(row: Row) -> dict[str, Any]:
        fields: dict[str, Any] = {"language": row.language, "lemma": row.lemma, "form": row.form}
        fields["tags"] = ";".join(row.tags)
        if tokenizer is not None:
            input_ids = tokenizer.input_ids(row.lemma, row.tags, row.language)
            output_ids = tokenizer.letter_ids(row.form, row.language)
            fields["input_symbols"] = [symbols[index] for index in input_ids]
            fields["output_symbols"] = [symbols[index] for index in output_ids]
        return fields

    named = {
        "train": training.rows,
        "validation": held_out.get("dev"),
        "test": held_out.get("test"),
    }
    return {split: map(record, rows) for split, rows in named.items() if rows}
