"""The scoring rules as `evaluate` modules. They load offline, from inside this package."""

from pathlib import Path
from typing import Any

from ..errors import UserError, suggest

MODULES = Path(__file__).with_name("modules")


def load_metric(name: str) -> Any:
    """`inflection_accuracy`, `inflection_edit_distance` or `agreement`."""
    import evaluate

    names = sorted(path.stem for path in MODULES.glob("*/*.py"))
    if name not in names:
        raise UserError(f"There is no metric '{name}'. {suggest(name, names)}")
    return evaluate.load(str(MODULES / name))
