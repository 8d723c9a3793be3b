"""The keys that every study file has, and the grid of runs that they span.

Each task adds its own keys in a subclass. `docs/studies.md` explains them all.
"""

import functools
import itertools
import math
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BeforeValidator, Field, WrapValidator

from .. import limits
from ..errors import UserError, suggest
from ..io import sources
from ..io.in_memory import InMemory
from .condition import TARGET_ALONE, Condition
from .recipe import Recipe
from .registry import Registry
from .runs import NO_SOURCE, Run, named, slug
from .settings import Count, Invalid, Keys, Seed, Strict, blamed_on
from .sweep import Sweep, sweeps

if TYPE_CHECKING:
    from .experiment import Experiment


def _check_name(name: str) -> str:
    if not 0 < len(name.encode("utf-8", "replace")) <= 100 or not name.isprintable():
        raise ValueError("a name is one line of at most 100 bytes.")
    return name


def _check_distinct(values: list[Any]) -> list[Any]:
    if len(set(values)) < len(values):
        raise ValueError("a value is listed twice. Remove one.")
    return values


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple | range) else [] if value is None else [value]


def _keep_tables(value: Any, as_text: Callable[[Any], str]) -> str:
    return value if isinstance(value, InMemory) else as_text(value)


type Several[Value] = Annotated[
    list[Value], BeforeValidator(_listed), AfterValidator(_check_distinct)
]
Name = Annotated[str, AfterValidator(_check_name)]
Location = Annotated[str, WrapValidator(_keep_tables)]
Locations = Annotated[Several[Location], Field(min_length=1)]


class Target(Strict):
    """Every key but `name` says where data is."""

    name: Name | None = None  # under `targets`, the key is the name
    dev: Several[Location] = Field(default_factory=list)
    test: Several[Location] = Field(default_factory=list)


class Exclusion(Strict):
    """The runs that match all the keys that are given."""

    target: str | None = None
    recipe: str | None = None
    source: str | None = None
    source_size: Count | None = None
    target_size: Count | None = None
    condition: str | None = None


class Study[AnyTarget: Target, AnyCondition: Condition](Strict):
    known_recipes: ClassVar[Registry[Any]]
    transfer_condition: ClassVar[str]  # the source as it is

    task: str
    title: str | None = None
    target: AnyTarget | None = None
    targets: dict[Name, AnyTarget] = Field(default_factory=dict)
    sources: dict[Name, Locations] = Field(default_factory=dict)
    source_size: Several[Count] = Field(default_factory=list)
    target_sizes: Several[Count] = Field(default_factory=list)
    conditions: Several[str] = Field(default_factory=list)
    seeds: Annotated[Several[Seed], Field(min_length=1)] = Field(default_factory=lambda: [1])
    exclude: list[Exclusion] = Field(default_factory=list)
    recipe: Annotated[Several[str], Field(min_length=1)]
    training: dict[str, Any] = Field(default_factory=dict)  # checked by `sweeps`
    encoding: str = "utf-8"
    published: str | None = None  # a paper whose figures the task's report knows

    @functools.cached_property
    def places(self) -> dict[Keys, str]:
        """Where each key was written, for messages."""
        return {}

    @classmethod
    def expanded(cls, values: dict[str, Any]) -> dict[str, Any]:
        """The values of a study file, with any shorthand written out."""
        return values

    @abstractmethod
    def condition(self, name: str) -> AnyCondition:
        """The condition that `name` spells, or a `UserError`."""

    @abstractmethod
    def experiment(self) -> "Experiment[Any]":
        """Read and check the data."""

    @functools.cached_property
    def all_targets(self) -> dict[str, AnyTarget]:
        return {self.target.name or "": self.target} if self.target else self.targets

    @functools.cached_property
    def all_conditions(self) -> dict[str, AnyCondition]:
        """By name. Two spellings of one condition are one entry."""
        default = [TARGET_ALONE, *([self.transfer_condition] if self.sources else [])]
        conditions = {}
        for index, name in enumerate(self.conditions or default):
            with blamed_on("conditions", index):
                condition = self.condition(name)
                if condition.name != TARGET_ALONE and not self.sources:
                    raise UserError(f"'{name}' needs a source language. Add one, or use 'none'.")
            conditions[condition.name] = condition
        return conditions

    def find_recipe(self, name: str) -> Recipe[Any]:
        family, _, argument = name.partition(":")
        if "/" in family:
            raise UserError(f"'{name}' is not a recipe. To fine-tune that model, write hf:{name}.")
        recipe: Recipe[Any] = self.known_recipes[family].with_argument(argument)
        return recipe

    @functools.cached_property
    def recipes(self) -> dict[str, Recipe[Any]]:
        with blamed_on("recipe"):
            recipes = {recipe.name: recipe for recipe in map(self.find_recipe, self.recipe)}
            if len(recipes) < len(self.recipe):
                raise UserError("two of these have one name. Rename a folder, or remove one.")
        return recipes

    @functools.cached_property
    def sweeps(self) -> dict[str, Sweep]:
        """Each recipe's settings."""
        return sweeps(self.training, self.recipes)

    @property
    def is_sweep(self) -> bool:
        return any(sweep.axes for sweep in self.sweeps.values())

    def source_groups(self, target: str) -> dict[str, list[str]]:
        """Each `source` that a run of `target` can have, and the keys of `sources` behind it."""
        own = {
            sources.language_of(location)
            for keys, location in self.locations()
            if keys[:2] == ("targets", target)
        }
        # A file that serves several targets, or several sources, has a column of languages.
        files = {
            (keys[:2], place) for keys, place in self.locations() if not sources.is_named(place)
        }
        uses = Counter((role, sources.language_of(place)) for (role, *_), place in files)
        own -= {file for (_, file), count in uses.items() if count > 1}
        # In a matrix, a language is often both a target and a source. It never helps itself.
        return {
            name: [name]
            for name, locations in self.sources.items()
            if name.casefold() != target.casefold()
            and own.isdisjoint(map(sources.language_of, locations))
        }

    @functools.cached_property
    def _groups(self) -> dict[str, dict[str, list[str]]]:
        return {target: self.source_groups(target) for target in self.all_targets}

    def sources_of(self, run: Run) -> list[str]:
        return self._groups[run.target].get(run.source, [])

    def keys_of(self, target: str) -> Keys:
        return ("target",) if self.target else ("targets", target)

    def locations(self) -> Iterator[tuple[Keys, str]]:
        """Every file or data set that the study names, with the keys that lead to it."""
        for name, target in self.all_targets.items():
            given = {key: value for key, value in target if key != "name"}
            yield from walk(given, self.keys_of(name))
        yield from walk(self.sources, ("sources",))

    def origins(self, run: Run | None = None) -> list[str]:
        """The public names of the data that `run`, or any run, reads."""
        unread: set[Keys] = set()
        if run:
            unread = {("targets", name) for name in self.targets.keys() - {run.target}}
            unread |= {("sources", name) for name in self.sources.keys() - self.sources_of(run)}
        read = (location for keys, location in self.locations() if keys[:2] not in unread)
        return list(dict.fromkeys(map(sources.public_name, read)))

    def runs(self, available: Callable[[Literal["target", "source"], str], int]) -> list[Run]:
        """The grid. `available` gives a language's rows or tokens, for sizes that are left out.

        Runs that would be the same, such as `none` beside each source, are there once.
        """
        runs = {}
        for target in self.all_targets:
            helpers = [
                (source, size)
                for source, names in self.source_groups(target).items()
                for size in self.source_size or [max(available("source", n) for n in names)]
            ]
            for size, (source, source_size), (
                recipe,
                variant,
            ), seed, condition in itertools.product(
                self.target_sizes or [available("target", target)],
                helpers or [(NO_SOURCE, 0)],
                [(name, each) for name, sweep in self.sweeps.items() for each in sweep.variants()],
                self.seeds,
                self.all_conditions.values(),
            ):
                run = Run(
                    target=target,
                    recipe=recipe,
                    source=source if condition.reads_source else NO_SOURCE,
                    source_size=0 if condition.name == TARGET_ALONE else source_size,
                    target_size=size,
                    condition=condition.name,
                    seed=seed,
                    variant=variant,
                )
                if (helpers or condition.name == TARGET_ALONE) and not self._is_excluded(run):
                    runs[run.place] = run
        if not runs:
            raise Invalid(("exclude",), "this leaves no run. Exclude less.")
        return named(list(runs.values()))

    def _is_excluded(self, run: Run) -> bool:
        return any(
            all(getattr(run, key) == value for key, value in pattern.items())
            for pattern in self._exclusions
        )

    @functools.cached_property
    def _exclusions(self) -> list[dict[str, str | int]]:
        """`exclude` in the words of a run. A misspelt name would silently exclude nothing."""
        groups = (source for target in self.all_targets for source in self.source_groups(target))
        languages = {"target": [*self.all_targets], "source": [NO_SOURCE, *dict.fromkeys(groups)]}
        patterns = [exclusion.model_dump(exclude_none=True) for exclusion in self.exclude]
        for index, pattern in enumerate(patterns):
            with blamed_on("exclude", index):
                if "condition" in pattern:
                    pattern["condition"] = self.condition(pattern["condition"]).name
                if "recipe" in pattern:
                    pattern["recipe"] = self.find_recipe(pattern["recipe"]).name
                for key, names in languages.items():
                    if key in pattern and (name := pattern[key]) not in names:
                        raise UserError(f"there is no {key} '{name}'. {suggest(name, names)}")
                for key, sizes in (
                    ("target_size", self.target_sizes),
                    ("source_size", self.source_size),
                ):
                    if sizes and pattern.get(key, sizes[0]) not in sizes:
                        raise UserError(f"there is no {key} {pattern[key]}. Give one of {sizes}.")
        return patterns

    def check(self) -> None:
        """Everything that can be checked without reading data, beyond the types."""
        if bool(self.target) == bool(self.targets):
            raise Invalid(("targets",) if self.targets else (), "give `target` or `targets`.")
        if self.target and not self.target.name:
            raise Invalid(("target", "name"), "this key is missing. Add it.")
        for name, target in self.targets.items():
            if target.name not in {None, name}:
                raise Invalid(("targets", name, "name"), "the key is the name. Remove this.")
        names = [slug(name).casefold() for name in (NO_SOURCE, *self.sources)]
        if len(set(names)) < len(names) or (self.target and self.target.name in self.sources):
            problem = "each needs a name of its own, not the target's and not 'none'."
            raise Invalid(("sources",), problem)
        if self.source_size and not self.sources:
            raise Invalid(("source_size",), "there is no source. Add one, or remove this key.")
        axes = [self.targets, self.target_sizes, self.sources, self.source_size, self.seeds]
        count = math.prod(max(1, len(axis)) for axis in [*axes, self.all_conditions])
        count *= sum(sweep.size for sweep in self.sweeps.values())
        if count > limits.STUDY_RUNS:
            raise Invalid(
                (), f"{count:,} runs are more than {limits.STUDY_RUNS:,}. Split the study."
            )
        self.runs(lambda role, name: 1)  # finds wrong settings and exclusions

    def is_overridden(self, key: str) -> bool:
        """Whether `--set` replaced this key, which may well leave other keys with nothing to do."""
        return self.places.get((key,), "").startswith("--set")

    def check_all_is_used(self) -> None:
        """Refuse what would have no effect. It needs `places`, so it follows `check`."""
        lists: dict[str, tuple[str, Container[str]]] = {
            "condition": ("conditions", self.all_conditions),
            "recipe": ("recipe", self.recipes),
        }
        for index, pattern in enumerate(self._exclusions):
            for field, (key, names) in lists.items():
                if field in pattern and pattern[field] not in names and not self.is_overridden(key):
                    problem = f"'{pattern[field]}' is not under `{key}`. Add it, or remove this."
                    raise Invalid(("exclude", index), problem)


def walk(value: Any, keys: Keys) -> Iterator[tuple[Keys, str]]:
    """Each text within nested lists and mappings, with the keys that lead to it."""
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from walk(inner, (*keys, key))
    elif isinstance(value, list):
        yield from ((keys, each) for each in value)
    else:
        yield keys, value
