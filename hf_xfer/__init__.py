"""Does language A help a model learn language B, and why?

Each command of `hf-xfer` is a function here. Importing the package is quick: torch is loaded by
the first call that needs it, and the `Auto*` classes learn our models when transformers loads.
"""

import importlib
from typing import TYPE_CHECKING, Any

from wrapt import register_post_import_hook

from .errors import UserError

if TYPE_CHECKING:
    from .api.analyzing import analyze as analyze
    from .api.checking import check as check
    from .api.evaluating import evaluate as evaluate
    from .api.evaluating import probe as probe
    from .api.evaluating import surprisal as surprisal
    from .api.extending import register_perturbation as register_perturbation
    from .api.extending import register_recipe as register_recipe
    from .api.inflecting import inflect as inflect
    from .api.inflecting import open_inflector as open_inflector
    from .api.inflecting import paradigm as paradigm
    from .api.publishing import dataset as dataset
    from .api.publishing import push as push
    from .api.reporting import report as report
    from .api.studying import demo as demo
    from .api.studying import study as study
    from .api.training import train as train
    from .api.training import train_inflection as train_inflection
    from .api.training import train_lm as train_lm
    from .inflection.perturbations.base import Perturbation as Perturbation
    from .inflection.recipes.stock import InflectionRecipe as InflectionRecipe
    from .inflection.word_lists import describe_word_list as describe_word_list
    from .inflection.word_lists import read_word_list as read_word_list
    from .lm.recipes.stock import LanguageModelRecipe as LanguageModelRecipe
    from .metrics.loading import load_metric as load_metric
    from .page.launching import app as app
    from .studies.recipe import Recipe as Recipe

__version__ = "0.1.0"

_HOMES = {
    "api.analyzing": ("analyze",),
    "api.checking": ("check",),
    "api.evaluating": ("evaluate", "probe", "surprisal"),
    "api.extending": ("register_perturbation", "register_recipe"),
    "api.inflecting": ("inflect", "open_inflector", "paradigm"),
    "api.publishing": ("dataset", "push"),
    "api.reporting": ("report",),
    "api.studying": ("demo", "study"),
    "api.training": ("train", "train_inflection", "train_lm"),
    "inflection.perturbations.base": ("Perturbation",),
    "inflection.word_lists": ("describe_word_list", "read_word_list"),
    "inflection.recipes.stock": ("InflectionRecipe",),
    "lm.recipes.stock": ("LanguageModelRecipe",),
    "metrics.loading": ("load_metric",),
    "page.launching": ("app",),
    "studies.recipe": ("Recipe",),
}
__all__ = ["UserError", *(name for names in _HOMES.values() for name in names)]


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


register_post_import_hook("hf_xfer.auto:register", "transformers")
register_post_import_hook("hf_xfer.auto:register_pipeline", "transformers.pipelines")
