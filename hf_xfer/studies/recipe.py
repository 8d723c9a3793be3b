"""What a study needs to know of a way to train a model."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from ..errors import UserError
from .runs import Run
from .settings import Settings

if TYPE_CHECKING:
    from accelerate import Accelerator

    from ..training.loop import Trainer


@dataclass(frozen=True)
class Job[AnySettings: Settings]:
    """A run with its settings. Each task's subclass adds the data."""

    run: Run
    settings: AnySettings

    @property
    def id(self) -> str:
        return self.run.id

    @property
    def seed(self) -> int:
        return self.run.seed


class Workload(NamedTuple):
    """What training one job takes, as far as planning needs to know."""

    work: int  # examples or tokens, over all epochs
    threads: int  # the most that it can use well
    memory: int = 10**9  # roughly, in bytes, for a stack of such jobs
    stack_key: Hashable = None  # jobs with equal keys can share a stack; None trains alone
    networks: int = 1  # the places that it takes in a stack


class Recipe[AnyJob: Job[Any]](ABC):
    """A model and the way to train it. See `docs/architecture.md` for a worked example.

    Importing a recipe must be quick, because checking a study does so. Import torch in `trainer`.
    """

    name: str
    # Raise this when the same data, settings and seed would give another model, beyond rounding.
    # A folder never mixes the runs of two revisions.
    revision: int = 1
    description: str  # one or two sentences, for cards and reports
    settings: type[Settings]
    # Under `accelerate launch`: all processes train each run together, rather than some runs each.
    is_data_parallel: bool = False
    # It takes any mixed precision, and gradient accumulation, from the accelerator.
    follows_launcher: bool = False
    reads_plain_words: bool = False  # an inflection job's `words`
    advice_when_slow: str = ""  # said before training that would take more than a day

    def with_argument(self, argument: str) -> Self:
        """The recipe that `NAME:ARGUMENT` stands for, such as `hf:google/byt5-small`."""
        if argument:
            raise UserError(f"the recipe '{self.name}' takes nothing after a colon.")
        return self

    def fingerprint(self) -> str:
        """A digest of anything else that decides the result, such as pretrained weights."""
        return ""

    def fitted_to_data(self, job: AnyJob) -> AnyJob:
        """`job`, with values for those settings that follow the data and were not given."""
        return job

    def check(self, job: AnyJob) -> None:  # noqa: B027 (most recipes can train any job)
        """Raise a `UserError` if this recipe cannot train `job`. Called before any training."""

    @abstractmethod
    def workload(self, job: AnyJob) -> Workload: ...

    @abstractmethod
    def trainer(self, jobs: list[AnyJob], accelerator: "Accelerator") -> "Trainer[Any]":
        """A trainer for one stack: a single job, unless `workload` gives stack keys."""
