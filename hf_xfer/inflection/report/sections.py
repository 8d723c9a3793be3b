"""The report of an inflection study: its results, and what they answer."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from ...reporting import plots
from ...reporting.cells import (
    Cell,
    Record,
    as_scores,
    bounds,
    condition_rank,
    contrast_table,
    mean_and_deviation,
    percent,
    with_interval,
)
from ...reporting.content import Content, Figure, Table
from ...reporting.published import JIN_KANN
from ...reporting.statistics import estimate
from ...studies.runs import NO_SOURCE
from . import contrasts as inflection_contrasts
from . import details as inflection_details

Cells = dict[Cell, list[Record]]


def inflection_content(folder: Path | None, manifest: dict[str, Any], cells: Cells) -> Content:
    content = Content()
    split = (
        "test" if all(runs[0]["test_accuracy"] is not None for runs in cells.values()) else "dev"
    )
    if any(cell.variant for cell in cells):
        _add_sweep(content, cells)
    else:
        _add_results(content, manifest, cells, split)
    inflection_details.add_details(content, folder, manifest, cells, split)
    return content


def _add_sweep(content: Content, cells: Cells) -> None:
    def score(cell: Cell) -> float:
        return float(np.mean([run["dev_accuracy"] for run in cells[cell]]))

    ranked = sorted(cells, key=lambda cell: (cell.size, -score(cell)))
    rows = [
        [
            f"{c.size:,}",
            c.name,
            c.variant,
            str(len(cells[c])),
            mean_and_deviation([r["dev_accuracy"] for r in cells[c]]),
        ]
        for c in ranked
    ]
    note = "Mean \u00b1 standard deviation over seeds. A sweep is never scored on the test set."
    header = ["Size", "Run", "Settings", "Seeds", "Dev accuracy"]
    content.add("Results", Table("sweep", "Dev accuracy in percent", note, header, rows, labels=3))
    for size, best in sorted({cell.size: cell for cell in reversed(ranked)}.items()):
        content.findings.append(
            f"With {size:,} examples, {best.name} with {best.variant} is best on dev data, at "
            f"{percent(score(best))}%. The best of many is flattered: confirm it in a study of its "
            "own."
        )


def _add_results(content: Content, manifest: dict[str, Any], cells: Cells, split: str) -> None:
    is_published = manifest["published"] == "jin-kann-2017" and manifest["recipe"] == "paper"
    published = JIN_KANN if is_published else {}
    baselines: dict[int, list[float]] = defaultdict(list)
    for baseline in manifest["baselines"]:
        baselines[baseline["target_size"]].append(baseline[f"{split}_accuracy"])
    comparer = inflection_contrasts.Comparer(cells, split, manifest["resample_target"])
    transfer, mechanisms, perturbations = (
        comparer.transfer(),
        comparer.mechanisms(),
        comparer.perturbations(),
    )
    content.findings += inflection_contrasts.findings(transfer, mechanisms, perturbations)
    content.add("Results", _main_table(cells, split, baselines, published))
    content.add("Results", _figure(cells, split, baselines, published))
    content.add("Does the source help?", contrast_table("transfer", "Transfer", "", transfer))
    content.add("Does the source help?", _ranking(cells, content.findings))
    content.add(
        "Where does the gain come from?",
        contrast_table("mechanisms", "Mechanisms", inflection_contrasts.MECHANISM_NOTE, mechanisms),
        contrast_table("perturbations", "What each perturbation costs", "", perturbations),
    )
    comparisons = []
    for size in sorted(baselines.keys() & {cell.size for cell in cells}):
        best = max(
            np.mean([r[f"{split}_accuracy"] for r in runs])
            for c, runs in cells.items()
            if c.size == size
        )
        comparisons.append(
            f"{percent(float(np.mean(baselines[size])))}% against {percent(best)}% at {size:,} "
            "examples"
        )
    if comparisons:
        content.findings.append(
            f"Simple rules without any source, against the best cell: {'; '.join(comparisons)}."
        )


def _main_table(
    cells: Cells, split: str, baselines: dict[int, list[float]], published: dict[Any, float]
) -> Table:
    """Table 4, turned so that each size is a block of rows."""
    sources = list(dict.fromkeys([NO_SOURCE, *(cell.source for cell in cells)]))
    texts: dict[tuple[int, str], dict[str, str]] = defaultdict(dict)
    has_one_budget = len({cell.source_size for cell in cells} - {0}) < 2
    for cell in sorted(cells, key=lambda cell: (cell.size, condition_rank(cell.condition))):
        if cell.size in baselines:
            texts[cell.size, "rule baseline"][NO_SOURCE] = mean_and_deviation(baselines[cell.size])
        text = mean_and_deviation([run[f"{split}_accuracy"] for run in cells[cell]])
        theirs = published.get((cell.size, cell.source, cell.condition))
        is_control = cell.source == NO_SOURCE and cell.source_size and not has_one_budget
        label = f"{cell.condition} ({cell.source_size:,} rows)" if is_control else cell.condition
        texts[cell.size, label][cell.source] = text if theirs is None else f"{text} ({theirs:.1f})"
    rows = [
        [f"{size:,}", label, *(row.get(s, "") for s in sources)]
        for (size, label), row in texts.items()
    ]
    counts = sorted({len(runs) for runs in cells.values()})
    seeds = f"{counts[0]} to {counts[-1]}" if counts[1:] else counts[0]
    note = f"Mean \u00b1 standard deviation over {seeds} seeds." if counts != [1] else "One seed."
    note += " In brackets: Jin & Kann's figure, from other samples." if published else ""
    header = ["Size", "Condition", "no source", *sources[1:]]
    return Table("accuracy", f"{split.title()} accuracy in percent", note, header, rows, labels=2)


def _figure(
    cells: Cells, split: str, baselines: dict[int, list[float]], published: dict[Any, float]
) -> Figure:
    """Figure 2, with each source shown beside their mean."""
    panels: dict[str, dict[str, dict[str, plots.Point]]] = defaultdict(lambda: defaultdict(dict))
    for cell in sorted(cells, key=lambda cell: (cell.size, condition_rank(cell.condition))):
        result = estimate(as_scores(run[f"{split}_outcomes"] for run in cells[cell]))
        low, high = bounds(result)
        theirs = published.get((cell.size, cell.source, cell.condition))
        series = "no source" if cell.source == NO_SOURCE else cell.source
        point = plots.Point(100 * result.value, 100 * low, 100 * high, theirs)
        panels[f"{cell.size:,} target examples"][cell.condition][series] = point
    for series_points in (
        row for panel in panels.values() for row in panel.values() if len(row) > 2
    ):
        mean = float(np.mean([point.value for point in series_points.values()]))
        series_points["mean of sources"] = plots.Point(mean, mean, mean)
    marks = {
        f"{s:,} target examples": ("rule baseline", 100 * float(np.mean(v)))
        for s, v in baselines.items()
    }
    plot = plots.dot_plot(panels, f"{split.title()} accuracy (%)", marks)
    return Figure(
        "accuracy", "Accuracy by condition", "Lines are 95% intervals over runs and items.", plot
    )


def _ranking(cells: Cells, findings: list[str]) -> Table | None:
    """Sources by dev accuracy, so that the test set plays no part in the choice."""
    results = {
        cell: estimate(as_scores(run["dev_outcomes"] for run in runs))
        for cell, runs in cells.items()
        if cell.condition == "original" and runs[0]["dev_accuracy"] is not None
    }
    if len({cell.source for cell in results}) < 2:
        return None
    ranked = sorted(results, key=lambda cell: (cell.size, -results[cell].value))
    for size in sorted({cell.size for cell in ranked}):
        listed = [f"{c.source} ({percent(results[c].value)}%)" for c in ranked if c.size == size]
        if len(listed) > 1:
            findings.append(
                f"With {size:,} examples, the sources rank on dev data: {', '.join(listed)}."
            )
    rows = [[f"{cell.size:,}", cell.source, with_interval(results[cell])] for cell in ranked]
    header = ["Size", "Source", "Dev accuracy"]
    return Table(
        "sources",
        "Which language to borrow from",
        "In percent, with 95% intervals.",
        header,
        rows,
        labels=2,
    )
