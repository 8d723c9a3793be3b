"""The accuracy of every cell, as the main table and as a figure."""

import functools
from statistics import fmean

from ...reporting.cells import Cell, grouped
from ...reporting.content import Figure, Plain, Table
from ...reporting.measures import Point
from ...reporting.plots import levels
from ...reporting.plots.base import MOST_SERIES, NO_SOURCE
from ...reporting.wording import deviation, mean_and_deviation, number, percent, span
from .published import published_accuracy
from .results import Results

_RULES = "rule baseline"
_MOST_PANELS, _MOST_ROWS = 6, 30


def _column(cell: Cell) -> str:
    return cell.source if cell.has_source else NO_SOURCE


def _data(results: Results, cell: Cell, values: list[float]) -> dict[str, Plain]:
    row: dict[str, Plain] = {
        **cell._asdict(),
        "split": results.splits[cell.target],
        "seeds": len(values),
        "accuracy": 100 * fmean(values),
        "deviation": deviation([100 * value for value in values]),
    }
    if cell in results.measure.samples:
        _, row["low"], row["high"] = results.measure.level(cell)
    if (theirs := published_accuracy(results, cell)) is not None:
        row["published"] = theirs
    return row


def _text(results: Results, cell: Cell) -> str:
    theirs = published_accuracy(results, cell)
    return mean_and_deviation(results.accuracies(cell)) + f" ({number(theirs)})" * bool(theirs)


def _by_condition(results: Results, cells: list[Cell]) -> dict[str, list[Cell]]:
    grid = results.grid
    ordered = sorted(
        cells, key=lambda cell: (grid.condition_rank(cell.condition), cell.source_size)
    )
    return grouped(ordered, grid.condition)


def main_table(results: Results) -> Table:
    """A column for each source. With several targets the controls get columns too, not rows."""
    grid = results.grid
    counts = [len(runs) for runs in grid.runs.values()]
    note = f"Mean \u00b1 standard deviation over {span(counts)} seeds."
    note = note if max(counts) > 1 else "One seed."
    if any(published_accuracy(results, cell) for cell in grid.runs):
        note += " In brackets: Jin & Kann's figure, from other samples."
    if any(run.unweighted for run in results.saved.values()):
        note += " Where a model mixes members, the score is that of those that read the source."
    table = Table("accuracy", f"{results.quantity.capitalize()} in percent", note)
    is_matrix = len(grid.targets) > 1
    controls = _by_condition(results, [cell for cell in grid.runs if not cell.has_source])
    blank = dict.fromkeys([*([_RULES, *controls] if is_matrix else [NO_SOURCE]), *grid.sources], "")
    for alone, cells in grouped(grid.runs, lambda cell: cell.alone).items():
        rows: dict[str, dict[str, str]] = {}
        beside: dict[str, str] = {}  # the columns of a matrix that no source enters
        if rules := results.rules(alone):
            table.data.append(_data(results, alone._replace(condition=_RULES), rules))
            if is_matrix:
                beside[_RULES] = mean_and_deviation(rules)
            else:
                rows[_RULES] = {NO_SOURCE: mean_and_deviation(rules)}
        for condition, alike in _by_condition(results, cells).items():
            table.data += [_data(results, cell, results.accuracies(cell)) for cell in alike]
            if is_matrix and condition in controls:
                beside[condition] = _text(results, alike[0])
            else:
                rows[condition] = {_column(cell): _text(results, cell) for cell in alike}
        labels = grid.setting_labels(alone) | {"Size": f"{alone.target_size:,}"}
        for place, (condition, texts) in enumerate((rows or {"": {}}).items()):
            table.add(labels | {"Condition": condition}, blank | texts | ({} if place else beside))
    return table


def accuracy_figure(results: Results) -> Figure | None:
    """The cells of the main table, or nothing where they are too many to show them all."""
    grid = results.grid
    settings = grouped(grid.runs, grid.setting)
    conditions = _by_condition(results, list(grid.runs))
    if (
        len(settings) > _MOST_PANELS
        or len(grid.sources) >= MOST_SERIES
        or len(conditions) > _MOST_ROWS
    ):
        return None
    panels: dict[str, dict[str, dict[str, Point]]] = {title: {} for title in settings}
    published = {}
    for condition, cells in conditions.items():
        for cell in cells:
            title = grid.setting(cell)
            panels[title].setdefault(condition, {})[_column(cell)] = results.measure.level(cell)
            if theirs := published_accuracy(results, cell):
                published[title, condition, _column(cell)] = theirs
    marks = {
        title: (_RULES, 100 * fmean(rules))
        for title, cells in settings.items()
        if (rules := results.rules(cells[0]))
    }
    draw = functools.partial(levels.dot_plot, panels, results.measure.axis, marks, published)
    note = "Lines are 95% intervals over runs and items."
    return Figure("accuracy", "Accuracy by condition", note, draw)


def saved_models_table(results: Results) -> Table:
    """For a recipe whose model mixes members that read the source with members that do not."""
    note = (
        "The saved model gives the members that read the source a weight from 0 to 1, chosen on "
        "held-out rows. Means over seeds; accuracies are in percent."
    )
    table = Table("weights", "The weight that the saved model gave the source", note)
    for cell, runs in results.grid.runs.items():
        weights = [run.source_weight for run in runs if run.source_weight is not None]
        if weights and cell.source_size:
            saved = fmean(results.saved_accuracies(cell))
            alone = fmean(results.accuracies(cell)) if runs[0].unweighted else None
            table.add(
                results.grid.labels(cell) | {"Condition": cell.condition},
                {
                    "Weight": number(fmean(weights), 2),
                    "Those members": percent(alone),
                    "Saved model": percent(saved),
                },
                {
                    **cell._asdict(),
                    "weight": fmean(weights),
                    "members_accuracy": alone and 100 * alone,
                    "saved_accuracy": 100 * saved,
                },
            )
    return table


def sweep_table(results: Results) -> Table:
    note = "Mean \u00b1 standard deviation over seeds. A sweep is never scored on the test set."
    table = Table("sweep", "Dev accuracy in percent", note)
    for cells in ranked_variants(results):
        for cell in cells:
            values = results.accuracies(cell)
            labels = results.grid.setting_labels(cell) | {"Size": f"{cell.target_size:,}"}
            labels |= {"Run": results.grid.name(cell), "Settings": labels.pop("Settings")}
            numbers = {"Seeds": str(len(values)), "Dev accuracy": mean_and_deviation(values)}
            table.add(labels, numbers, _data(results, cell, values))
    return table


def ranked_variants(results: Results) -> list[list[Cell]]:
    """The cells of each target and size, best first."""
    groups = grouped(results.grid.runs, lambda cell: (cell.target, cell.target_size))
    return [sorted(each, key=lambda c: -fmean(results.accuracies(c))) for each in groups.values()]
