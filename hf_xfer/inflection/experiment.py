"""An inflection study with its data."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..io.files import read_versioned
from ..studies import records
from ..studies.experiment import DataConfig, Experiment
from ..studies.runs import NO_SOURCE, Run
from ..studies.settings import Invalid
from . import splits
from .export import data_configs
from .job import InflectionJob, TrainedInflector
from .records import InflectionResults
from .study import InflectionStudy
from .study_data import SourceData, TargetData, rows_digest
from .summary import InflectionSummary, summarise
from .word_lists import Row

log = logging.getLogger(__name__)


class InflectionExperiment(Experiment[InflectionJob[Any]]):
    unit = "examples"
    revision = 2
    study: InflectionStudy

    def __init__(self, study: InflectionStudy) -> None:
        self.study = study
        self.targets = {n: TargetData(study, n, each) for n, each in study.all_targets.items()}
        self.sources = {name: SourceData(study, name) for name in study.sources}
        self.runs = study.runs(
            lambda role, name: len(
                self.targets[name].pool if role == "target" else self.sources[name].rows
            )
        )
        self._refuse_own_language()
        self.options = study.model_dump(include={"lemma_disjoint", "resample_target"})
        self.target_digests = {name: target.digests for name, target in self.targets.items()}
        self.source_digests = {name: rows_digest(each.rows) for name, each in self.sources.items()}
        if len(self.targets) == 1:  # for a matrix, the report has a table of these
            self._describe_shared_symbols(*self.targets.values())

    def _refuse_own_language(self) -> None:
        """No name shows it if a source is a copy of the target, but its rows do."""
        for source, data in self.sources.items():
            rows = {row[:3] for row in data.rows}
            for target in {run.target for run in self.runs if run.source == source}:
                if all(row[:3] in rows for row in self.targets[target].pool):
                    problem = f"it has all the rows of {target}, which cannot be its own source."
                    raise Invalid(("sources", source), f"{problem} Give another language.")

    def _describe_shared_symbols(self, target: TargetData) -> None:
        for name, rows in self._source_rows(self.runs).items():
            shared = splits.shared_symbols(target.pool, rows).items()
            counts = ", ".join(f"{some} of {every} {kind}" for kind, (some, every) in shared)
            log.info("Of %s, also in %s: %s.", target.name, name, counts)

    def _source_rows(self, runs: Sequence[Run]) -> dict[str, list[Row]]:
        """The most that any of `runs` reads of each source."""
        sizes = {run.source: run.source_size for run in sorted(runs, key=lambda r: r.source_size)}
        return {
            name: each.sample(sizes[name]) for name, each in self.sources.items() if name in sizes
        }

    def perturbation_digests(self) -> dict[str, str]:
        parts = (part for each in self.study.all_conditions.values() for part in each.parts)
        return {part.name: fingerprint for part in parts if (fingerprint := part.fingerprint())}

    def updates(self, model: Path) -> bool:
        """A list that has grown or been corrected still has most of its earlier forms."""
        if not (model / records.LEXICON).is_file():
            return False
        earlier = {
            (lemma, form) for lemma, form, *_ in read_versioned(model / records.LEXICON)["rows"]
        }
        current = {(row.lemma, row.form) for each in self.targets.values() for row in each.pool}
        return 2 * len(earlier & current) > len(earlier)

    def check_scorable(self) -> None:
        for name, target in self.targets.items():
            if not target.held_out:
                reason = " Its training rows include all that are held out." * bool(target.unusable)
                problem = f"there is nothing to score the runs on.{reason} Give `dev` rows here."
                raise Invalid(self.study.keys_of(name), problem)

    def job(self, run: Run) -> InflectionJob[Any]:
        data = self.targets[run.target]
        target = data.sample(run.target_size, run.seed)
        source = [] if run.source == NO_SOURCE else self.sources[run.source].sample(run.source_size)
        condition = self.study.all_conditions[run.condition]
        dev = splits.without_cells_of(data.dev, target)
        job = InflectionJob(run, self.settings(run), condition, target, source, dev, data.words)
        return self.recipe(run).fitted_to_data(job)

    def summary(self, target: str, runs: Sequence[Run]) -> InflectionSummary:
        return summarise(self.targets[target], self._source_rows(runs), runs)

    def score(
        self, job: InflectionJob[Any], trained: TrainedInflector, folder: Path
    ) -> InflectionResults:
        from .outputs import score_run  # needs torch

        return score_run(trained, job.training, self.targets[job.run.target].held_out, folder)

    def failure(self) -> InflectionResults:
        return InflectionResults(dev_accuracy=None, test_accuracy=None)

    def data_configs(self) -> Iterator[DataConfig]:
        return data_configs(self)
