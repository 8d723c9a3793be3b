"""Which source to choose: their ranking, and whether gains follow what the languages share."""

import functools
import math
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from ...reporting import rivals
from ...reporting.cells import Cell, grouped
from ...reporting.content import AXES, DETAILS, HELP, Content, Figure, Plain, Table
from ...reporting.contrasts import Contrast
from ...reporting.plots.scatter import gains_by_share
from ...reporting.statistics import ALPHA, correlation_within_rows, holm
from ...reporting.wording import listed, number, p_text, signed
from .results import Results

_KINDS = ("letters", "tags", "bundles")
_FEWEST_SOURCES = 3  # for a correlation
_MOST_NAMED = 6  # places of a ranking


def add_ranking(content: Content, results: Results, cells: Sequence[Cell]) -> None:
    """Sources by dev accuracy, so that the test set plays no part in the choice."""
    grid, dev = results.grid, results.dev_measure()
    note = "In percent, with 95% intervals. The test set plays no part in this order."
    table, sentences = Table("sources", "Which language to borrow from", note), []
    groups = rivals.rival_groups(grid, [cell for cell in cells if cell in dev.samples])
    for group in groups:
        levels = {cell: dev.level(cell) for cell in group}
        group.sort(key=lambda cell: -levels[cell].value)
        for cell in group:
            data = cell._asdict() | levels[cell].data("dev_accuracy")
            table.add(grid.labels(cell), {"Dev accuracy": str(levels[cell])}, data)
        shown = {cell: number(levels[cell].value) for cell in group}
        ties = grouped(group, shown.__getitem__)
        if len(ties) > 1:
            places = [
                f"{listed([c.source for c in tie])} ({value}%)" for value, tie in ties.items()
            ]
            order = ", ".join(places[:_MOST_NAMED]) + ", \u2026" * (len(places) > _MOST_NAMED)
            sentences.append(
                f"The sources rank on dev data{rivals.where(grid, group[0])}: {order}."
            )
    content.add(HELP, table)
    if len(groups) == 1:  # several rankings are easier to read in the table
        content.find(HELP, *sentences)


def add_overlap(content: Content, results: Results, gains: Sequence[Contrast]) -> None:
    by_pair = grouped(gains, lambda each: (each.cell.target, each.cell.source))
    mean_gains = {pair: fmean(c.point.value for c in each) for pair, each in by_pair.items()}
    note = "Of the symbols in the target's training file, how many each source has too."
    table = Table("shared", "What the languages share", note)
    overlaps = {}  # in percent
    for target, summary in results.summaries.items():
        for source, shared in summary.shared.items():
            data: dict[str, Plain] = {"target": target, "source": source}
            for kind, (some, every) in shared.items():
                data |= {f"shared_{kind}": some, kind: every}
                overlaps[kind, target, source] = 100 * some / max(1, every)
            labels = {"Target": target} if len(results.summaries) > 1 else {}
            texts = {kind.title(): f"{some} of {every}" for kind, (some, every) in shared.items()}
            data["gain"] = mean_gains.get((target, source))
            table.add(labels | {"Source": source}, texts, data)
    content.add(DETAILS, table)
    known = {pair: gain for pair, gain in mean_gains.items() if (_KINDS[0], *pair) in overlaps}
    is_matrix = len({target for target, _ in known}) > 1
    if not is_matrix and len(known) <= _FEWEST_SOURCES:
        return
    panels = {
        kind.title(): {
            target: [(overlaps[kind, *pair], known[pair]) for pair in pairs]
            for target, pairs in grouped(known, lambda pair: pair[0]).items()
        }
        for kind in _KINDS
    }
    draw = functools.partial(gains_by_share, panels, "Also in the source (%)", "Gain (points)")
    note = "A point for each pair of target and source" + ", coloured by target" * is_matrix + "."
    if len(gains) > len(by_pair):
        note += " Its gain is the mean over the study's sizes and recipes."
    content.add(AXES, Figure("overlap", "Gain against what the languages share", note, draw))
    _add_correlations(content, results, known, overlaps)


def _add_correlations(
    content: Content,
    results: Results,
    gains: dict[tuple[str, str], float],
    overlaps: dict[tuple[str, str, str], float],
) -> None:
    unlearnt, sources = results.unlearnt(), results.grid.sources
    targets = [
        target
        for target, pairs in grouped(gains, lambda pair: pair[0]).items()
        if len(pairs) >= _FEWEST_SOURCES and target not in unlearnt
    ]
    if not targets:
        return
    matrix = np.array([[gains.get((t, s), np.nan) for s in sources] for t in targets])
    found = {}
    for kind in _KINDS:
        shared = np.array([[overlaps.get((kind, t, s), np.nan) for s in sources] for t in targets])
        if not math.isnan((result := correlation_within_rows(matrix.round(9), shared))[0]):
            found[kind] = result
    note = (
        "Spearman's correlation among the sources of one target, as a mean over targets. The test "
        "shuffles the sources in the same way for all targets; p is Holm-corrected within this "
        "table. Related languages share much else, so this shows no cause."
    )
    table, parts = Table("overlap", "Does the gain follow what is shared?", note), []
    significant: list[str] = []
    for (kind, (value, _)), p in zip(
        found.items(), holm([p for _, p in found.values()]), strict=True
    ):
        numbers = {"Correlation": signed(value, 2), "p": p_text(p)}
        table.add({"Shared": kind}, numbers, {"shared": kind, "correlation": value, "p": p})
        parts.append(f"{signed(value, 2)} for {kind}")
        significant += [kind] * (p < ALPHA)
    content.add(AXES, table)
    if parts:
        outcome = f"significant for {listed(significant)}" if significant else "not significant"
        content.find(
            AXES,
            "Within a target, the rank correlation of a source's gain with what it shares is "
            f"{listed(parts)}: {outcome}.",
        )
