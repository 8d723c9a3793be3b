"""Our accuracies beside those of Jin & Kann (2017)."""

from statistics import StatisticsError, correlation, fmean

from ...reporting.cells import Cell, grouped
from ...reporting.content import RESULTS, Content, Table
from ...reporting.wording import counted, number, signed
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
        cell: (100 * fmean(results.accuracies(cell)), theirs)
        for cell in results.grid.runs
        if cell.has_source and (theirs := published_accuracy(results, cell))
    }
    if not both:
        return
    note = "Accuracy in percent, as means over the sources that this study has."
    table = Table("published", "Beside Jin & Kann's Table 4", note)
    means = {}
    for (size, condition), cells in grouped(both, lambda c: (c.target_size, c.condition)).items():
        ours, theirs = means[size, condition] = [fmean(both[c][i] for c in cells) for i in (0, 1)]
        table.add(
            {"Size": f"{size:,}", "Condition": condition},
            {
                "Sources": str(len(cells)),
                "Here": number(ours),
                "Published": number(theirs),
                "Gap": signed(ours - theirs),
            },
            {
                "target_size": size,
                "condition": condition,
                "sources": len(cells),
                "accuracy": ours,
                "published": theirs,
                "gap": ours - theirs,
            },
        )
    content.add(RESULTS, table)
    gaps = [ours - theirs for ours, theirs in means.values()]
    content.others.append(
        f"Beside Jin & Kann, the mean gap of the {counted(len(gaps), 'mean')} over sources is "
        f"{signed(fmean(gaps))} points ({number(fmean(map(abs, gaps)))} in absolute size)."
        + _correlation(list(both.values()))
    )
    for size, keys in grouped(means, lambda key: key[0]).items():
        here, there = (_order({key[1]: means[key][side] for key in keys}) for side in (0, 1))
        if len(keys) > 1:
            same = "as in the paper" if here == there else f"and in the paper {there}"
            content.others.append(f"With {size:,} examples the conditions rank {here}, {same}.")


def _correlation(pairs: list[tuple[float, float]]) -> str:
    try:
        value = correlation(*zip(*pairs, strict=True))
    except StatisticsError:  # one side never varies
        return ""
    text = f" Over the {len(pairs)} transfer cells, Pearson's correlation is {number(value, 2)}."
    return text * (len(pairs) > 2)


def _order(means: dict[str, float]) -> str:
    ties = grouped(sorted(means, key=lambda name: -means[name]), lambda name: number(means[name]))
    return " > ".join(" = ".join(sorted(names)) for names in ties.values())
