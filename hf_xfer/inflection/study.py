"""The keys of an inflection study's file."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, field_validator

from ..errors import suggest
from ..io import sources
from ..studies.definition import Location, Locations, Name, Several, Study, Target
from ..studies.registry import check_own_name
from ..studies.settings import Count, Invalid, blamed_on
from .conditions import ORIGINAL, SHORTHANDS, InflectionCondition, parse_condition
from .perturbations import PERTURBATIONS
from .perturbations.base import Perturbation
from .perturbations.users_function import UsersFunction
from .recipes import RECIPES

if TYPE_CHECKING:
    from .experiment import InflectionExperiment


class InflectionTarget(Target):
    train: Locations
    words: Several[Location] = Field(default_factory=list)


class InflectionStudy(Study[InflectionTarget, InflectionCondition]):
    known_recipes = RECIPES
    transfer_condition = ORIGINAL

    task: Literal["inflection"]
    recipe: Several[str] = Field(default_factory=lambda: ["paper"], min_length=1)
    published: Literal["jin-kann-2017"] | None = None
    perturbations: dict[Name, str | Callable[..., Any]] = Field(default_factory=dict)
    columns: str | None = None
    lemma_disjoint: bool = False
    resample_target: bool = False
    single_words: bool = False
    dev_size: Count | None = None

    @classmethod
    def expanded(cls, values: dict[str, Any]) -> dict[str, Any]:
        """`pair: spanish--friulian` stands for that pair's files of SIGMORPHON 2019."""
        if "pair" not in values:
            return values
        values = dict(values)
        pair, pairs = str(values.pop("pair")), sources.sigmorphon_2019_pairs()
        if pair not in pairs:
            problem = f"'{pair}' is not a pair of SIGMORPHON 2019. {suggest(pair, pairs)}"
            raise Invalid(("pair",), problem)
        source, target = pair.split("--")
        files = _splits(f"sigmorphon2019:{pair}/{target}", "low")
        own = values.pop("target", {})
        return {
            "target": {"name": target, **files, **own} if isinstance(own, dict) else own,
            "sources": {source: f"sigmorphon2019:{pair}/{source}-train-high"},
            **values,
        }

    @field_validator("targets", mode="before")
    @classmethod
    def _expand_languages(cls, targets: Any) -> Any:
        """`conll2017:slovak` stands for that task's own train-medium, dev and test."""
        if not isinstance(targets, dict):
            return targets
        return {
            name: _splits(given, "medium") if str(given).startswith("conll2017:") else given
            for name, given in targets.items()
        }

    @functools.cached_property
    def own_perturbations(self) -> dict[str, Perturbation]:
        own: dict[str, Perturbation] = {}
        for name, given in self.perturbations.items():
            with blamed_on("perturbations", name):
                check_own_name(name, PERTURBATIONS.built_in.union(SHORTHANDS))
                own[name] = UsersFunction(name, given)
        return own

    def condition(self, name: str) -> InflectionCondition:
        return parse_condition(name, self.own_perturbations)

    def check(self) -> None:
        super().check()
        if self.dev_size and not any(target.dev for target in self.all_targets.values()):
            raise Invalid(("dev_size",), "there is no `dev` to cut. Give one, or remove this key.")
        for name, target in self.all_targets.items():
            if target.words and not any(each.reads_plain_words for each in self.recipes.values()):
                problem = "only the recipe best learns from them. Use that, or remove this."
                raise Invalid((*self.keys_of(name), "words"), problem)

    def check_all_is_used(self) -> None:
        super().check_all_is_used()
        used = {part.name for each in self.all_conditions.values() for part in each.parts}
        for name in self.perturbations:
            if name not in used and not self.is_overridden("conditions"):
                problem = "no run uses it. List it under `conditions`, or remove it."
                raise Invalid(("perturbations", name), problem)

    def experiment(self) -> "InflectionExperiment":
        from .experiment import InflectionExperiment  # a wrong study fails before this is loaded

        return InflectionExperiment(self)


def _splits(language: str, size: str) -> dict[str, str]:
    return {
        "train": f"{language}-train-{size}",
        "dev": f"{language}-dev",
        "test": f"{language}-test",
    }
