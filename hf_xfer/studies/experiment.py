"""What carrying out a study needs to know of its task."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..io.sources import public_name
from .definition import Study
from .settings import Run
from .study_file import all_locations

if TYPE_CHECKING:
    import torch
    from accelerate import Accelerator

    from ..training.loop import Task


class Experiment(ABC):
    """A study with its data read and checked. Making one trains nothing and needs no torch."""

    runs: list[Run]
    data_digests: dict[str, str]  # by study key, such as "sources.catalan"
    unit: str  # of work
    is_data_parallel: bool  # all processes train each run together, rather than some runs each

    def __init__(self, study: Study) -> None:
        self.study = study

    def identity(self) -> dict[str, Any]:
        """All that decides a run's result, besides its id. One folder has one identity."""
        study = self.study
        settings = study.settings(study.variants()[0]).model_dump() | dict.fromkeys(
            study.axes, "swept"
        )
        return {
            "task": study.task,
            "recipe": study.recipe_name,
            "target.name": study.target.name,
            **study.model_dump(include={"lemma_disjoint", "resample_target"}),
            **{f"training.{key}": value for key, value in settings.items()},
            **self.data_digests,
        }

    def origins(self, run: Run | None = None) -> list[str]:
        """The names of the data that `run`, or any run, reads."""
        study = self.study
        if run:
            used = {name: study.sources[name] for name in study.sources_of(run)}
            study = study.model_copy(update={"sources": used})
        return list(dict.fromkeys(map(public_name, all_locations(study))))

    @abstractmethod
    def summary(self) -> dict[str, Any]:
        """Facts about the data, and baselines, for the report."""

    @abstractmethod
    def work(self, run: Run) -> int:
        """How many units `run` trains on."""

    @abstractmethod
    def stack_key(self, run: Run) -> Hashable: ...

    @abstractmethod
    def stack_capacity(self, run: Run, device: "torch.device") -> int:
        """How many runs like this one a stack may hold."""

    @abstractmethod
    def threads(self, runs: list[Run]) -> int:
        """The most threads that a stack of `runs` can use well."""

    @abstractmethod
    def task(self, runs: list[Run], accelerator: "Accelerator") -> "Task": ...

    @abstractmethod
    def finish(self, task: Any, index: int, run: Run, folder: Path) -> dict[str, Any]:
        """Score and save the run at `index` of a trained task. Returns fields for its record."""

    @abstractmethod
    def failure(self) -> dict[str, Any]:
        """The fields that every record has, for a run that diverged."""
