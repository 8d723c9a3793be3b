"""What an inflection recipe is given, and what it gives back."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import JsonValue

from ..studies.recipe import Job
from ..studies.settings import Settings
from .conditions import InflectionCondition
from .training_rows import TrainingRows
from .word_lists import Row


@dataclass(frozen=True)
class InflectionJob[AnySettings: Settings](Job[AnySettings]):
    condition: InflectionCondition
    target: list[Row]
    unperturbed_source: list[Row]
    dev: list[Row]  # without the cells that `target` has
    words: Sequence[str] = ()  # plain words of the target language

    @functools.cached_property
    def training(self) -> TrainingRows:
        return self.condition.apply(self.target, self.unperturbed_source, self.run)

    @property
    def source_size(self) -> int:
        """The rows in the source's place. A user's perturbation may add or drop some."""
        return self.run.source_size if self.condition.keeps_size else len(self.training.source)


class TrainedInflector(NamedTuple):
    model: Any  # of transformers, with `generate`
    tokenizer: Any
    facts: dict[str, JsonValue]  # for the run's record
    # If `model` gives the source a fitted weight: the model that gives it all. It is not saved.
    unweighted: Any = None

    def save(self, folder: Path) -> None:
        # Each process saves its own runs, and transformers would write on the first process alone.
        self.model.should_save_on_this_rank = lambda is_main_process: is_main_process
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
