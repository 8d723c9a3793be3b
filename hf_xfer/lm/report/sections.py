"""The report of a language-model study, put together."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...reporting import method, rivals
from ...reporting.cells import Cell, Grid, Terms
from ...reporting.content import AXES, DETAILS, HELP, METHOD, RESULTS, WHY, Content
from ...reporting.contrasts import compare, contrast_table, corrected
from ...reporting.measures import Measure
from ...reporting.transfer import MATCHED, Transfer
from ...reporting.trends import gain_map, learning_curves, size_curves
from ...reporting.wording import listed
from ...studies.records import Manifest
from ..conditions import CONDITIONS, JOINT
from ..records import LanguageModelRecord
from . import published
from .agreement import Agreement
from .perplexity import perplexity_measure, perplexity_table
from .probe import add_probe

_PRETRAIN, _SHUFFLED = "pretrain", "shuffled"
_TERMS = Terms("target tokens", "tokens", ["none", MATCHED, JOINT, _PRETRAIN, _SHUFFLED])
_WAYS = {JOINT: "{}", _PRETRAIN: "{} by pre-training"}  # of giving a source so that it helps
LanguageModelGrid = Grid[LanguageModelRecord]


def language_model_content(
    manifest: Manifest, records: Sequence[LanguageModelRecord], folder: Path | None
) -> Content:
    """`records` has a finished run. The report quotes no text, so it needs no `folder`."""
    grid, content = Grid(manifest, records, _TERMS), Content()
    agreement, perplexity = Agreement(grid), perplexity_measure(grid)
    by_agreement, by_perplexity = (
        Transfer(grid, measures, _WAYS, {_SHUFFLED: "the shuffled source"}, {_SHUFFLED: JOINT})
        for measures in (agreement.measures, [perplexity])
    )
    main = by_agreement if agreement.measures else by_perplexity
    content.verdict = main.verdict("" if agreement.measures else "in perplexity, ")
    content.figure = main.figure()
    content.caveats += main.caveats() + main.limits(always=True) + list(agreement.caveats())
    content.add(
        RESULTS,
        gain_map(main),
        agreement.table(),
        agreement.figure(),
        perplexity_table(grid, perplexity),
        method.conditions_table(grid, _description),
    )
    content.add(HELP, *main.tables())
    if agreement.measures:
        content.add(HELP, *by_perplexity.tables("perplexity-", "Perplexity"))
        if by_perplexity.gains:
            content.find(HELP, by_perplexity.verdict("in perplexity, "))
        _add_axes(content, grid, agreement.measures)
        _add_baseline(content, grid, agreement)
    first = main.measures[0]
    rivals.add_sources(content, grid, first, [c for c in grid.runs if c.condition == JOINT])
    if not all(run.test_blocks for runs in grid.runs.values() for run in runs):
        content.caveats.append(
            "This folder records perplexity and the probe as totals alone, so they have no "
            "intervals or tests."
        )
    if manifest.published == "dhar-bisazza-2018":
        published.add_comparison(content, by_agreement)
    add_probe(content, grid)
    note = " While pre-training, the dev text is the source's."
    note *= any(cell.condition == _PRETRAIN for cell in grid.runs)
    curves = learning_curves(grid, "Dev perplexity", _dev_perplexities, note)
    content.add(DETAILS, *agreement.breakdowns(), curves)
    content.add(METHOD, method.training_table(grid))
    return content


def _add_axes(content: Content, grid: LanguageModelGrid, measures: list[Measure]) -> None:
    """Sizes and recipes have their own vocabularies, so only agreement compares them."""
    family = corrected(
        compare(measure, cell, other, question)
        for cell, other, question in _other_comparisons(grid)
        for measure in measures
    )
    content.add(WHY, contrast_table(grid, "other-causes", "Other causes of a gain", family))
    content.add(AXES, *size_curves(grid, measures[0], list(grid.runs)))
    rivals.add_recipes(content, grid, measures[0], list(grid.runs))


def _other_comparisons(grid: LanguageModelGrid) -> Iterator[tuple[Cell, Cell, str]]:
    for cell in grid.runs:
        if cell.condition == MATCHED and cell.alone in grid.runs:
            has_more = grid.has_more_updates(cell, cell.alone)
            yield cell, cell.alone, "more updates" if has_more else "repeating the target"
        elif cell.condition == _SHUFFLED:
            yield cell, cell.alone, "the source's words alone"
        elif cell == cell.alone and cell.target_size > grid.sizes[0]:
            yield cell, cell._replace(target_size=grid.sizes[0]), "more target text"


def _add_baseline(content: Content, grid: LanguageModelGrid, agreement: Agreement) -> None:
    family = agreement.against_unigram()
    content.add(DETAILS, contrast_table(grid, "baseline", "Against the unigram baseline", family))
    if not (unlearnt := agreement.unlearnt(family)):
        return
    where = f" in {listed(unlearnt)}" * (len(grid.targets) > 1)
    finding = (
        f"Nothing was learnt about agreement{where} that this study can show: no model's interval "
        "lies above both chance and the unigram baseline."
    )
    if len(unlearnt) < len({each.cell.target for each in family}):
        content.caveats.insert(0, finding)
    else:
        content.found[HELP] = [content.verdict, *content.found.get(HELP, [])]
        content.verdict = finding


def _dev_perplexities(run: LanguageModelRecord) -> list[float | None]:
    return [loss and math.exp(min(loss, 100)) for loss in run.curves.get("dev_loss", [])]


def _description(name: str) -> str:
    return CONDITIONS[name].description if name in CONDITIONS.items else ""
