"""Why does a source help? Mechanisms and perturbations, each as a difference between two cells."""

from collections.abc import Iterator, Sequence

from ...reporting.cells import Cell, grouped
from ...reporting.content import WHY, Content, Figure
from ...reporting.contrasts import Contrast, compare, contrast_table, corrected, tally
from ...reporting.transfer import Transfer, effects
from ...reporting.trends import Curves, curve_figure, heat_map
from ...reporting.wording import counted, listed
from ..conditions import ORIGINAL, SHORTHANDS
from .results import Results

_REPEATING = "repeating the target"
# Each mechanism, with the pairs of conditions that isolate it, the cleanest first. By Table 3 of
# Jin & Kann, t-emb and t-ciph disturb transformations, l-ciph also the character model, and l-emb
# copying too.
_MECHANISMS = {
    _REPEATING: [("matched", "none")],
    "regularisation": [("l-emb", "matched"), ("l-emb", "none")],
    "copying": [("copy", "matched"), ("copy", "none")],
    "character language model": [("t-ciph", "l-ciph"), ("t-emb", "l-ciph")],
    "tag-specific transformations": [(ORIGINAL, "t-emb"), (ORIGINAL, "t-ciph")],
}
_REASONS = {
    "tag-specific transformations": "Tags that are kept apart remove only their transformations.",
    "character language model": "A letter cipher also spoils the character language model.",
    "regularisation": "Separate letters remove copying too, which leaves regularisation.",
    "copying": "Random strings teach copying alone.",
}
_MOST_SENTENCES = 2


def _mechanisms_of(results: Results, cell: Cell) -> Iterator[Contrast]:
    grid = results.grid
    for mechanism, pairs in _MECHANISMS.items():
        sides = ([grid.counterpart(cell, name) for name in pair] for pair in pairs)
        options = (compare(results.compared, first, second, mechanism) for first, second in sides)
        if contrast := next(filter(None, options), None):
            if mechanism == _REPEATING and grid.has_more_updates(contrast.cell, contrast.other):
                contrast.question = "more updates"
            yield contrast


def add_mechanisms(content: Content, results: Results, transfer: Transfer) -> None:
    grid = results.grid
    # A source's conditions share their contrasts, so one cell stands for them all.
    places = dict.fromkeys(c._replace(condition=ORIGINAL) for c in grid.runs if c.source_size)
    tested = {cell: list(_mechanisms_of(results, cell)) for cell in places}
    family = corrected(each for some in tested.values() for each in some)
    # Sources share the contrasts of two controls, and the family has each of those once.
    by_sides = {(each.cell, each.other): each for each in family}
    by_gain = {cell: [by_sides[c.cell, c.other] for c in some] for cell, some in tested.items()}
    asked = {each.question for each in family}
    notes = [reason for mechanism, reason in _REASONS.items() if mechanism in asked]
    if any(c.question in _REASONS and grid.has_more_updates(c.cell, c.other) for c in family):
        notes.append("A contrast with none includes the effect of more updates.")
    notes.append("The mechanisms interact, so the contrasts need not add up.")
    content.add(WHY, contrast_table(grid, "mechanisms", "Mechanisms", family, " ".join(notes)))

    # Only a gain has an explanation.
    helping = [c for c in transfer.gains if c.direction > 0 and c.cell.condition == ORIGINAL]
    own = [by_gain[gain.cell] for gain in helping]
    if len(helping) > _MOST_SENTENCES:
        bearing = {id(each): each for some in own for each in some}.values()
        counts = [
            f"{mechanism} ({found:,} of {counted(len(alike), 'test')})"
            for mechanism, alike in grouped(bearing, lambda each: each.question).items()
            if (found := tally(alike)[0])
        ]
        if bearing:
            named = listed(counts, most=len(counts)) or "none of the mechanisms that were tested"
            content.find(WHY, f"Where a source helps, a significant gain comes from {named}.")
        return
    unexplained = []
    for gain, some in zip(helping, own, strict=True):
        shown = sorted((c for c in some if c.direction > 0), key=lambda c: -c.result.value)
        if shown:
            named = listed([f"{c.question} ({c.difference})" for c in shown], most=len(shown))
            content.find(
                WHY, f"For {transfer.subject(gain)}, a significant gain comes from {named}."
            )
        elif some:
            unexplained.append(transfer.subject(gain))
    if unexplained:
        content.find(
            WHY,
            "None of the mechanisms that were tested shows a significant gain for "
            f"{' or '.join(unexplained)}.",
        )


def add_perturbations(content: Content, results: Results) -> None:
    grid = results.grid
    family = corrected(
        compare(results.compared, cell, grid.counterpart(cell, ORIGINAL), "perturbations")
        for cell in grid.runs
        if cell.has_source and cell.condition != ORIGINAL
    )
    title = "What each perturbation does"
    by_pair = f"{title}, by target and source"
    content.add(
        WHY,
        heat_map(grid, "perturbations", by_pair, family, "against original", _condition),
        _strengths(results),
        contrast_table(grid, "perturbations", title, family),
    )
    if family:
        content.find(WHY, _extremes(results, family))


def _condition(contrast: Contrast) -> str:
    return contrast.cell.condition


def _extremes(results: Results, family: Sequence[Contrast]) -> str:
    def named(each: Contrast) -> str:
        cell = each.cell
        return (
            f"{results.grid.source_in_words(cell)} under {cell.condition}{results.grid.where(cell)}"
        )

    if len(family) == 1:
        return f"Against original, {named(family[0])} gives {family[0].figures(judged=True)}."
    rises, drops = tally(family)
    conditions = {each.cell.condition for each in family}
    subject = conditions.pop() if len(conditions) == 1 else "a perturbation"
    parts = [f"Against original, {subject} {effects(family)}."]
    for word, sign, count in (("drop", -1, drops), ("rise", 1, rises)):
        largest = max(family, key=lambda each: sign * each.result.value)
        # Beside significant changes one way, noise the other way is not worth a sentence.
        if sign * round(largest.point.value, 1) > 0 and (count or not drops + rises):
            parts.append(
                f" The largest {word} is for {named(largest)}: {largest.figures(judged=True)}."
            )
    return "".join(parts)


def _parts(condition: str) -> dict[str, float]:
    """Each perturbation of a condition, with its strength."""
    words = (part for word in condition.split("+") for part in SHORTHANDS.get(word, [word]))
    return {word.partition(":")[0]: _strength(word.partition(":")[2]) for word in words}


def _strength(text: str) -> float:
    """A registered perturbation may take a parameter of another kind, which makes no curve."""
    return float(text) if text.replace(".", "", 1).isdecimal() and float(text) <= 1 else 1


def _strengths(results: Results) -> Figure | None:
    """For each perturbation that has a weaker form, from not applying it to applying it in full."""
    grid, panels = results.grid, Curves()
    parts = {cell: _parts(cell.condition) for cell in results.compared.samples if cell.has_source}
    graded = {
        (name, frozenset(own.items() - {(name, strength)})): None
        for own in parts.values()
        for name, strength in own.items()
        if strength < 1
    }
    for name, rest in graded:
        others = [other + f":{each:g}" * (each < 1) for other, each in sorted(rest)]
        for cell, own in parts.items():
            if {part for part in own.items() if part[0] != name} == rest:
                panel = panels.setdefault(f"{'+'.join([name, *others])}, {grid.setting(cell)}", {})
                points = panel.setdefault(grid.source(cell), {})
                points[own.get(name, 0)] = results.compared.level(cell)
    labels = "Strength", results.measure.axis
    return curve_figure(
        "strengths", "By the strength of a perturbation", panels, labels, is_log=False
    )
