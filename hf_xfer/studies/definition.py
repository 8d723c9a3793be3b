"""What a study file may say. `docs/studies.md` explains each key."""

import itertools
import math
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, PrivateAttr

from .. import limits
from ..errors import UserError, suggest
from ..inflection import conditions
from .settings import (
    NO_SOURCE,
    RECIPES,
    Count,
    Invalid,
    Run,
    Seed,
    Settings,
    Strict,
    slug,
    validate,
)


def _check_name(name: str) -> str:
    if not 0 < len(name.encode("utf-8", "replace")) <= 100 or not name.isprintable():
        raise ValueError("a name is one line of at most 100 bytes.")
    return name


def _check_distinct(values: list[Any]) -> list[Any]:
    if len(set(values)) < len(values):
        raise ValueError("a value is listed twice. Remove one.")
    return values


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple | range) else [value]


Name = Annotated[str, AfterValidator(_check_name)]
OneOrMore = BeforeValidator(_listed)
Distinct = AfterValidator(_check_distinct)
Locations = Annotated[list[str], OneOrMore, Distinct, Field(min_length=1)]


class Target(Strict):
    name: Name
    train: str | None = None
    dev: str | None = None
    test: str | None = None
    text: Locations | None = None


class Study(Strict):
    task: Literal["inflection", "lm"]
    title: str | None = None
    target: Target
    sources: dict[Name, Locations] = Field(default_factory=dict)
    source_size: Count | None = None
    target_sizes: Annotated[list[Count], OneOrMore, Distinct] = Field(default_factory=list)
    conditions: Annotated[list[str], OneOrMore, Distinct] = Field(default_factory=list)
    seeds: Annotated[list[Seed], OneOrMore, Distinct, Field(min_length=1)] = [1]
    exclude: list[dict[Literal["source", "target_size", "condition"], str | int]] = []
    recipe: Literal["paper", "best"] = "paper"
    training: dict[str, Any] = Field(default_factory=dict)  # a list of values is an axis
    encoding: str = "utf-8"
    published: Literal["jin-kann-2017", "dhar-bisazza-2018"] | None = None
    # Inflection only.
    columns: str | None = None
    lemma_disjoint: bool = False
    resample_target: bool = False
    dev_size: Count | None = None
    # Language models only.
    benchmarks: dict[Name, str] = Field(default_factory=dict)
    treebanks: dict[Name, str] = Field(default_factory=dict)
    held_out_size: Count = 100_000
    together: bool = False  # all sources in one model

    _places: dict[tuple[int | str, ...], str] = PrivateAttr(default_factory=dict)

    @property
    def places(self) -> dict[tuple[int | str, ...], str]:
        """Where each key was written, for messages."""
        return self._places

    @property
    def recipe_name(self) -> str:
        return "lm" if self.task == "lm" else self.recipe

    @property
    def axes(self) -> dict[str, list[Any]]:
        return {key: value for key, value in self.training.items() if isinstance(value, list)}

    @property
    def all_conditions(self) -> list[str]:
        transfer = "joint" if self.task == "lm" else "original"
        return self.conditions or ["none", *([transfer] if self.sources else [])]

    @property
    def source_groups(self) -> dict[str, list[str]]:
        """Each `source` that a run can have, and the keys of `sources` that it stands for."""
        if self.together and self.sources:
            return {"+".join(self.sources): list(self.sources)}
        return {name: [name] for name in self.sources}

    def sources_of(self, run: Run) -> list[str]:
        return self.source_groups.get(run.source, [])

    def settings(self, variant: dict[str, Any]) -> Settings:
        return validate(RECIPES[self.recipe_name], self.training | variant, ("training",))

    def variants(self) -> list[dict[str, Any]]:
        """Each combination of the axes' values."""
        typed = (
            dict(zip(self.axes, v, strict=True)) for v in itertools.product(*self.axes.values())
        )
        return [self.settings(variant).model_dump(include=set(variant)) for variant in typed]

    def runs(self, target_sizes: list[int], source_sizes: dict[str, int]) -> list[Run]:
        """Runs that would be the same, such as `none` beside each source, are there once."""
        runs = {}
        for size, source, variant, seed, condition in itertools.product(
            target_sizes,
            source_sizes or [NO_SOURCE],
            self.variants(),
            self.seeds,
            self.all_conditions,
        ):
            run = Run(
                source=source if conditions.reads_source(condition) else NO_SOURCE,
                source_size=0 if condition == "none" else source_sizes[source],
                target_size=size,
                condition=condition,
                seed=seed,
                variant=variant,
            )
            if not any(_matches(run, pattern) for pattern in self.exclude):
                runs[run.id] = run
        if not runs:
            raise Invalid(("exclude",), "this leaves no run. Exclude less.")
        return list(runs.values())


def _matches(run: Run, pattern: dict[Any, str | int]) -> bool:
    return all(
        str(getattr(run, key)).replace("_", "") == str(value).replace("_", "")
        for key, value in pattern.items()
    )


_ONLY_FOR = {
    "inflection": ("recipe", "columns", "lemma_disjoint", "resample_target", "dev_size"),
    "lm": ("benchmarks", "treebanks", "held_out_size", "together"),
}


def check(values: Any) -> Study:
    """Everything that can be checked without reading data."""
    study = validate(Study, values)
    for task, keys in _ONLY_FOR.items():
        for key in study.model_fields_set.intersection(keys) if task != study.task else ():
            raise Invalid((key,), f"this key is for `task: {task}`. Remove it.")
    needed, foreign = ("text", "train") if study.task == "lm" else ("train", "text")
    if not getattr(study.target, needed) or getattr(study.target, foreign):
        raise Invalid(("target",), f"`task: {study.task}` needs `{needed}` here, not `{foreign}`.")
    names = [slug(name).casefold() for name in (NO_SOURCE, *study.sources)]
    if len(set(names)) < len(names) or study.target.name in study.sources:
        raise Invalid(
            ("sources",), "each needs a name of its own, not the target's and not 'none'."
        )
    for index, condition in enumerate(study.all_conditions):
        try:
            _check_condition(study, condition)
        except UserError as error:
            raise Invalid(("conditions", index), str(error)) from None
    axes = [
        study.target_sizes,
        study.sources,
        study.all_conditions,
        study.seeds,
        *study.axes.values(),
    ]
    if (count := math.prod(max(1, len(axis)) for axis in axes)) > limits.STUDY_RUNS:
        raise Invalid((), f"{count:,} runs are more than {limits.STUDY_RUNS:,}. Split the study.")
    if not study.variants():
        raise Invalid(("training",), "an empty list leaves no run. Give a value.")
    return study


def _check_condition(study: Study, condition: str) -> None:
    if study.task == "inflection":
        conditions.switches(condition)
    elif condition not in conditions.LANGUAGE_MODEL:
        hint = suggest(condition, conditions.LANGUAGE_MODEL)
        raise UserError(f"'{condition}' is not a condition of language models. {hint}")
    if condition != "none" and not study.sources:
        raise UserError(f"'{condition}' needs a source language. Add one, or use 'none'.")
