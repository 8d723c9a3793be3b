"""What the runs of a language-model study train on, as the configs of a data set."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from ..studies.experiment import DataConfig, config_names
from ..studies.runs import Run, slug
from .job import LanguageModelJob
from .minimal_pairs import Pair
from .mix import Integers, Mix, Part
from .phases import word_vocabulary
from .recipes.word_settings import WordSettings

if TYPE_CHECKING:
    from .experiment import LanguageModelExperiment

_VOCABULARY_SETTINGS = ("vocab_size", "vocabulary")


def data_configs(experiment: "LanguageModelExperiment") -> Iterator[DataConfig]:
    runs = {run.id: run for run in experiment.runs}
    settings = {*_VOCABULARY_SETTINGS, "recipe"}
    for run, names in config_names(_by_recipe(experiment), lambda run: True, settings):
        yield DataConfig(names, _splits(experiment.job(runs[run.id])))
    for target, benchmarks in experiment.pairs.items():
        prefix = f"{slug(target)}-" if len(experiment.pairs) > 1 else ""
        for name, pairs in benchmarks.items():
            yield DataConfig(
                [f"{prefix}benchmark-{slug(name)}"], {"test": map(Pair._asdict, pairs)}
            )


def _by_recipe(experiment: "LanguageModelExperiment") -> list[Run]:
    """The runs, with their recipe among the swept settings if recipes read different words."""
    fixed = (sweep.fixed() for sweep in experiment.study.sweeps.values())
    if len({tuple(map(each.get, _VOCABULARY_SETTINGS)) for each in fixed}) == 1:
        return experiment.runs
    return [
        run.model_copy(update={"variant": run.variant | {"recipe": slug(run.recipe)}})
        for run in experiment.runs
    ]


def _spellings(job: LanguageModelJob[Any]) -> dict[str, tuple[Integers, list[str]]]:
    """By language: a table from its corpus's word numbers to ids, and how each id is written."""
    if not isinstance(job.settings, WordSettings):  # the model's own tokenizer reads any word
        return {n: (np.arange(len(each.words)), each.words) for n, each in job.corpora.items()}
    vocabulary = word_vocabulary(job)
    tokens = vocabulary.tokens(job.run.target)
    return {n: (vocabulary.lookup_table(n, each.words), tokens) for n, each in job.corpora.items()}


def _splits(job: LanguageModelJob[Any]) -> dict[str, Iterable[dict[str, Any]]]:
    spellings, target = _spellings(job), job.run.target

    def record(language: str, ids: Integers) -> dict[str, str]:
        tokens = spellings[language][1]
        return {"language": language, "text": " ".join(tokens[each] for each in ids[:-1].tolist())}

    splits: dict[str, Iterable[dict[str, Any]]] = {}
    phases = job.texts()
    names = ["pretrain", "train"][-len(phases) :]
    for index, (name, texts) in enumerate(zip(names, phases, strict=True)):
        mix = Mix([Part(n, tokens, spellings[n][0], repeats) for n, tokens, repeats in texts])
        mix.shuffle(job.seed, index * job.settings.epochs)
        splits[name] = (record(language, ids) for language, ids in mix.sentences())
    for name, split in (("validation", "dev"), ("test", "test")):
        part = Part(target, job.corpora[target].tokens(split), spellings[target][0])
        splits[name] = (record(target, ids) for ids in part.sentences())
    return splits
