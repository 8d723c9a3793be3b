"""Sources against each other, and recipes against each other."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

from .cells import Cell, Grid, grouped
from .content import AXES, HELP, Content
from .contrasts import Contrast, compare, contrast_table, corrected, tally
from .measures import Measure
from .wording import counted, listed, signed

_MOST_SOURCES_IN_PAIRS = 8  # with more, each is compared with the leader alone
_MOST_SPELT_OUT = 2  # leaders in a finding; more are counted


def rival_groups(grid: Grid[Any], cells: Sequence[Cell]) -> list[list[Cell]]:
    """The cells that differ in their source alone, where there are several."""
    groups = grouped(cells, lambda c: (c.alone, c.condition, c.source_size * grid.has_source_sizes))
    return [group for group in groups.values() if len(group) > 1]


def where(grid: Grid[Any], cell: Cell) -> str:
    """Which of the `rival_groups` a cell is in, within a sentence."""
    size = f" at {cell.source_size:,} source {grid.terms.source_unit}"
    return grid.where(cell) + size * grid.has_source_sizes


def add_sources(content: Content, grid: Grid[Any], measure: Measure, cells: Sequence[Cell]) -> None:
    """Test the sources of `cells`, which have one condition, against each other."""
    families = []
    for group in rival_groups(grid, [cell for cell in cells if cell in measure.samples]):
        group.sort(key=lambda cell: -round(measure.samples[cell].mean, 12))
        most = len(group) - 1 if len(group) > _MOST_SOURCES_IN_PAIRS else None
        pairs = itertools.islice(itertools.combinations(group, 2), most)
        # The scores pick the leader, so even its contrasts are corrected for all pairs.
        contrasts = (compare(measure, *pair, "source-pairs") for pair in pairs)
        families.append(corrected(contrasts, tests=math.comb(len(group), 2)))
    table = contrast_table(
        grid,
        "source-pairs",
        "Sources against each other",
        [each for family in families for each in family],
        "The source with the better score comes first.",
        correction="over all pairs of sources for one target, size and recipe",
    )
    content.add(HELP, table)
    # The contrasts of each group's leader with the others.
    leads = [[each for each in family if each.cell == family[0].cell] for family in families]
    leads = [lead for lead in leads if any(each.p_value is not None for each in lead)]
    if len(leads) <= _MOST_SPELT_OUT:
        if leads:
            clauses = "; ".join(_lead(grid, lead) for lead in leads)
            content.find(HELP, f"In {measure.phrase}, {clauses}.")
        return
    clear = [lead[0].cell for lead in leads if all(each.direction > 0 for each in lead)]
    names = listed([cell.source + where(grid, cell) for cell in clear], "; ")
    content.find(
        HELP,
        f"In {measure.phrase}, one source is significantly ahead of all others in "
        f"{len(clear):,} of {len(leads):,} settings{': ' * bool(clear)}{names}.",
    )


def _lead(grid: Grid[Any], lead: list[Contrast]) -> str:
    leader, place = lead[0].cell.source, where(grid, lead[0].cell)
    if tied := [each.other.source for each in lead if not each.result.value]:
        return f"{listed([leader, *tied])} tie for the lead{place}"
    beaten = [each.other.source for each in lead if each.direction > 0]
    rest = [each.other.source for each in lead if each.direction <= 0]
    if not beaten:
        return f"{leader} leads{place}, but not significantly"
    unproven = f", but not of {listed(rest)}" * bool(rest)
    return f"{leader} is significantly ahead of {listed(beaten)}{place}{unproven}"


def add_recipes(content: Content, grid: Grid[Any], measure: Measure, cells: Sequence[Cell]) -> None:
    """Test the recipes against each other, in those of `cells` that both have."""
    family = corrected(
        compare(measure, cell, cell._replace(recipe=earlier), "recipes")
        for earlier, later in itertools.combinations(grid.recipes, 2)
        for cell in cells
        if cell.recipe == later
    )
    content.add(AXES, contrast_table(grid, "recipes", "Recipes against each other", family))
    for (later, earlier), pair in grouped(
        family, lambda c: (c.cell.recipe, c.other.recipe)
    ).items():
        values = sorted(each.point.value for each in pair)
        extent = " to ".join(dict.fromkeys(map(signed, (values[0], values[-1]))))
        better, worse = tally(pair)
        outcome = f"significantly better in {better:,} and worse in {worse:,}"
        if all(each.p_value is None for each in pair):
            outcome = "none can be tested"
        content.find(
            AXES,
            f"Against {earlier}, the recipe {later} gives {extent}{measure.unit} in "
            f"{counted(len(pair), 'cell')}: {outcome}.",
        )
