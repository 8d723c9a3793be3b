"""Perplexity on the target's test text. Its items are blocks of consecutive sentences."""

import math
from collections.abc import Sequence
from statistics import fmean, geometric_mean

from ...reporting.cells import Grid, grouped
from ...reporting.content import Table
from ...reporting.measures import Perplexity
from ...reporting.statistics import sample_of_totals
from ...reporting.wording import MISSING, number, percent
from ..records import LanguageModelRecord
from .names import row_start


def perplexity_measure(grid: Grid[LanguageModelRecord]) -> Perplexity:
    measure = Perplexity("perplexity", "perplexity")
    for cells in grouped(grid.runs, lambda cell: cell.target).values():
        has_blocks = all(run.test_blocks for cell in cells for run in grid.runs[cell])
        for cell in cells:
            runs = grid.runs[cell]
            if has_blocks:
                blocks = [run.test_blocks for run in runs if run.test_blocks]
                totals = [[-loss for loss in each.loss] for each in blocks]
                measure.samples[cell] = sample_of_totals(totals, [each.words for each in blocks])
            else:  # format 1 has the whole text as one block, which gives no interval
                totals = [[-math.log(run.test_perplexity or math.nan)] for run in runs]
                measure.samples[cell] = sample_of_totals(totals, [[1]] * len(runs))
    return measure


def perplexity_table(grid: Grid[LanguageModelRecord], measure: Perplexity) -> Table:
    note = (
        "On the target's test text, as geometric means over seeds, with 95% intervals over runs "
        "and blocks of sentences. Leak is the mean probability of the other language's words, "
        "which renormalising takes out. Each size and recipe has its own vocabulary, so compare "
        "within one."
    )
    table = Table("perplexity", "Perplexity", note)
    for cell, runs in grid.runs.items():
        known = _mean([run.test_perplexity_without_unk for run in runs], is_geometric=True)
        own = _mean([run.test_perplexity_renormalised for run in runs], is_geometric=True)
        leak = _mean([run.test_leak for run in runs])
        coverage = _mean([run.test_coverage for run in runs])
        labels, numbers = row_start(grid, cell)
        columns = {
            "Perplexity": str(level := measure.level(cell)),
            "Without <unk>": number(known),
            "Renormalised": number(own),
            "Leak (%)": percent(leak),
            "Known words (%)": percent(coverage),
        }
        numbers |= {heading: text for heading, text in columns.items() if text != MISSING}
        data = cell._asdict() | level.data("perplexity")
        data |= {"without_unk": known, "renormalised": own}
        data |= {"leak": leak and 100 * leak, "known_words": coverage and 100 * coverage}
        table.add(labels, numbers, data)
    return table


def _mean(values: Sequence[float | None], *, is_geometric: bool = False) -> float | None:
    present = [value for value in values if value is not None]
    return (geometric_mean if is_geometric else fmean)(present) if present else None
