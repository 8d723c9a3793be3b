"""Our accuracies beside those of Jin & Kann (2017)."""

import functools
from collections.abc import Sequence
from statistics import correlation, fmean

from ...reporting.cells import Cell, grouped
from ...reporting.content import RESULTS, Content, Figure, Table
from ...reporting.plots.scatter import against_diagonal
from ...reporting.wording import listed, number, signed
from .results import Results

# Table 4, in percent: means of five runs.
_SOURCES = ("arabic", "french", "italian", "catalan", "portuguese")
_TABLE_4 = {
    (50, "original"): (14.96, 42.77, 51.61, 62.16, 47.55),
    (50, "l-ciph"): (12.09, 18.37, 32.07, 29.37, 10.05),
    (50, "t-ciph"): (12.08, 34.91, 48.23, 49.63, 36.23),
    (50, "l-emb"): (13.53, 29.05, 28.42, 43.27, 27.23),
    (50, "t-emb"): (13.63, 39.41, 50.12, 56.10, 43.00),
    (50, "l-emb-sep"): (13.12, 32.40, 35.54, 42.82, 28.83),
    (50, "t-emb-sep"): (16.72, 45.16, 51.38, 59.44, 46.08),
    (200, "original"): (65.96, 70.80, 77.13, 81.42, 68.85),
    (200, "l-ciph"): (66.26, 64.91, 70.32, 71.51, 61.55),
    (200, "t-ciph"): (64.05, 70.58, 77.68, 80.40, 63.17),
    (200, "l-emb"): (71.09, 70.48, 74.12, 76.55, 73.23),
    (200, "t-emb"): (64.64, 73.64, 77.60, 81.42, 66.90),
    (200, "l-emb-sep"): (64.64, 71.80, 75.22, 77.57, 72.50),
    (200, "t-emb-sep"): (66.68, 74.34, 79.46, 83.05, 68.24),
}
_JIN_KANN = {(50, "none", "none"): 0.75, (200, "none", "none"): 50.12} | {
    (size, source, condition): value
    for (size, condition), values in _TABLE_4.items()
    for source, value in zip(_SOURCES, values, strict=True)
}
Row = tuple[int, str]  # of Table 4: a size and a condition
Pairs = dict[Cell, tuple[float, float]]  # the published accuracy, and ours


def published_accuracy(results: Results, cell: Cell) -> float | None:
    """The paper's figure for this cell, if the study repeats the paper with the paper's model."""
    grid = results.grid
    is_repeat = grid.manifest.published == "jin-kann-2017" and cell.recipe == "paper"
    # With several targets or sizes of source, only one of each can be the paper's.
    is_repeat &= len(grid.targets) == 1 or cell.target == "spanish"
    is_repeat &= not grid.has_source_sizes or cell.source_size in {0, 12_000}
    return _JIN_KANN.get((cell.target_size, cell.source, cell.condition)) if is_repeat else None


def add_comparison(content: Content, results: Results) -> None:
    """The papers' samples are not public, so orderings count for more than levels."""
    both = {
        cell: (theirs, 100 * fmean(results.accuracies(cell)))
        for cell in results.grid.runs
        if cell.has_source and (theirs := published_accuracy(results, cell))
    }
    if not both:
        return
    rows = grouped(both, lambda cell: (cell.target_size, cell.condition))
    means = {row: _mean(both, rows[row]) for row in _TABLE_4 if row in rows}
    content.add(RESULTS, _table(means, rows), _figure(results, both))
    gaps = [ours - theirs for theirs, ours in means.values()]
    content.find(
        RESULTS,
        f"Over {_share(len(gaps), len(_TABLE_4))} means of sources, the mean absolute gap to "
        f"Jin & Kann is {number(fmean(map(abs, gaps)))} points, and the mean gap "
        f"{signed(fmean(gaps))}.{_correlation(list(both.values()))}",
    )
    for size, cells in sorted(grouped(both, lambda cell: cell.target_size).items()):
        content.find(RESULTS, *_orders(both, size, cells))


def _mean(both: Pairs, cells: Sequence[Cell]) -> tuple[float, float]:
    return fmean(both[cell][0] for cell in cells), fmean(both[cell][1] for cell in cells)


def _share(some: int, every: int) -> str:
    return f"all {every}" if some == every else f"{some} of the {every}"


def _table(means: dict[Row, tuple[float, float]], rows: dict[Row, list[Cell]]) -> Table:
    note = "Accuracy in percent. Both are means over the sources that this study has."
    table = Table("published", "Beside Jin & Kann's Table 4", note)
    for (size, condition), (theirs, ours) in means.items():
        sources, gap = len(rows[size, condition]), ours - theirs
        texts = str(sources), number(ours), number(theirs), signed(gap)
        table.add(
            {"Size": f"{size:,}", "Condition": condition},
            dict(zip(("Sources", "Here", "Published", "Gap"), texts, strict=True)),
            {
                "target_size": size,
                "condition": condition,
                "sources": sources,
                "accuracy": ours,
                "published": theirs,
                "gap": gap,
            },
        )
    return table


def _figure(results: Results, both: Pairs) -> Figure:
    panels = {
        f"{size:,} examples": {
            source: [both[cell] for cell in alike]
            for source, alike in grouped(cells, lambda cell: cell.source).items()
        }
        for size, cells in grouped(both, lambda cell: cell.target_size).items()
    }
    labels = "Jin & Kann's accuracy (%)", f"{results.quantity.capitalize()} here (%)"
    note = "A point for each source and condition. On the dotted line the two would agree."
    draw = functools.partial(against_diagonal, panels, *labels)
    return Figure("published", "Each cell beside the published one", note, draw)


def _correlation(pairs: list[tuple[float, float]]) -> str:
    if len(pairs) < 3 or any(len(set(side)) == 1 for side in zip(*pairs, strict=True)):
        return ""
    cells = _share(len(pairs), len(_TABLE_4) * len(_SOURCES))
    value = number(correlation(*zip(*pairs, strict=True)), 2)
    return f" Over {cells} transfer cells, Pearson's correlation is {value}."


def _orders(both: Pairs, size: int, cells: list[Cell]) -> list[str]:
    """On the sources that all conditions have, for an unfinished study may have others in each."""
    conditions = grouped(cells, lambda cell: cell.condition)
    common = set.intersection(*({c.source for c in alike} for alike in conditions.values()))
    if len(conditions) < 2 or not common:
        return []
    means = {
        name: _mean(both, [cell for cell in alike if cell.source in common])
        for name, alike in conditions.items()
    }
    there, here = (_order({name: pair[side] for name, pair in means.items()}) for side in (0, 1))
    sources = [source for source in _SOURCES if source in common]
    scope = f", for {listed(sources)}," * (len(sources) < len(_SOURCES))
    same = "as in the paper" if here == there else f"and in the paper {there}"
    return [f"With {size:,} examples{scope} the conditions rank {here}, {same}."]


def _order(means: dict[str, float]) -> str:
    ties = grouped(sorted(means, key=lambda name: -means[name]), lambda name: number(means[name]))
    return " > ".join(" = ".join(sorted(names)) for names in ties.values())
