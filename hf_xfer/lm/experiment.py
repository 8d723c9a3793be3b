"""A language-model study with its corpora and benchmarks."""

import itertools
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..io.files import digest
from ..studies.experiment import DataConfig, Experiment
from ..studies.runs import Run
from ..studies.settings import Invalid
from .corpus import Corpus
from .job import LanguageModelJob, TrainedLanguageModel
from .minimal_pairs import read_pairs
from .preparation import content_digest, prepare_corpus, shares_text
from .records import LanguageModelResults
from .study import LanguageModelStudy
from .summary import LanguageModelSummary, summarise
from .treebanks import can_fit, not_in, read_treebank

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
        self.treebanks = {n: read_treebank(at, encoding) for n, at in study.treebanks.items()}
        self._check_treebanks()
        self.targets = {
            name: self._prepare(name, target.text, "target_sizes", self._held_out(name))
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
                **{split: content_digest(at) for split, at in self._held_out(name).items()},
                "benchmarks": digest(self.pairs[name]),
                "treebank": digest(self.treebanks.get(name)),
            }
            for name, target in study.all_targets.items()
        }
        self.source_digests = {
            name: digest([content_digest(locations), self.treebanks.get(name)])
            for name, locations in study.sources.items()
        }

    def _check_treebanks(self) -> None:
        for target in self.study.all_targets:
            groups = self.study.source_groups(target).values()
            for source in self.treebanks.keys() & {name for group in groups for name in group}:
                if not can_fit(not_in(self.treebanks[source], self.treebanks[target])):
                    problem = (
                        f"it has the same sentences as the treebank of {target}, so the probe "
                        "would be scored on what it was fitted on. Give each language its own."
                    )
                    raise Invalid(("treebanks", source), problem)

    def _held_out(self, name: str) -> dict[str, list[str]]:
        """The locations of a target's dev and test text, where the study gives them."""
        target = self.study.all_targets[name]
        given = {split: at for split, at in (("dev", target.dev), ("test", target.test)) if at}
        uses = {"training": [*target.text, *itertools.chain(*self.study.sources.values())]}
        for split, locations in given.items():
            for location, (use, others) in itertools.product(locations, uses.items()):
                if shares_text(location, others):
                    problem = f"{location} is {use} text too. Give other text, or remove this."
                    raise Invalid((*self.study.keys_of(name), split), problem)
            uses[split] = locations
        return given

    def _prepare(
        self,
        language: str,
        locations: list[str],
        size_key: str,
        given: dict[str, list[str]] | None = None,
    ) -> Corpus:
        study = self.study
        size = max(getattr(study, size_key), default=None)
        corpus = prepare_corpus(
            locations, language, size, study.held_out_size, study.encoding, given
        )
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
        job = LanguageModelJob(run, self.settings(run), condition, corpora)
        return self.recipe(run).fitted_to_data(job)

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
