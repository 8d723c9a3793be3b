"""Does language A help a model learn language B, and why?

Each command of `hf-xfer` is a function here. Importing the package is quick: torch is loaded by
the first call that needs it, and the `Auto*` classes learn our models when transformers loads.
"""

import importlib
from typing import TYPE_CHECKING, Any

from wrapt import register_post_import_hook

from .errors import UserError

if TYPE_CHECKING:
    from .api.evaluating import evaluate, probe
    from .api.inflecting import inflect, paradigm
    from .api.publishing import dataset, push
    from .api.studying import demo, report, study
    from .api.training import train, train_inflection, train_lm
    from .inflection.word_lists import read_word_list
    from .metrics.loading import load_metric

__version__ = "0.1.0"

_HOMES = {
    "api.evaluating": ("evaluate", "probe"),
    "api.inflecting": ("inflect", "paradigm"),
    "api.publishing": ("dataset", "push"),
    "api.studying": ("demo", "report", "study"),
    "api.training": ("train", "train_inflection", "train_lm"),
    "data.word_lists": ("read_word_list",),
    "evaluation.metrics": ("load_metric",),
}
__all__ = [
    "UserError",
    "dataset",
    "demo",
    "evaluate",
    "inflect",
    "load_metric",
    "paradigm",
    "probe",
    "push",
    "read_word_list",
    "report",
    "study",
    "train",
    "train_inflection",
    "train_lm",
]


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


register_post_import_hook("hf_xfer.auto:register", "transformers")
register_post_import_hook("hf_xfer.auto:register_pipeline", "transformers.pipelines")
