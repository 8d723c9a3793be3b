"""One run of a study: where it stands in the grid, and what it is called."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from pydantic import Field

from ..errors import UserError
from .settings import Strict

NO_SOURCE = "none"
Variant = dict[str, bool | int | float | str | None]


def slug(name: str) -> str:
    """A name as it can stand in a path."""
    return re.sub(r"^\.|[^\w.+-]", "_", name)


class Run(Strict):
    """One model to train: a cell of a study's table, and a seed."""

    id: str = ""  # from `named`
    target: str
    recipe: str
    source: str
    source_size: int  # rows or tokens; the controls have a size but no source
    target_size: int
    condition: str
    seed: int
    variant: Variant = Field(default_factory=dict)  # the swept settings

    @property
    def place(self) -> Hashable:
        """Equal for two runs exactly when they are the same run, whatever their ids."""
        sizes = self.source_size, self.target_size
        swept = tuple(sorted(self.variant.items()))
        return self.target, self.recipe, self.source, self.condition, self.seed, sizes, swept


class Names:
    """Short names for a set of runs. A name mentions only the axes along which the set varies."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self.has_targets = len({run.target for run in runs}) > 1
        self.has_recipes = len({run.recipe for run in runs}) > 1
        self.sizes_by_source = defaultdict(set)
        for run in runs:
            self.sizes_by_source[run.source].add(run.source_size)

    def cell(self, run: Run) -> str:
        """The name of a run's data, such as `catalan-50-l-ciph`."""
        parts = [run.target] if self.has_targets else []
        parts += [run.source, str(run.target_size), run.condition]
        is_control = run.source == NO_SOURCE
        if run.source_size and (is_control or len(self.sizes_by_source[run.source]) > 1):
            parts.append(str(run.source_size))
        return "-".join(map(slug, parts))

    def id(self, run: Run) -> str:
        recipe = [slug(run.recipe)] if self.has_recipes else []
        swept = [f"{key}={slug(str(value))}" for key, value in sorted(run.variant.items())]
        return "-".join([self.cell(run), *recipe, *swept, f"seed{run.seed}"])


def named(runs: Sequence[Run], earlier: Sequence[Run] = ()) -> list[Run]:
    """Give each run its id. A run that is among the `earlier` ones of a folder keeps that id."""
    names, ids = Names([*earlier, *runs]), {run.place: run.id for run in earlier}
    for run in runs:
        ids.setdefault(run.place, names.id(run))
    # Some file systems ignore case.
    [(name, count)] = Counter(map(str.casefold, ids.values())).most_common(1)
    if count > 1:
        raise UserError(f"Two different runs would both be called {name}. Rename a language.")
    return [run.model_copy(update={"id": ids[run.place]}) for run in runs]
