"""The report of an inflection study, put together."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from ...errors import UserError
from ...reporting import method, rivals
from ...reporting.content import AXES, HELP, METHOD, RESULTS, Content
from ...reporting.transfer import Transfer
from ...reporting.trends import gain_map, size_curves
from ...reporting.wording import listed, percent
from ...studies.records import Manifest
from ..conditions import ORIGINAL, parse_condition
from ..records import InflectionRecord
from . import accuracy, caveats, choice, mechanisms, published
from .details import add_details
from .results import Results

_WAYS = {ORIGINAL: "{}", "romanize": "transliterated {}"}  # of giving a source as a help


def inflection_content(
    manifest: Manifest, records: Sequence[InflectionRecord], folder: Path | None
) -> Content:
    """`records` has a finished run. Without `folder`, the report has none of the user's rows."""
    results, content = Results(manifest, records), Content()
    if results.grid.is_sweep:
        conditions = method.conditions_table(results.grid, _built_in_description)
        content.add(RESULTS, accuracy.sweep_table(results), conditions)
        content.verdict = _sweep_verdict(results)
    else:
        _add_results(content, results)
    unlearnt = caveats.nothing_learnt(results)
    if len(results.unlearnt()) == len(results.grid.targets):
        # Differences between models that learnt nothing are no findings.
        content.verdict, content.caveats, content.found = unlearnt, [], {}
    elif unlearnt:
        content.caveats.insert(0, unlearnt)
    content.caveats += caveats.caveats(results)
    add_details(content, results, folder)
    content.add(
        METHOD,
        method.training_table(results.grid, lambda run: run.stopping),
        caveats.held_out_table(results),
    )
    return content


def _add_results(content: Content, results: Results) -> None:
    grid, measure = results.grid, results.compared
    transfer = Transfer(grid, [measure], _WAYS, {"copy": "random strings"})
    content.verdict, content.figure = transfer.verdict(), transfer.figure()
    if results.unread and not transfer.gains:
        content.verdict = "This study cannot say whether a source helps: none had any weight."
    content.caveats += transfer.caveats() + transfer.limits()
    content.add(
        RESULTS,
        gain_map(transfer),
        accuracy.main_table(results),
        method.conditions_table(grid, _built_in_description),
        accuracy.accuracy_figure(results),
        accuracy.saved_models_table(results),
    )
    content.add(HELP, *transfer.tables())
    # Where nothing was learnt, an order of sources would be one of noise.
    unlearnt = results.unlearnt()
    unperturbed = [c for c in grid.runs if c.condition == ORIGINAL and c.target not in unlearnt]
    choice.add_ranking(content, results, unperturbed)
    rivals.add_sources(content, grid, measure, unperturbed)
    choice.add_overlap(
        content, results, [g for g in transfer.gains if g.cell.condition == ORIGINAL]
    )
    plain = [cell for cell in grid.runs if not cell.has_source] + transfer.cells
    content.add(AXES, *size_curves(grid, measure, plain))
    rivals.add_recipes(content, grid, measure, list(grid.runs))
    mechanisms.add_mechanisms(content, results, transfer)
    mechanisms.add_perturbations(content, results)
    published.add_comparison(content, results)


def _sweep_verdict(results: Results) -> str:
    grid, bests = results.grid, []
    for cells in accuracy.ranked_variants(results):
        best, *others = (percent(fmean(results.accuracies(cell))) for cell in cells)
        ties = f", tied with {others.count(best):,} more" * (best in others)
        bests.append(f"{grid.name(cells[0])}{grid.where(cells[0])} ({best}%{ties})")
    return (
        f"Best on dev data: {listed(bests, '; ')}. The best of many is flattered, so confirm it in "
        "a study of its own."
    )


def _built_in_description(name: str) -> str:
    try:
        return parse_condition(name).description
    except UserError:
        return ""
