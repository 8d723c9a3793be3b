"""The ways to train an inflector."""

from typing import Any

from ...studies.recipe import Recipe
from ...studies.registry import Registry
from ..job import InflectionJob
from .best import Best
from .paper import Paper
from .pretrained import Pretrained
from .transformer import Transformer

RECIPES: Registry[Recipe[InflectionJob[Any]]] = Registry(
    "a recipe for inflection", Paper(), Best(), Transformer(), Pretrained()
)
