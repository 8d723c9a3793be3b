"""The closer look in an inflection report: item groups, curves, errors and the model's inside."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from ...io.files import read_versioned
from ...reporting import plots
from ...reporting.cells import Cell, percent
from ...reporting.content import AttentionMaps, Content, Figure, Table
from ...studies import records
from ...studies.runs import NO_SOURCE

Cells = dict[Cell, list[dict[str, Any]]]
_GROUPS = ("seen bundle", "unseen bundle", "seen lemma", "unseen lemma")
_MOST_PANELS, _MOST_EXAMPLES = 12, 4


def add_details(
    content: Content, folder: Path | None, manifest: dict[str, Any], cells: Cells, split: str
) -> None:
    paths = {
        cell: folder / records.RUNS / runs[0]["id"] / records.ANALYSIS
        for cell, runs in cells.items()
        if folder
    }
    analyses = {cell: read_versioned(path) for cell, path in paths.items() if path.is_file()}
    shown = sorted(
        analyses, key=lambda cell: (cell.source == NO_SOURCE, cell.condition != "original")
    )[:_MOST_EXAMPLES]
    content.add(
        "A closer look",
        _groups(cells, split),
        _curves(cells),
        _errors({c: analyses[c] for c in shown[:2]}),
    )
    if shown:
        note = (
            "Each row shows where the model looks as it writes that letter, for the first item "
            "and seed."
        )
        maps = {cells[cell][0]["id"]: analyses[cell]["attention"] for cell in shown}
        content.add("A closer look", AttentionMaps("Attention", note, maps))
    content.add("A closer look", *_twins(analyses), _shared(manifest))


def _groups(cells: Cells, split: str) -> Table:
    rows = []
    for cell, runs in cells.items():
        totals = [np.sum([run["groups"].get(name, (0, 0)) for run in runs], 0) for name in _GROUPS]
        texts = [
            f"{percent(right / n)} ({n / len(runs):,.0f})" if n else "\u2013" for right, n in totals
        ]
        rows.append([f"{cell.size:,}", cell.full_name, *texts])
    note = f"{split.title()} accuracy in percent (items). Seen means in the target's training rows."
    return Table(
        "novelty",
        "Seen and unseen",
        note,
        ["Size", "Run", *map(str.capitalize, _GROUPS)],
        rows,
        labels=2,
    )


def _curves(cells: Cells) -> Figure:
    has_dev = all("dev_accuracy" in runs[0]["curves"] for runs in cells.values())
    key, scale, label = (
        ("dev_accuracy", 100, "Dev accuracy (%)") if has_dev else ("loss", 1, "Training loss")
    )
    panels: dict[str, dict[str, Any]] = defaultdict(dict)
    for cell, runs in cells.items():
        title = (
            f"{'no source' if cell.source == NO_SOURCE else cell.source}, {cell.size:,} examples"
        )
        series = ", ".join(filter(None, (cell.condition, cell.variant)))
        panels[title][series] = [np.array(run["curves"][key], float) * scale for run in runs]
    shown = {
        title: dict(list(panel.items())[:_MOST_PANELS])
        for title, panel in list(panels.items())[:_MOST_PANELS]
    }
    note = "Means over seeds." + (
        "" if shown.keys() == panels.keys() else f" The first {_MOST_PANELS} panels."
    )
    return Figure("curves", "Learning curves", note, plots.curves(shown, label))


def _errors(analyses: dict[Cell, dict[str, Any]]) -> Table:
    rows = [
        [f"{c.size:,}", c.full_name, *error]
        for c, analysis in analyses.items()
        for error in analysis["errors"]
    ]
    header = ["Size", "Run", "Lemma", "Tags", "Right form", "Prediction"]
    note = (
        "The first errors of the first seed, in the file's order. Each run's predictions.tsv has "
        "them all."
    )
    return Table("errors", "Typical errors", note, header, rows, labels=6)


def _twins(analyses: dict[Cell, dict[str, Any]]) -> list[Table]:
    summary, each = [], []
    for cell, analysis in analyses.items():
        for kind, pairs in analysis["twins"].items():
            ordered = sorted(pairs, key=lambda pair: -pair["cosine"])
            mean = np.mean([pair["cosine"] for pair in pairs])
            nearest = sum(pair["rank"] == 1 for pair in pairs)
            label = [f"{cell.size:,}", cell.full_name, kind]
            summary.append([*label, f"{mean:.2f}", f"{nearest} of {len(pairs)}"])
            each.append(
                [
                    *label,
                    ", ".join(f"\u2068{p['symbol']}\u2069\u00a0{p['cosine']:.2f}" for p in ordered),
                ]
            )
    note = (
        "A target symbol's twin is the symbol that spells it in the source, where the condition "
        "keeps the two apart. Input embeddings of the first seed; they start with a cosine of "
        "about zero."
    )
    header = ["Size", "Run", "Symbols"]
    return [
        Table(
            "twins",
            "Embedding twins",
            note,
            [*header, "Mean cosine", "Twin is nearest"],
            summary,
            labels=3,
        ),
        Table(
            "twins-each",
            "Each symbol's cosine with its twin",
            "",
            [*header, "Cosines"],
            each,
            labels=4,
        ),
    ]


def _shared(manifest: dict[str, Any]) -> Table:
    rows = [
        [name, *(f"{some} of {every}" for some, every in shared.values())]
        for name, shared in manifest["shared"].items()
    ]
    note = "Of the symbols in the target's training file, how many each source has too."
    return Table(
        "shared", "What the languages share", note, ["Source", "Letters", "Tags", "Bundles"], rows
    )
