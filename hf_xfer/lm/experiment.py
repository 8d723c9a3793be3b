"""A language-model study with its corpora and benchmarks."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..io.files import digest
from ..studies.experiment import DataConfig, Experiment
from ..studies.runs import Run
from ..studies.settings import Invalid
from .corpus import Corpus, content_digest, prepare_corpus
from .job import LanguageModelJob, TrainedLanguageModel
from .minimal_pairs import read_pairs
from .records import LanguageModelResults
from .study import LanguageModelStudy
from .summary import LanguageModelSummary, summarise
from .treebanks import read_treebank

log = logging.getLogger(__name__)


class LanguageModelExperiment(Experiment[LanguageModelJob[Any]]):
    unit = "tokens"
    revision = 2
    study: LanguageModelStudy

    def __init__(self, study: LanguageModelStudy) -> None:
        self.study, encoding = study, study.encoding
        self.pairs = {
            target: {n: read_pairs(at, encoding) for n, at in study.benchmarks_of(target).items()}
            for target in study.all_targets
        }
        self.treebanks = {n: read_treebank(Path(at), encoding) for n, at in study.treebanks.items()}
        self.targets = {
            name: self._prepare(name, target.text, "target_sizes")
            for name, target in study.all_targets.items()
        }
        self.sources = {n: self._prepare(n, at, "source_size") for n, at in study.sources.items()}
        self.runs = study.runs(
            lambda role, name: len(
                (self.targets if role == "target" else self.sources)[name].tokens("train")
            )
        )
        self.options = study.model_dump(include={"held_out_size", "encoding"})
        self.target_digests = {
            name: {
                "text": digest([content_digest(target.text), study.held_out_size, encoding]),
                "benchmarks": digest(self.pairs[name]),
                "treebank": digest(self.treebanks.get(name)),
            }
            for name, target in study.all_targets.items()
        }
        self.source_digests = {
            name: digest([content_digest(locations), self.treebanks.get(name)])
            for name, locations in study.sources.items()
        }

    def _prepare(self, language: str, locations: list[str], size_key: str) -> Corpus:
        study = self.study
        size = max(getattr(study, size_key), default=None)
        corpus = prepare_corpus(locations, language, size, study.held_out_size, study.encoding)
        counts = {split: len(corpus.tokens(split)) for split in ("train", "dev", "test")}
        if size and size > counts["train"]:
            problem = f"{size:,} is beyond the {counts['train']:,} training tokens of {language}."
            raise Invalid((size_key,), f"{problem} Lower it, or add text.")
        log.info("%s: %s tokens.", language, ", ".join(f"{n:,} {s}" for s, n in counts.items()))
        return corpus

    def job(self, run: Run) -> LanguageModelJob[Any]:
        corpora = {run.target: self.targets[run.target]}
        corpora |= {name: self.sources[name] for name in self.study.sources_of(run)}
        condition = self.study.all_conditions[run.condition]
        return LanguageModelJob(run, self.settings(run), condition, corpora)

    def summary(self, target: str, runs: Sequence[Run]) -> LanguageModelSummary:
        return summarise(self.targets[target], self.pairs[target], runs)

    def score(
        self, job: LanguageModelJob[Any], trained: TrainedLanguageModel, folder: Path
    ) -> LanguageModelResults:
        from .outputs import score_run  # needs torch

        return score_run(job, trained, self.pairs[job.run.target], self.treebanks, folder)

    def failure(self) -> LanguageModelResults:
        return LanguageModelResults(dev_perplexity=None, test_perplexity=None, benchmarks={})

    def data_configs(self) -> Iterator[DataConfig]:
        from .export import data_configs  # needs transformers

        return data_configs(self)
