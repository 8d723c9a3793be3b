"""An inflection study: its data, and each run as a job for the stacked trainer."""

import logging
from collections.abc import Hashable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..io.files import digest
from ..io.sources import public_name
from ..studies.definition import Study
from ..studies.experiment import Experiment
from ..studies.settings import Invalid, Run
from . import splits
from .rule_baseline import RuleBaseline
from .scores import accepted_forms, edit_distances, inflection_scores, outcome_string
from .training_rows import TrainingRows, perturb
from .word_lists import Reading, Row, read_rows

if TYPE_CHECKING:
    import torch
    from accelerate import Accelerator

    from .recipes.stack_trainer import InflectionTask

log = logging.getLogger(__name__)

_CPU_STACK_ROWS = 8  # beyond this a stack falls out of the cache and gains nothing
_GPU_BYTES_PER_ROW = 100_000_000  # for the paper's sizes; running out halves the stack anyway


class InflectionExperiment(Experiment):
    unit = "examples"
    is_data_parallel = False

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        target = study.target
        self.dev = self._read(target.dev, target.name, "dev")[: study.dev_size]
        # A sweep never sees the test set, so that nothing can be chosen by it.
        self.test = [] if study.axes else self._read(target.test, target.name, "test")
        self.pool = self._read(target.train, target.name, "train")
        if study.lemma_disjoint:
            held_out = self.dev + (self.test or self._read(target.test, target.name, "test"))
            self.pool = splits.without_lemmas_of(self.pool, held_out)
            log.info(
                "%s: %d rows have a lemma in neither dev nor test.", target.name, len(self.pool)
            )
        self.sources = {name: self._read_source(name) for name in study.sources}
        self.sizes = study.target_sizes or [len(self.pool)]
        if not 0 < max(self.sizes) <= len(self.pool):
            raise Invalid(
                ("target_sizes",),
                f"{max(self.sizes):,} is beyond the {len(self.pool):,} usable rows of "
                f"{target.train}. Lower it, or add rows.",
            )
        self.runs = study.runs(self.sizes, {name: len(rows) for name, rows in self.sources.items()})
        named = {"target.train": self.pool, "target.dev": self.dev, "target.test": self.test}
        named |= {f"sources.{name}": rows for name, rows in self.sources.items()}
        self.data_digests = {key: digest([row[:4] for row in rows]) for key, rows in named.items()}
        self.shared = {
            name: splits.shared_symbols(self.pool, rows) for name, rows in self.sources.items()
        }
        self._describe_overlaps()

    def _read(self, location: str | None, language: str, role: str) -> list[Row]:
        if location is None:
            return []
        rows = read_rows(location, Reading(self.study.encoding, self.study.columns))
        rows = splits.as_language(rows, language, location)
        log.info("%s %s: %s.", language, role, splits.describe(rows))
        return rows

    def _read_source(self, name: str) -> list[Row]:
        """Several files under one name are several languages, which help together."""
        locations, size = self.study.sources[name], self.study.source_size
        languages = (
            [name] if len(locations) == 1 else _language_names(locations, self.study.target.name)
        )
        pairs = zip(locations, languages, strict=True)
        rows = splits.interleave(
            [self._read(where, language, "source") for where, language in pairs]
        )
        if size and size > len(rows):
            problem = (
                f"{size:,} is beyond the {len(rows):,} rows of {name}. Lower it, or leave it out."
            )
            raise Invalid(("source_size",), problem)
        return sorted(rows[:size], key=lambda row: languages.index(row.language))

    def _describe_overlaps(self) -> None:
        used = self.pool if self.study.resample_target else self.pool[: max(self.sizes)]
        for name, rows, other_name, other in (
            ("dev", self.dev, "train", used),
            ("test", self.test, "train", used),
            ("test", self.test, "dev", self.dev),
        ):
            if rows and other:
                overlap = splits.describe_overlap(rows, other)
                log.info("Rows of %s that are also in %s: %s.", name, other_name, overlap)
        for name, shared in self.shared.items():
            counts = ", ".join(
                f"{some} of {every} {kind}" for kind, (some, every) in shared.items()
            )
            log.info("Of %s, also in %s: %s.", self.study.target.name, name, counts)

    def target_rows(self, size: int, seed: int) -> list[Row]:
        return splits.sample(self.pool, size, seed if self.study.resample_target else None)

    def training_rows(self, run: Run) -> TrainingRows:
        target, source = (
            self.target_rows(run.target_size, run.seed),
            self.sources.get(run.source, []),
        )
        return perturb(target, source, run.condition, run.source_size, run.seed)

    def summary(self) -> dict[str, Any]:
        baselines = []
        for size in self.sizes:
            for seed in self.study.seeds if self.study.resample_target else [0]:
                rules = RuleBaseline(self.target_rows(size, seed))
                baseline: dict[str, Any] = {"target_size": size}
                for split, rows in self.held_out.items():
                    baseline |= split_scores(
                        split, rows, [rules.inflect(*row.cell) for row in rows]
                    )
                baselines.append(baseline)
        return {"shared": self.shared, "baselines": baselines}

    @property
    def held_out(self) -> dict[str, list[Row]]:
        return {split: rows for split, rows in (("dev", self.dev), ("test", self.test)) if rows}

    @property
    def task_class(self) -> "type[InflectionTask]":
        from .recipes.best_trainer import EditTask
        from .recipes.paper_trainer import PaperTask

        return PaperTask if self.study.recipe == "paper" else EditTask

    def _rows(self, run: Run) -> int:
        return self.task_class.rows_per_run(self.study.settings(run.variant), run.source_size)

    def work(self, run: Run) -> int:
        settings = self.study.settings(run.variant)
        steps = self.task_class.steps_per_epoch(settings, run.target_size, run.source_size)
        return settings.epochs * steps * settings.batch_size * self._rows(run)

    def stack_key(self, run: Run) -> Hashable:
        settings = self.study.settings(run.variant)
        return self._rows(run), self.task_class.stack_key(
            settings, run.target_size, run.source_size
        )

    def stack_capacity(self, run: Run, device: "torch.device") -> int:
        import torch

        rows = _CPU_STACK_ROWS
        if device.type == "cuda":
            rows = torch.cuda.get_device_properties(device).total_memory // _GPU_BYTES_PER_ROW
        return max(1, rows // self._rows(run))

    def threads(self, runs: list[Run]) -> int:
        return sum(map(self._rows, runs))

    def task(self, runs: list[Run], accelerator: "Accelerator") -> "InflectionTask":
        from .recipes.stack_trainer import Job

        jobs = [
            Job(
                run.id,
                run.seed,
                self.study.settings(run.variant),
                self.training_rows(run),
                self.dev,
            )
            for run in runs
        ]
        recipe: Any = self.task_class
        task: InflectionTask = recipe(jobs, accelerator.device)
        return task

    def finish(self, task: Any, index: int, run: Run, folder: Path) -> dict[str, Any]:
        from .outputs import save_run

        return self.failure() | save_run(
            task.trained(index), task.jobs[index].training, self.held_out, folder
        )

    def failure(self) -> dict[str, Any]:
        return {"dev_accuracy": None, "test_accuracy": None}


def split_scores(split: str, rows: list[Row], forms: list[str]) -> dict[str, Any]:
    distances = edit_distances(forms, accepted_forms(rows))
    scores = {
        **inflection_scores(distances),
        "outcomes": outcome_string([d == 0 for d in distances]),
    }
    return {f"{split}_{name}": value for name, value in scores.items()}


def language_name(location: str) -> str:
    """`catalan` for `data/catalan.tsv` and for `conll2017:catalan`."""
    return (
        public_name(location).rpartition(":")[2].rpartition("/")[2].partition(".")[0] or "language"
    )


def _language_names(locations: list[str], target: str) -> list[str]:
    names = [target]
    for location in locations:
        name = language_name(location)
        names.append(f"{name}-{len(names)}" if name in names else name)
    return names[1:]
