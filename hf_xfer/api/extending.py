"""Adding recipes and perturbations of one's own."""

from typing import Any

from ..errors import UserError, suggest
from ..inflection.conditions import SHORTHANDS
from ..inflection.perturbations import PERTURBATIONS
from ..inflection.perturbations.base import Perturbation
from ..inflection.recipes.stock import InflectionRecipe
from ..lm.recipes.stock import LanguageModelRecipe
from ..studies.recipe import Recipe
from ..studies.registry import check_own_name
from ..tasks import STUDIES


def register_recipe(task: str, recipe: Recipe[Any]) -> None:
    """Make a recipe available to `study` and `train` in this process, under `recipe.name`.

    Args:
        task: "inflection" or "lm".
        recipe: An instance of a subclass of `Recipe`. `docs/architecture.md` shows one.

    Example:
        ```python
        hf_xfer.register_recipe("inflection", Bart())
        hf_xfer.train_inflection("es.tsv", "spanish", recipe="bart")
        ```
    """
    if task not in STUDIES:
        raise UserError(f"'{task}' is not a task. {suggest(task, STUDIES)}")
    if isinstance(recipe, InflectionRecipe if task == "lm" else LanguageModelRecipe):
        raise UserError(f"{type(recipe).__name__} is a recipe for the other task, not for {task}.")
    STUDIES[task].known_recipes.add(_instance(recipe, Recipe))


def register_perturbation(perturbation: Perturbation) -> None:
    """Make a perturbation available as a condition in this process, under its `name`.

    A function on rows needs no class: give it under a study's `perturbations` key.

    Args:
        perturbation: An instance of a subclass of `Perturbation`.

    Example:
        ```python
        hf_xfer.register_perturbation(Reversed())
        hf_xfer.study("study.yaml", "out", set={"conditions": ["original", "reversed"]})
        ```
    """
    check_own_name(_instance(perturbation, Perturbation).name, frozenset(SHORTHANDS))
    PERTURBATIONS.add(perturbation)


def _instance(given: Any, kind: type) -> Any:
    if not isinstance(given, kind):
        raise UserError(f"Give an instance of a subclass of hf_xfer.{kind.__name__}, not {given}.")
    for attribute in ("name", "description", *(["settings"] if kind is Recipe else [])):
        if not hasattr(given, attribute):
            raise UserError(f"{type(given).__name__} needs the attribute `{attribute}`.")
    return given
