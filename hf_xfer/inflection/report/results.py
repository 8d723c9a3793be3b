"""An inflection study's records as scores that can be compared."""

import dataclasses
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from ...reporting.cells import Cell, Grid, Terms, grouped
from ...reporting.measures import Measure
from ...reporting.statistics import Clusters, as_scores, sample_of_items
from ...studies.records import Manifest
from ..records import InflectionRecord, Scores
from ..summary import InflectionSummary

TEST, DEV = "test", "dev"
_ORDER = "none matched copy original romanize t-emb-sep t-emb t-ciph l-emb-sep l-emb l-ciph sep"
_TERMS = Terms("examples", "rows", _ORDER.split())
_LEAST_LEARNT = 0.02  # a target of which no cell reaches this accuracy was not learnt


def accuracy_of(scores: Scores, split: str) -> float | None:
    return scores.test_accuracy if split == TEST else scores.dev_accuracy


def outcomes_of(scores: Scores, split: str) -> str:
    return (scores.test_outcomes if split == TEST else scores.dev_outcomes) or ""


class Results:
    """Each target is scored on its test rows, or on its dev rows if it has none."""

    def __init__(self, manifest: Manifest, records: Sequence[InflectionRecord]) -> None:
        finished = [record for record in records if record.status == "finished"]
        self.splits = {
            target: max((TEST, DEV), key=lambda s: sum(bool(outcomes_of(r, s)) for r in runs))
            for target, runs in grouped(finished, lambda record: record.target).items()
        }
        # An extension with a larger sample can train on all of a split that earlier runs had.
        scored = [record for record in finished if outcomes_of(record, self.splits[record.target])]
        self.unscored = len(finished) - len(scored)
        self.saved = {record.id: record for record in scored}  # with their saved models' scores
        self.grid = Grid(manifest, [record.for_comparison() for record in scored], _TERMS)
        self.summaries = {
            target: InflectionSummary.model_validate(manifest.summaries[target])
            for target in self.grid.targets
        }
        used = set(self.splits.values())
        self.quantity = f"{used.pop()} accuracy" if len(used) == 1 else "accuracy"
        self.measure = self._measure(self.quantity, self.splits)
        # In format 1, `best` scored only its mixture. At weight 0 that says nothing of the source.
        self.weighted = [
            cell
            for cell, runs in self.grid.runs.items()
            if cell.has_source
            and any(r.source_weight is not None and not r.unweighted for r in runs)
        ]
        self.unread = {
            c for c in self.weighted if not any(r.source_weight for r in self.grid.runs[c])
        }
        self.compared = self.without_unread(self.measure)

    def _measure(self, name: str, splits: dict[str, str]) -> Measure:
        measure = Measure(name, name)
        clusters = {target: self.clusters(target, splits[target]) for target in self.grid.targets}
        for cell, runs in self.grid.runs.items():
            outcomes = [outcomes_of(run, splits[cell.target]) for run in runs]
            if all(outcomes):
                measure.samples[cell] = sample_of_items(as_scores(outcomes), clusters[cell.target])
                if self.grid.manifest.identity.options.get("resample_target"):
                    measure.seeds[cell] = [run.seed for run in runs]
        return measure

    def without_unread(self, measure: Measure) -> Measure:
        samples = {cell: each for cell, each in measure.samples.items() if cell not in self.unread}
        return dataclasses.replace(measure, samples=samples)

    def dev_measure(self) -> Measure:
        return self.without_unread(self._measure("dev accuracy", dict.fromkeys(self.splits, DEV)))

    def runs_of(self, target: str) -> list[InflectionRecord]:
        return [
            run for cell, runs in self.grid.runs.items() if cell.target == target for run in runs
        ]

    def clusters(self, target: str, split: str) -> Clusters | None:
        """Which rows share a lemma, if the folder says so for the rows that were scored."""
        numbers = np.array(self.summaries[target].clusters.get(split, "").split(), np.int64)
        rows = max(len(outcomes_of(run, split)) for run in self.runs_of(target))
        return numbers if len(numbers) == rows > 0 else None

    def _accuracies(self, scores: Sequence[Scores], target: str) -> list[float]:
        values = (accuracy_of(each, self.splits[target]) for each in scores)
        return [value for value in values if value is not None]

    def accuracies(self, cell: Cell) -> list[float]:
        """Of each seed."""
        return self._accuracies(self.grid.runs[cell], cell.target)

    def saved_accuracies(self, cell: Cell) -> list[float]:
        """Of the models in the runs' folders."""
        return self._accuracies([self.saved[run.id] for run in self.grid.runs[cell]], cell.target)

    def rules(self, cell: Cell) -> list[float]:
        """The rule baseline's accuracy with each of the cell's training samples."""
        baselines = self.summaries[cell.target].baselines
        own = [baseline for baseline in baselines if baseline.target_size == cell.target_size]
        return self._accuracies(own, cell.target)

    def unlearnt(self) -> dict[str, float]:
        """The targets that no model learnt, each with its best cell's accuracy."""
        by_target = grouped(self.grid.runs, lambda cell: cell.target)
        best = {t: max(fmean(self.accuracies(c)) for c in cells) for t, cells in by_target.items()}
        return {target: value for target, value in best.items() if round(value, 3) < _LEAST_LEARNT}
