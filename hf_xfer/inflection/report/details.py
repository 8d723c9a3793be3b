"""The closer look in an inflection report: item groups, curves, errors and the model's inside."""

from pathlib import Path
from statistics import fmean

from pydantic import Field, ValidationError

from ...io.files import damaged, read_versioned
from ...reporting.cells import Cell
from ...reporting.content import DETAILS, AttentionMap, AttentionMaps, Content, Figure, Plain, Table
from ...reporting.trends import learning_curves
from ...reporting.wording import MISSING, number, percent
from ...studies.records import ANALYSIS, RUNS, Saved
from ..conditions import ORIGINAL
from ..records import InflectionRecord
from .results import Results

_GROUPS = ("seen bundle", "unseen bundle", "seen lemma", "unseen lemma")
_MOST_ERROR_LISTS, _MOST_MAPS = 2, 4


class Twin(Saved):
    symbol: str
    cosine: float
    rank: int


class Analysis(Saved):
    """A run's `analysis.json`. It holds some of the user's rows."""

    errors: list[tuple[str, str, str, str]] = Field(default_factory=list)
    attention: AttentionMap | None = None
    twins: dict[str, list[Twin]] = Field(default_factory=dict)


def add_details(content: Content, results: Results, folder: Path | None) -> None:
    """Without `folder`, nothing that is added holds any of the user's rows."""
    content.add(DETAILS, _novelty(results), _curves(results))
    analyses = _analyses(results, folder) if folder else {}
    telling = sorted(analyses, key=lambda cell: (not cell.has_source, cell.condition != ORIGINAL))
    content.add(DETAILS, _errors(results, {c: analyses[c] for c in telling[:_MOST_ERROR_LISTS]}))
    maps = [(results.grid.runs[c][0].id, each) for c in telling if (each := analyses[c].attention)]
    if maps:
        note = (
            "Each row shows where the model looks as it writes that letter, for the first item "
            "and seed."
        )
        content.add(DETAILS, AttentionMaps("Attention", note, dict(maps[:_MOST_MAPS])))
    content.add(DETAILS, *_twins(results, analyses))


def _analyses(results: Results, folder: Path) -> dict[Cell, Analysis]:
    """Of each cell's first seed, where its folder is still there."""
    analyses = {}
    for cell, runs in results.grid.runs.items():
        if (path := folder / RUNS / runs[0].id / ANALYSIS).is_file():
            try:
                analyses[cell] = Analysis.model_validate(read_versioned(path))
            except ValidationError:
                raise damaged(path) from None
    return analyses


def _labels(results: Results, cell: Cell) -> dict[str, str]:
    return results.grid.setting_labels(cell) | {"Run": results.grid.name(cell)}


def _novelty(results: Results) -> Table:
    note = f"{results.quantity.capitalize()} in percent (items). "
    note += "Seen means in the target's training rows."
    table = Table("novelty", "Seen and unseen", note)
    for cell, runs in results.grid.runs.items():
        texts, data = {}, dict[str, Plain](cell._asdict())
        for group in _GROUPS:
            right, items = (sum(run.groups.get(group, (0, 0))[i] for run in runs) for i in (0, 1))
            name, each = group.replace(" ", "_"), items / len(runs)
            texts[group.capitalize()] = (
                f"{percent(right / items)} ({each:,.0f})" if items else MISSING
            )
            data |= {
                f"{name}_accuracy": 100 * right / items if items else None,
                f"{name}_items": each,
            }
        table.add(_labels(results, cell), texts, data)
    return table


def _curves(results: Results) -> Figure | None:
    has_dev = all("dev_accuracy" in run.curves for run in results.saved.values())

    def values(run: InflectionRecord) -> list[float | None]:
        if has_dev:
            return [share and 100 * share for share in run.curves["dev_accuracy"]]
        return run.curves.get("loss", [])

    return learning_curves(results.grid, "Dev accuracy (%)" if has_dev else "Training loss", values)


def _errors(results: Results, analyses: dict[Cell, Analysis]) -> Table:
    note = (
        "The first errors of the first seed, in the file's order. Each run's predictions.tsv has "
        "them all."
    )
    table = Table("errors", "Typical errors", note)
    for cell, analysis in analyses.items():
        for error in analysis.errors:
            texts = dict(zip(("Lemma", "Tags", "Right form", "Prediction"), error, strict=True))
            data = dict(zip(("lemma", "tags", "form", "prediction"), error, strict=True))
            table.add(_labels(results, cell) | texts, {}, cell._asdict() | data)
    return table


def _twins(results: Results, analyses: dict[Cell, Analysis]) -> list[Table]:
    note = (
        "A target symbol's twin is the symbol that spells it in the source, where the condition "
        "keeps the two apart. Input embeddings of the first seed; they start with a cosine of "
        "about zero."
    )
    summary = Table("twins", "Embedding twins", note)
    each = Table("twins-each", "Each symbol's cosine with its twin", is_folded=True)
    for cell, analysis in analyses.items():
        for kind, twins in analysis.twins.items():
            labels = _labels(results, cell) | {"Symbols": kind}
            keys = cell._asdict() | {"symbols": kind}
            mean, nearest = fmean(t.cosine for t in twins), sum(t.rank == 1 for t in twins)
            summary.add(
                labels,
                {"Mean cosine": number(mean, 2), "Twin is nearest": f"{nearest} of {len(twins)}"},
                keys | {"mean_cosine": mean, "nearest": nearest, "twins": len(twins)},
            )
            ordered = sorted(twins, key=lambda twin: -twin.cosine)
            cosines = ", ".join(f"{twin.symbol}\u00a0{number(twin.cosine, 2)}" for twin in ordered)
            rows = ({**keys, "symbol": twin.symbol, "cosine": twin.cosine} for twin in ordered)
            each.add(labels | {"Cosines": cosines}, {}, *rows)
    return [summary, each]
