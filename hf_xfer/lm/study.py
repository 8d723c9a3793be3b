"""The keys of a language-model study's file."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, field_validator

from ..studies.definition import Location, Locations, Name, Several, Study, Target, walk
from ..studies.settings import Count, Invalid, Keys
from .conditions import CONDITIONS, JOINT, LanguageModelCondition
from .recipes import RECIPES

if TYPE_CHECKING:
    from .experiment import LanguageModelExperiment


class LanguageModelTarget(Target):
    text: Locations
    benchmarks: dict[Name, Location] = Field(default_factory=dict)


class LanguageModelStudy(Study[LanguageModelTarget, LanguageModelCondition]):
    known_recipes = RECIPES
    transfer_condition = JOINT

    task: Literal["lm"]
    published: Literal["dhar-bisazza-2018"] | None = None
    recipe: Several[str] = Field(default_factory=lambda: ["lstm"], min_length=1)
    benchmarks: dict[Name, Location] = Field(default_factory=dict)  # of the only target
    treebanks: dict[Name, Location] = Field(default_factory=dict)  # by language
    held_out_size: Count = 100_000
    together: bool = False  # all sources in one model

    @field_validator("targets", mode="before")
    @classmethod
    def _expand_texts(cls, targets: Any) -> Any:
        """`it: it.txt` is short for `it: {text: it.txt}`."""
        if not isinstance(targets, dict):
            return targets
        return {
            n: each if isinstance(each, dict) else {"text": each} for n, each in targets.items()
        }

    def condition(self, name: str) -> LanguageModelCondition:
        return CONDITIONS[name]

    def benchmarks_of(self, target: str) -> dict[str, str]:
        return self.benchmarks | self.all_targets[target].benchmarks

    def source_groups(self, target: str) -> dict[str, list[str]]:
        groups = super().source_groups(target)
        return {"+".join(groups): list(groups)} if self.together and groups else groups

    def locations(self) -> Iterator[tuple[Keys, str]]:
        yield from super().locations()
        yield from walk({"benchmarks": self.benchmarks, "treebanks": self.treebanks}, ())

    def check(self) -> None:
        super().check()
        if self.benchmarks and len(self.all_targets) > 1:
            problem = "a benchmark is in one language. Give `benchmarks` under that target."
            raise Invalid(("benchmarks",), problem)
        languages = {*self.all_targets, *self.sources}
        if self.treebanks and not self.all_targets.keys() <= self.treebanks.keys() <= languages:
            problem = "name each after its language, and give one for the target."
            raise Invalid(("treebanks",), problem)
        if self.treebanks and self.treebanks.keys().isdisjoint(self.sources):
            raise Invalid(("treebanks",), "the probe is fitted on a source's treebank. Give one.")

    def experiment(self) -> "LanguageModelExperiment":
        from .experiment import LanguageModelExperiment  # a wrong study fails before this is loaded

        return LanguageModelExperiment(self)
