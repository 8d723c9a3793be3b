"""What carrying out a study needs to know of its task."""

import functools
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import JsonValue

from .definition import Study
from .identity import Identity, RecipeIdentity
from .recipe import Job, Recipe, Workload
from .records import Saved
from .runs import Names, Run
from .settings import Settings


class DataConfig(NamedTuple):
    """One config of an exported data set."""

    names: list[str]  # any of these loads it; the last is its folder's
    splits: dict[str, Iterable[dict[str, Any]]]
    cipher: dict[str, dict[str, str]] | None = None


def config_names(
    runs: Sequence[Run], is_seeded: Callable[[Run], bool], settings: Container[str] = ()
) -> Iterator[tuple[Run, list[str]]]:
    """One run for each distinct set of training data, with the names of its config.

    `is_seeded` tells whether a run's data depend on its seed, and `settings` are those that change
    the data. The first of a cell's configs also goes by the cell's plain name.
    """
    names, has_seeds = Names(runs), len({run.seed for run in runs}) > 1
    cells: dict[str, dict[str, Run]] = defaultdict(dict)
    for run in runs:
        suffix = "".join(f"-{k}_{v}" for k, v in sorted(run.variant.items()) if k in settings)
        suffix += f"-seed{run.seed}" if has_seeds and is_seeded(run) else ""
        cells[names.cell(run)].setdefault(suffix, run)
    for cell, by_suffix in cells.items():
        for rank, (suffix, run) in enumerate(by_suffix.items()):
            yield run, [cell, cell + suffix] if suffix and not rank else [cell + suffix]


class Experiment[AnyJob: Job[Any]](ABC):
    """A study with its data read and checked. Making one trains nothing and needs no torch."""

    unit: str  # of work, such as "examples"
    # Raise this when the same files would give other training data or be scored otherwise.
    revision: int
    study: Study[Any, Any]
    runs: list[Run]
    # The parts of the identity that come from the task.
    options: dict[str, JsonValue]
    target_digests: dict[str, dict[str, str]]
    source_digests: dict[str, str]

    def perturbation_digests(self) -> dict[str, str]:
        return {}

    @functools.cached_property
    def identity(self) -> Identity:
        recipes = {
            name: RecipeIdentity(
                revision=recipe.revision,
                fingerprint=recipe.fingerprint(),
                settings=self.study.sweeps[name].fixed(),
            )
            for name, recipe in self.study.recipes.items()
        }
        return Identity(
            task=self.study.task,
            revision=self.revision,
            options=self.options,
            targets=self.target_digests,
            sources=self.source_digests,
            recipes=recipes,
            perturbations=self.perturbation_digests(),
        )

    def signature(self, run: Run) -> str:
        return self.identity.signature(run, self.study.sources_of(run))

    def recipe(self, run: Run) -> Recipe[AnyJob]:
        return self.study.recipes[run.recipe]

    def settings(self, run: Run) -> Settings:
        return self.study.sweeps[run.recipe].settings(run.variant)

    def workload(self, run: Run) -> Workload:
        return self.recipe(run).workload(self.job(run))

    def updates(self, model: Path) -> bool:
        """Whether the target's data is a later state of what the model in that folder learnt."""
        return False

    def check_scorable(self) -> None:  # noqa: B027 (not every task needs it)
        """Refuse a study whose runs would get no score. One model from `train` needs none."""

    @abstractmethod
    def job(self, run: Run) -> AnyJob:
        """Quick, because a job builds its data only when asked for it."""

    @abstractmethod
    def summary(self, target: str, runs: Sequence[Run]) -> Saved:
        """Facts about one target's data, and baselines for the sizes of `runs`, for the report."""

    @abstractmethod
    def score(self, job: AnyJob, trained: Any, folder: Path) -> Saved:
        """Score what the job's trainer made, and write any per-item results into `folder`.

        Returns the task's fields of the run's record.
        """

    @abstractmethod
    def failure(self) -> Saved:
        """The task's fields of the record of a run that diverged."""

    @abstractmethod
    def data_configs(self) -> Iterator[DataConfig]:
        """What the runs train on, for `hf-xfer dataset`."""
