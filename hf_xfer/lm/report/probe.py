"""The probe of parts of speech, beside its two baselines."""

from ...reporting.cells import Grid, grouped
from ...reporting.content import DETAILS, Content, Table
from ...reporting.contrasts import compare, contrast_table, corrected
from ...reporting.measures import Measure
from ...reporting.statistics import Sample, sample_of_totals
from ...reporting.wording import counted, number
from ..conditions import JOINT
from ..records import LanguageModelRecord, ProbeScores
from .names import row_start

_UNTRAINED, _MAJORITY = "untrained", "majority"


def _samples(probes: list[ProbeScores], has_blocks: bool) -> list[Sample]:
    """Of the model, the untrained model and the majority tag. Format 1 has a single block."""
    blocks = [probe.blocks for probe in probes if probe.blocks and has_blocks]
    if blocks:
        rights = [(each.right, each.untrained_right, each.majority_right) for each in blocks]
        totals = [each.total for each in blocks]
        return [sample_of_totals(side, totals) for side in zip(*rights, strict=True)]
    shares = [([p.accuracy], [p.untrained_baseline], [p.majority_baseline]) for p in probes]
    return [sample_of_totals(side, [[1]] * len(probes)) for side in zip(*shares, strict=True)]


def add_probe(content: Content, grid: Grid[LanguageModelRecord]) -> None:
    probes = {
        cell: found
        for cell, runs in grid.runs.items()
        if (found := [run.probe for run in runs if run.probe])
    }
    has_blocks = all(probe.blocks for found in probes.values() for probe in found)
    note = (
        "A linear tagger fitted to the source's hidden states and scored on the target's, in "
        "percent, with 95% intervals over runs and blocks of sentences."
    )
    table = Table("probe", "Parts of speech across languages", note)
    measure = Measure("probe", "the probe's accuracy")
    for cell, found in probes.items():
        sides = [cell, *(cell._replace(condition=name) for name in (_UNTRAINED, _MAJORITY))]
        measure.samples |= zip(sides, _samples(found, has_blocks), strict=True)
        level, untrained, majority = map(measure.level, sides)
        labels, numbers = row_start(grid, cell)
        numbers |= {
            "Accuracy": str(level),
            "Untrained model": number(untrained.value),
            "Majority tag": number(majority.value),
        }
        baselines = {_UNTRAINED: untrained.value, _MAJORITY: majority.value}
        table.add(labels, numbers, cell._asdict() | level.data("accuracy") | baselines)
    family = corrected(
        compare(measure, cell, cell._replace(condition=other), "probe-contrasts")
        for cell in probes
        for other in (_UNTRAINED, _MAJORITY, "shuffled")
        if other != "shuffled" or cell.condition == JOINT  # the one that it is a control for
    )
    title = "The probe against its baselines"
    content.add(DETAILS, table, contrast_table(grid, "probe-contrasts", title, family))
    against_baselines = (each for each in family if each.other not in probes)
    tested = grouped((c for c in against_baselines if c.p_value is not None), lambda c: c.cell)
    if tested:
        above = sum(all(each.direction > 0 for each in pair) for pair in tested.values())
        content.find(
            DETAILS,
            "A tagger fitted on the source is significantly above both of its baselines on the "
            f"target in {above:,} of {counted(len(tested), 'cell')}.",
        )
