"""The ways to train a language model."""

from typing import Any

from ...studies.recipe import Recipe
from ...studies.registry import Registry
from ..job import LanguageModelJob
from .fast import Fast
from .lstm import Lstm
from .pretrained import Pretrained
from .transformer import Transformer

RECIPES: Registry[Recipe[LanguageModelJob[Any]]] = Registry(
    "a recipe for language models", Lstm(), Fast(), Transformer(), Pretrained()
)
