"""The report of a language-model study, put together."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...reporting import method, rivals
from ...reporting.cells import Cell, Grid, Terms
from ...reporting.content import AXES, DETAILS, HELP, METHOD, RESULTS, WHY, Content, Table
from ...reporting.contrasts import compare, contrast_table, corrected
from ...reporting.measures import Measure
from ...reporting.transfer import MATCHED, Transfer
from ...reporting.trends import heat_map, learning_curves, size_curves
from ...reporting.wording import listed, number
from ...studies.records import Manifest
from ..conditions import CONDITIONS, JOINT
from ..records import LanguageModelRecord
from .agreement import Agreement
from .perplexity import perplexity_measure, perplexity_table
from .probe import add_probe

_PRETRAIN, _SHUFFLED = "pretrain", "shuffled"
_TERMS = Terms("tokens", "tokens", ["none", MATCHED, JOINT, _PRETRAIN, _SHUFFLED])
# Dhar & Bisazza (2018), Table 1 and section 4: original, nonce, perplexity.
_DHAR_BISAZZA = {
    ("unigram", ""): (54.9, 54.5, None),
    ("Italian", "10M"): (80.7, 79.9, 55.6),
    ("French + Italian", "80M + 8 \u00d7 10M"): (82.4, 77.5, 69.9),
    ("Italian, large", "80M"): (88.2, 82.6, None),
}
LanguageModelGrid = Grid[LanguageModelRecord]


def language_model_content(
    manifest: Manifest, records: Sequence[LanguageModelRecord], folder: Path | None
) -> Content:
    """`records` has a finished run. The report quotes no text, so it needs no `folder`."""
    grid, content = Grid(manifest, records, _TERMS), Content()
    agreement, perplexity = Agreement(grid), perplexity_measure(grid)
    by_agreement, by_perplexity = (
        Transfer(grid, measures, [JOINT, _PRETRAIN], {_SHUFFLED: "the shuffled source"})
        for measures in (agreement.measures, [perplexity])
    )
    main = by_agreement if agreement.measures else by_perplexity
    content.verdict = main.verdict("" if agreement.measures else "in perplexity, ")
    content.figure = main.figure()
    content.caveats += main.caveats() + main.limits(always=True) + list(agreement.caveats())
    content.add(
        RESULTS,
        heat_map(grid, "matrix", "Gain by target and source", main.gains),
        agreement.table(),
        agreement.figure(),
        perplexity_table(grid, perplexity),
        _published() if manifest.published == "dhar-bisazza-2018" else None,
    )
    content.add(HELP, *main.tables())
    if agreement.measures:
        content.add(HELP, *by_perplexity.tables("perplexity-", "Perplexity"))
        if by_perplexity.gains:
            content.others.append(by_perplexity.verdict("in perplexity, "))
        _add_axes(content, grid, agreement.measures)
        _add_baseline(content, grid, agreement)
    first = main.measures[0]
    rivals.add_sources(content, grid, first, [c for c in grid.runs if c.condition == JOINT])
    if not all(run.test_blocks for runs in grid.runs.values() for run in runs):
        content.caveats.append(
            "This folder records perplexity and the probe as totals alone, so they have no "
            "intervals or tests."
        )
    add_probe(content, grid)
    note = " While pre-training, the dev text is the source's."
    note *= any(cell.condition == _PRETRAIN for cell in grid.runs)
    curves = learning_curves(grid, "Dev perplexity", _dev_perplexities, note)
    content.add(DETAILS, *agreement.breakdowns(), curves)
    content.add(METHOD, method.conditions_table(grid, _description), method.training_table(grid))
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
        content.others.insert(0, content.verdict)
        content.verdict = finding


def _published() -> Table:
    note = "On Wikipedia, with 650 hidden units, 50,000 words a language and all 1,190 items."
    table = Table("published", "Dhar & Bisazza's figures", note)
    for (model, tokens), values in _DHAR_BISAZZA.items():
        data = dict(zip(("original", "nonce", "perplexity"), values, strict=True))
        numbers = {name.title(): number(value) for name, value in data.items()}
        table.add({"Model": model, "Tokens": tokens}, numbers, {"model": model, **data})
    return table


def _dev_perplexities(run: LanguageModelRecord) -> list[float | None]:
    return [loss and math.exp(min(loss, 100)) for loss in run.curves.get("dev_loss", [])]


def _description(name: str) -> str:
    return CONDITIONS[name].description if name in CONDITIONS.items else ""
