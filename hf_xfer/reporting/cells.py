"""Runs grouped into the cells of a study's table, and what to call each cell."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from ..studies.condition import TARGET_ALONE
from ..studies.records import Manifest, Record
from ..studies.runs import NO_SOURCE, Run
from .wording import MISSING


class Cell(NamedTuple):
    """The runs that differ in their seed alone."""

    target: str
    recipe: str
    variant: str  # the swept settings
    target_size: int
    source: str
    source_size: int
    condition: str

    @classmethod
    def of(cls, run: Run) -> "Cell":
        variant = ", ".join(f"{key} {value}" for key, value in run.variant.items())
        sides = run.target_size, run.source, run.source_size
        return cls(run.target, run.recipe, variant, *sides, run.condition)

    @property
    def has_source(self) -> bool:
        return self.source != NO_SOURCE

    @property
    def alone(self) -> "Cell":
        """The cell of the target alone. All that share it can be compared with each other."""
        return self._replace(source=NO_SOURCE, source_size=0, condition=TARGET_ALONE)


def grouped[Item, Key: Hashable](
    items: Iterable[Item], key: Callable[[Item], Key]
) -> dict[Key, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


class Terms(NamedTuple):
    """A task's words."""

    target_unit: str  # such as "examples"
    source_unit: str
    # Its conditions in the order of a table. Others follow by name.
    conditions: Sequence[str]


class Grid[AnyRecord: Record]:
    """A study's finished runs by cell. Names mention only the axes along which they vary."""

    def __init__(self, manifest: Manifest, records: Sequence[AnyRecord], terms: Terms) -> None:
        self.manifest, self.terms = manifest, terms
        finished = (record for record in records if record.status == "finished")
        runs = grouped(sorted(finished, key=lambda record: record.seed), Cell.of)
        # Languages, recipes and settings keep the order of the study's file.
        everything = [*map(Cell.of, manifest.runs), *runs]
        targets, recipes, variants, sources = (
            {name: place for place, name in enumerate(dict.fromkeys(names))}
            for names in zip(*((*cell[:3], cell.source) for cell in everything), strict=True)
        )
        order = sorted(
            runs,
            key=lambda c: (
                (targets[c.target], recipes[c.recipe], c.target_size),
                (c.has_source, sources[c.source], self.condition_rank(c.condition)),
                (c.source_size, variants[c.variant]),
            ),
        )
        self.runs = {cell: runs[cell] for cell in order}
        self.targets = list(dict.fromkeys(cell.target for cell in order))
        self.recipes = sorted({cell.recipe for cell in order}, key=recipes.__getitem__)
        self.sources = sorted({c.source for c in order if c.has_source}, key=sources.__getitem__)
        self.sizes = sorted({cell.target_size for cell in order})
        self.source_sizes = sorted({cell.source_size for cell in order} - {0})
        self.is_sweep = any(cell.variant for cell in order)
        # Sources may also differ in size just because each is used whole.
        sizes_of_sources = {(cell.source, cell.source_size) for cell in order if cell.has_source}
        self.has_source_sizes = len(sizes_of_sources) > len(self.sources)

    def condition_rank(self, condition: str) -> tuple[int, str, bool, str]:
        """A weakened condition, such as `l-ciph:0.5`, comes just before the full one."""
        name, _, strength = condition.partition(":")
        known = self.terms.conditions
        return known.index(name) if name in known else len(known), name, not strength, strength

    def counterpart(self, cell: Cell, condition: str) -> Cell | None:
        """The cell that differs from this one in its condition alone. A control has no source."""
        same_source = cell._replace(condition=condition)
        options = [same_source, same_source._replace(source=NO_SOURCE), cell.alone]
        return next((c for c in options if c.condition == condition and c in self.runs), None)

    def updates(self, cell: Cell) -> float:
        return sum(run.updates for run in self.runs[cell]) / len(self.runs[cell])

    def has_more_updates(self, cell: Cell, other: Cell) -> bool:
        """Beyond what a last, partly filled batch accounts for."""
        return self.updates(cell) > 1.02 * self.updates(other)

    def setting_labels(self, cell: Cell) -> dict[str, str]:
        """The columns that say what a cell's models are for, by heading."""
        columns = {
            "Target": (cell.target, len(self.targets) > 1),
            "Recipe": (cell.recipe, len(self.recipes) > 1),
            "Settings": (cell.variant, self.is_sweep),
            "Size": (f"{cell.target_size:,}", len(self.sizes) > 1),
        }
        return {heading: text for heading, (text, varies) in columns.items() if varies}

    def labels(self, cell: Cell) -> dict[str, str]:
        """The columns that tell a cell from all others, but for its condition."""
        labels = self.setting_labels(cell) | {"Source": cell.source if cell.has_source else MISSING}
        if len(self.source_sizes) > 1:
            labels["Source size"] = f"{cell.source_size:,}" if cell.source_size else MISSING
        return labels

    def setting(self, cell: Cell, *omitted: str) -> str:
        """As a figure's panel is titled, such as `slovak, 50 examples`."""
        labels = self.setting_labels(cell) | {
            "Size": f"{cell.target_size:,} {self.terms.target_unit}"
        }
        return ", ".join(
            text for heading, text in labels.items() if text and heading not in omitted
        )

    def _sized(self, name: str, cell: Cell) -> str:
        is_open = self.has_source_sizes if cell.has_source else len(self.source_sizes) > 1
        size = f" ({cell.source_size:,} {self.terms.source_unit})"
        return name + size if is_open and cell.source_size else name

    def condition(self, cell: Cell) -> str:
        """With the source's size where that is needed, such as `matched (1,000 rows)`."""
        return self._sized(cell.condition, cell)

    def source(self, cell: Cell) -> str:
        """The source, or the control in its place."""
        return self._sized(cell.source if cell.has_source else cell.condition, cell)

    def source_in_words(self, cell: Cell) -> str:
        """Within a sentence, such as `1,000 rows of catalan`."""
        size = f"{cell.source_size:,} {self.terms.source_unit} of "
        return size * self.has_source_sizes + cell.source

    def name(self, cell: Cell) -> str:
        """A cell among those of its setting, such as `catalan, l-ciph`."""
        return f"{cell.source}, {self.condition(cell)}" if cell.has_source else self.condition(cell)

    def where(self, cell: Cell) -> str:
        """A cell's setting within a sentence, such as ` for slovak with 50 examples`."""
        shapes = {
            "Target": " for {}",
            "Recipe": " under {}",
            "Settings": " at {}",
            "Size": f" with {{}} {self.terms.target_unit}",
        }
        labels = self.setting_labels(cell)
        return "".join(shapes[heading].format(text) for heading, text in labels.items() if text)
