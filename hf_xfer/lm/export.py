"""What the runs of a language-model study train on, as the configs of a data set."""

import itertools
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from ..studies.experiment import DataConfig, config_names
from ..studies.runs import slug
from .minimal_pairs import Pair
from .mix import Mix
from .phases import WordJob, held_out, training_phases, word_vocabulary

if TYPE_CHECKING:
    from .experiment import LanguageModelExperiment


def data_configs(experiment: "LanguageModelExperiment") -> Iterator[DataConfig]:
    for run, names in config_names(experiment.runs, lambda run: True, {"vocab_size", "vocabulary"}):
        yield DataConfig(names, _splits(experiment.job(run)))
    for target, benchmarks in experiment.pairs.items():
        prefix = f"{slug(target)}-" if len(experiment.pairs) > 1 else ""
        for name, pairs in benchmarks.items():
            yield DataConfig(
                [f"{prefix}benchmark-{slug(name)}"], {"test": map(Pair._asdict, pairs)}
            )


def _splits(job: WordJob) -> dict[str, Iterable[dict[str, Any]]]:
    vocabulary, target = word_vocabulary(job), job.run.target
    tokens = vocabulary.tokens(target)

    def record(language: str, ids: Any) -> dict[str, str]:
        return {"language": language, "text": " ".join(tokens[each] for each in ids[:-1].tolist())}

    splits: dict[str, Iterable[dict[str, Any]]] = {}
    all_phases = training_phases(job, vocabulary)
    names = ["pretrain", "train"][-len(all_phases) :]
    for index, (name, phase) in enumerate(zip(names, all_phases, strict=True)):
        mix = Mix(phase.parts)
        mix.shuffle(job.seed, index * job.settings.epochs)
        splits[name] = itertools.starmap(record, mix.sentences())
    for name, split in (("validation", "dev"), ("test", "test")):
        sentences = held_out(job, split, target, vocabulary).sentences()
        splits[name] = (record(target, ids) for ids in sentences)
    return splits
