"""All that decides the results of a study's runs. One folder has one identity."""

from collections.abc import Iterator, Mapping
from typing import Any, Self

from pydantic import Field, JsonValue

from ..io.files import digest
from .runs import Run, Variant
from .settings import Strict


class RecipeIdentity(Strict):
    revision: int
    fingerprint: str = ""  # of pretrained weights
    settings: Variant


class Identity(Strict):
    task: str
    # Of the task's code that turns files into training data and scores.
    revision: int
    options: dict[str, JsonValue]  # study keys that hold for every run
    targets: dict[str, dict[str, str]]  # digests, by language and by key such as `train`
    sources: dict[str, str]  # digests
    recipes: dict[str, RecipeIdentity]
    perturbations: dict[str, str] = Field(default_factory=dict)  # digests of users' code

    def changes(self, new: Self) -> Iterator[str]:
        """Each change of data or settings that must not join this identity's runs, in words."""
        yield from _other_values("", {"task": self.task}, {"task": new.task})
        yield from _other_values("", self.options, new.options)
        # A study grows by adding to a list. One with nothing in common is another study.
        for key, old_names, new_names in (
            ("the target", self.targets, new.targets),
            ("the recipe", self.recipes, new.recipes),
        ):
            if old_names.keys().isdisjoint(new_names):
                yield f"{key} was {', '.join(old_names)} and is now {', '.join(new_names)}"
        yield from _other_contents("sources.", self.sources, new.sources)
        yield from _other_contents("perturbations.", self.perturbations, new.perturbations)
        for name in self.recipes.keys() & new.recipes:
            old_recipe, new_recipe = self.recipes[name], new.recipes[name]
            yield from _other_values("training.", old_recipe.settings, new_recipe.settings)
            if old_recipe.fingerprint != new_recipe.fingerprint:
                yield f"{name} has other contents"
        # These come last, because `train` accepts a longer word list if nothing else has changed.
        for name in self.targets.keys() & new.targets:
            within = f"targets.{name}." if len(new.targets) > 1 else "target."
            yield from _other_contents(within, self.targets[name], new.targets[name])

    def revisions(self, new: Self) -> Iterator[str]:
        """Each part of hf-xfer, or of a user's recipe, that would give other results by now."""
        for name in self.recipes.keys() & new.recipes:
            if (old := self.recipes[name].revision) != (current := new.recipes[name].revision):
                yield f"revision {old} of the recipe {name}, which is now at revision {current}"
        if self.revision != new.revision:
            yield f"revision {self.revision} of reading data, which is now at {new.revision}"

    def extended(self, new: Self) -> Self:
        """`new`, with what only this identity has."""
        parts = ("targets", "sources", "recipes", "perturbations")
        return new.model_copy(update={p: getattr(self, p) | getattr(new, p) for p in parts})

    def signature(self, run: Run, sources: list[str]) -> str:
        """A digest of all that decides one run's result, however its study grows."""
        parts = run.condition.split("+")
        return digest(
            [
                self.model_dump(include={"task", "revision", "options"}),
                run.model_dump(exclude={"id"}),
                self.targets[run.target],
                [self.sources[name] for name in sources],
                self.recipes[run.recipe].model_dump(),
                [self.perturbations.get(part.partition(":")[0]) for part in parts],
            ]
        )


def _other_values(within: str, old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[str]:
    for key in old:
        if key in new and old[key] != new[key]:
            yield f"{within}{key} was {old[key]} and is now {new[key]}"


def _other_contents(within: str, old: Mapping[str, str], new: Mapping[str, str]) -> Iterator[str]:
    for key in old:
        if key in new and old[key] != new[key]:
            yield f"{within}{key} has other contents"
