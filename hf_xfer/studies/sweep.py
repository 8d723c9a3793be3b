"""The `training` key of a study: each recipe's settings, of which a list of values is an axis."""

import itertools
import math
from collections.abc import Mapping
from typing import Any

from ..errors import suggest
from .recipe import Recipe
from .runs import Variant
from .settings import Invalid, Keys, Settings, validate

SWEPT, FROM_DATA = "swept", "from the data"


class Sweep:
    """The settings of one recipe."""

    def __init__(self, kind: type[Settings], values: dict[str, Any], within: dict[str, Keys]):
        """`within` says where each value was written, for messages."""
        self.kind, self.values, self.within = kind, values, within
        self.axes = {key: value for key, value in values.items() if isinstance(value, list)}
        for key, listed in self.axes.items():
            if len(set(map(str, listed))) < len(listed):
                raise Invalid(("training", key), "a value is listed twice. Remove one.")
        self.size = math.prod(map(len, self.axes.values()))
        if not self.size:
            raise Invalid(("training",), "an empty list leaves no run. Give a value.")

    def settings(self, variant: Variant) -> Settings:
        try:
            return validate(self.kind, self.values | variant)
        except Invalid as error:
            within = self.within.get(str(error.keys[0])) if error.keys else None
            raise Invalid((*(within or ("training",)), *error.keys), error.problem) from None

    def variants(self) -> list[Variant]:
        """Each combination of the axes' values."""
        combinations = itertools.product(*self.axes.values())
        typed = (dict(zip(self.axes, values, strict=True)) for values in combinations)
        return [self.settings(variant).model_dump(include=set(variant)) for variant in typed]

    def fixed(self) -> Variant:
        """All settings, with a word in place of those that vary."""
        varying = dict.fromkeys(self.kind.follow_data - self.values.keys(), FROM_DATA)
        varying |= dict.fromkeys(self.axes, SWEPT)
        return self.settings(self.variants()[0]).model_dump() | varying


def sweeps(training: Mapping[str, Any], recipes: Mapping[str, Recipe[Any]]) -> dict[str, Sweep]:
    """A key goes to every recipe that has it. Under a recipe's name, it goes to that one alone."""
    found, known = {}, []
    for name, recipe in recipes.items():
        own = recipe.settings.model_fields
        values = {key: value for key, value in training.items() if key in own}
        within: dict[str, Keys] = {}
        sections = [name.partition(":")[0], name]  # `hf` stands for every `hf:MODEL`
        for section in filter(training.__contains__, sections):
            if not isinstance(training[section], Mapping):
                raise Invalid(("training", section), "give settings here, such as {epochs: 10}.")
            values |= training[section]
            within |= dict.fromkeys(training[section], ("training", section))
        found[name] = Sweep(recipe.settings, values, within)
        known += [*own, *sections]
    for key in training:
        if key not in known:
            hint = suggest(key, dict.fromkeys(known))
            if isinstance(training[key], Mapping):
                hint = f"Only a listed recipe has a section here: {', '.join(recipes)}."
            raise Invalid(("training", key), f"unknown key. {hint}")
    return found
