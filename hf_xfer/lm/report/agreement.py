"""Accuracy on minimal pairs, on the items that all of a target's models cover."""

import functools
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ...reporting.cells import Cell, Grid, grouped
from ...reporting.content import Figure, Table
from ...reporting.contrasts import Contrast, compare, corrected
from ...reporting.measures import Measure
from ...reporting.plots import levels
from ...reporting.statistics import as_scores, sample_of_items
from ...reporting.wording import listed, percent
from ...studies.runs import NO_SOURCE
from ..records import LanguageModelRecord
from ..summary import LanguageModelSummary
from .names import model_name, row_start

UNIGRAM, _CHANCE = "unigram", 0.5
_LOW_COVERAGE = 0.8
_MOST_PANELS, _MOST_ROWS = 9, 24
Items = NDArray[np.bool_]


class Benchmark:
    """The outcomes of one target's models on one benchmark."""

    def __init__(
        self, grid: Grid[LanguageModelRecord], target: str, name: str, summary: LanguageModelSummary
    ) -> None:
        self.target, self.name, self.fields = target, name, summary.items[name]
        self.codes = {f: np.array(each.codes.split(), np.int64) for f, each in self.fields.items()}
        self.scores = {
            cell: as_scores(run.benchmarks[name].outcomes for run in runs)
            for cell, runs in grid.runs.items()
            if cell.target == target and all(name in run.benchmarks for run in runs)
        }
        self.common = np.ones(len(self.codes["cluster"]), bool)
        for scores in self.scores.values():
            self.common &= ~np.isnan(scores).any(0)
        for baseline in summary.baselines[:1]:
            # A sub-word model covers words that the baseline has never seen. There it guesses.
            guesses = np.nan_to_num(as_scores([baseline.benchmarks[name].outcomes]), nan=_CHANCE)
            unigram = Cell(target, "", "", baseline.target_size, NO_SOURCE, 0, UNIGRAM)
            self.scores = {unigram: guesses} | self.scores

    def groups(self, field: str) -> Iterator[tuple[str, Items, int]]:
        """Each value of `field` that has common items, those items, and how many it has in all."""
        names = self.fields[field].names
        for value in sorted(names, reverse=field == "kind"):  # original before nonce
            items = self.codes[field] == names.index(value)
            if (items & self.common).any():
                yield value, items & self.common, int(items.sum())


class Agreement:
    """A measure for each kind of item of each benchmark."""

    def __init__(self, grid: Grid[LanguageModelRecord]) -> None:
        self.grid, self.benchmarks = grid, list[Benchmark]()
        for target in grid.targets:
            summary = LanguageModelSummary.model_validate(grid.manifest.summaries[target])
            self.benchmarks += [Benchmark(grid, target, name, summary) for name in summary.items]
        measures: dict[str, Measure] = {}
        self.coverage: dict[tuple[str, str], tuple[int, int]] = {}  # by target and measure
        for each in self.benchmarks:
            for kind, items, total in each.groups("kind"):
                name = each.name if kind == "all" else f"{each.name}, {kind}"
                measure = measures.setdefault(name, Measure(name, "accuracy"))
                self.coverage[each.target, name] = int(items.sum()), total
                for cell, scores in each.scores.items():
                    sample = sample_of_items(scores[:, items], each.codes["cluster"][items])
                    measure.samples[cell] = sample._replace(is_trained=cell.condition != UNIGRAM)
        self.measures = list(measures.values())
        cells = dict.fromkeys(cell for measure in self.measures for cell in measure.samples)
        self.cells = sorted(cells, key=lambda cell: grid.targets.index(cell.target))

    def _of(self, target: str, name: str) -> str:
        return name + f" in {target}" * (len(self.grid.targets) > 1)

    def against_unigram(self) -> list[Contrast]:
        unigrams = {cell.target: cell for cell in self.cells if cell.condition == UNIGRAM}
        return corrected(
            compare(measure, cell, unigrams.get(cell.target), "baseline")
            for cell in self.grid.runs
            for measure in self.measures
        )

    def unlearnt(self, against_unigram: list[Contrast]) -> list[str]:
        """The targets of which no model's interval lies above both chance and the baseline."""
        return [
            target
            for target, family in grouped(against_unigram, lambda each: each.cell.target).items()
            if not any(
                c.point.low > 0 and c.measure.level(c.cell).low > 100 * _CHANCE for c in family
            )
        ]

    def caveats(self) -> Iterator[str]:
        advice = "Use more text or a larger vocab_size."
        if empty := [self._of(b.target, b.name) for b in self.benchmarks if not b.common.any()]:
            yield f"No item of {listed(empty)} is covered by every model. {advice}"
        phrases = {measure.name: measure.phrase for measure in self.measures}
        low = [
            f"{some:,} of {every:,} items of {self._of(target, phrases[name])}"
            for (target, name), (some, every) in self.coverage.items()
            if some < _LOW_COVERAGE * every
        ]
        if low:
            yield (
                f"Coverage is low: all models know the words of only {listed(low)}. The "
                f"scores are about the commoner words. {advice}"
            )

    def table(self) -> Table:
        counts = [
            f"{some:,} of {every:,} ({self._of(*key)})"
            for key, (some, every) in self.coverage.items()
        ]
        note = f"With 95% intervals, on the items that all models cover: {listed(counts, '; ', 6)}."
        if any(len(runs) == 1 for runs in self.grid.runs.values()):
            note += " With one seed, an interval shows only the variance over items."
        table = Table("agreement", "Agreement accuracy in percent", note)
        for cell in self.cells:
            labels, numbers = row_start(self.grid, cell)
            for measure in self.measures:
                if cell in measure.samples:
                    level = measure.level(cell)
                    numbers[measure.name] = str(level)
                    some, every = self.coverage[cell.target, measure.name]
                    keys = {**cell._asdict(), "measure": measure.name}
                    table.data.append(keys | level.data("accuracy") | {"items": some, "of": every})
            table.add(labels, numbers)
        return table

    def figure(self) -> Figure | None:
        """The cells of the table, or nothing where they are too many to show them all."""
        panels = {
            self._of(target, measure.name): {
                self._row(cell): {"model": measure.level(cell)} for cell in cells
            }
            for measure in self.measures
            for target, cells in grouped(measure.samples, lambda cell: cell.target).items()
        }
        if not 0 < len(panels) <= _MOST_PANELS or len(set(map(self._row, self.cells))) > _MOST_ROWS:
            return None
        marks = dict.fromkeys(panels, ("chance", 100 * _CHANCE))
        draw = functools.partial(levels.dot_plot, panels, "Accuracy (%)", marks, {})
        return Figure("agreement", "Agreement by model", "Lines are 95% intervals.", draw)

    def _row(self, cell: Cell) -> str:
        setting = self.grid.setting(cell, "Target", "Settings")
        return f"{model_name(self.grid, cell)}, {setting}"

    def breakdowns(self) -> Iterator[Table]:
        for number, each in enumerate(self.benchmarks, 1):
            for field in ("construction", "attractors"):
                title = f"{self._of(each.target, each.name)}, by {field}"
                table = Table(f"{field}-{number}", title, "Accuracy in percent.")
                for value, items, _ in each.groups(field):
                    keys = {field: value, "items": int(items.sum())}
                    means = {cell: float(s[:, items].mean()) for cell, s in each.scores.items()}
                    table.add(
                        {field.title(): value},
                        {"Items": f"{items.sum():,}"}
                        | {self._row(cell): percent(mean) for cell, mean in means.items()},
                        *({**c._asdict(), **keys, "accuracy": 100 * m} for c, m in means.items()),
                    )
                if len(table.shown) > 1:
                    yield table
