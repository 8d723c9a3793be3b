"""Recipes and perturbations by name, ours and those of users."""

import functools
import importlib.metadata
from typing import Protocol

from ..errors import UserError, suggest

PLUGINS = "hf_xfer.plugins"  # entry points that name modules which register something


class Named(Protocol):
    @property
    def name(self) -> str: ...


class Registry[Item: Named]:
    def __init__(self, kind: str, *built_in: Item) -> None:
        """`kind` stands in messages, as in "a recipe"."""
        self.kind, self.items = kind, {item.name: item for item in built_in}
        self.built_in = frozenset(self.items)

    def add(self, item: Item) -> None:
        """Adding a name again replaces it, so that a notebook's cell can run twice."""
        check_own_name(item.name, self.built_in)
        self.items[item.name] = item

    def __getitem__(self, name: str) -> Item:
        if name not in self.items:
            _load_plugins()
        if name not in self.items:
            raise UserError(f"'{name}' is not {self.kind}. {suggest(name, self.items)}")
        return self.items[name]


def check_own_name(name: str, taken: frozenset[str]) -> None:
    if name in taken:
        raise UserError(f"the name '{name}' is built in. Choose another.")
    if not name.replace("-", "").replace("_", "").isalnum():
        raise UserError(f"'{name}' cannot be a name. Use letters, digits, - and _.")


@functools.cache
def _load_plugins() -> None:
    for plugin in importlib.metadata.entry_points(group=PLUGINS):
        plugin.load()
