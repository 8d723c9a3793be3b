"""Does a source help? The contrasts that answer it, the verdict, and what controls say."""

import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..studies.condition import TARGET_ALONE
from .cells import Grid, grouped
from .content import Figure, Table
from .contrasts import Contrast, compare, contrast_table, corrected, tally
from .measures import Measure
from .plots.differences import Difference, forest, ranked
from .wording import counted, listed, number, sentence

MATCHED = "matched"
_CONTROLS = {TARGET_ALONE: "the target alone", MATCHED: "the repeated target"}
_MOST_NAMED = 2  # contrasts in a verdict; more are counted
_MOST_ROWS_WITH_CONTROLS, _MOST_ROWS = 14, 36  # of the figure


class Transfer:
    """Each source against the target alone, and against each control that the study has.

    `conditions` give the source as it is, the usual one first. `controls` says in words what the
    task's own controls train on.
    """

    def __init__(
        self,
        grid: Grid[Any],
        measures: Sequence[Measure],
        conditions: Sequence[str],
        controls: Mapping[str, str],
    ) -> None:
        self.grid, self.words = grid, _CONTROLS | dict(controls)
        self.usual = conditions[0]
        self.measures = [measure for measure in measures if measure.samples]
        helped = [cell for cell in grid.runs if cell.has_source and cell.condition not in controls]
        self.cells = [cell for cell in helped if cell.condition in conditions] or helped
        by_control = {control: self._against(control) for control in self.words}
        # Without `none`, the repeated target stands for the target alone.
        self.base = TARGET_ALONE if by_control[TARGET_ALONE] else MATCHED
        self.gains = corrected(by_control.pop(self.base))
        for gain in self.gains:
            gain.question = "transfer"
        self.controls = corrected(each for family in by_control.values() for each in family)

    def _against(self, control: str) -> list[Contrast]:
        question = f"beyond {self.words[control]}"
        found = [
            contrast
            for cell in self.cells
            for measure in self.measures
            if (contrast := compare(measure, cell, self.grid.counterpart(cell, control), question))
        ]
        for each in found:
            if control == MATCHED and self._has_equal_updates(each):
                each.question = "at equal updates"
        return found

    def _has_equal_updates(self, contrast: Contrast) -> bool:
        sides = contrast.cell, contrast.other
        return not self.grid.has_more_updates(*sides) and not self.grid.has_more_updates(
            *sides[::-1]
        )

    def _manner(self, contrast: Contrast) -> str:
        return f" by {contrast.cell.condition}" * (contrast.cell.condition != self.usual)

    def subject(self, contrast: Contrast) -> str:
        """Such as `czech for slovak with 50 examples`."""
        cell, measure = contrast.cell, f" on {contrast.measure.phrase}" * (len(self.measures) > 1)
        source = self.grid.source_in_words(cell) + self._manner(contrast)
        return source + self.grid.where(cell) + measure

    def _control(self, family: Sequence[Contrast]) -> str:
        control = family[0].other.condition
        is_equal = control == MATCHED and all(map(self._has_equal_updates, family))
        return self.words[control] + " at equal updates" * is_equal

    def verdict(self, opening: str = "") -> str:
        """One sentence on the target alone and, where the study has it, one on `matched`."""
        if not self.gains:
            return (
                "This study cannot say whether a source helps: that takes runs with a source and "
                f"runs of {TARGET_ALONE} or {MATCHED}."
            )
        grid = self.grid
        if not opening and len(grid.sizes) == 1:
            opening = f"with {grid.sizes[0]:,} {grid.terms.target_unit}, "
        if len(self.gains) <= _MOST_NAMED:
            clauses = (f"adding {self.subject(each)} {_effect(each)}" for each in self.gains)
            answer = "; ".join(clauses)
        else:
            low, high = (pick(self.gains, key=lambda c: c.point.value) for pick in (min, max))
            answer = f"adding a source {_effects(self.gains)}; differences run from " + " to ".join(
                f"{each.difference} ({self.subject(each)})" for each in (low, high)
            )
        if self.base == MATCHED:
            opening += f"against {self._control(self.gains)}, "
        sentences = [sentence(opening + answer)]
        if matched := [each for each in self.controls if each.other.condition == MATCHED]:
            is_single = len(self.gains) == len(matched) == 1
            effect = f"it {_effect(matched[0])}" if is_single else f"a source {_effects(matched)}"
            sentences.append(f"Against {self._control(matched)}, {effect}.")
        return " ".join(sentences)

    def caveats(self) -> list[str]:
        """Where a source helps, but is not shown to beat a control."""
        helping = {(each.measure.name, each.cell) for each in self.gains if each.direction > 0}
        unproven = (
            c for c in self.controls if (c.measure.name, c.cell) in helping and c.direction <= 0
        )
        caveats = []
        for control, family in grouped(unproven, lambda each: each.other.condition).items():
            family.sort(key=lambda each: each.result.value)
            does = "does as well" if family[0].result.value <= 0 else "may do as well"
            does = "does better" if family[0].direction < 0 else does
            cases = [f"{self.subject(each)} gives {each.figures(judged=True)}" for each in family]
            caveats.append(
                f"A control {does}. Against {self.words[control]} ({control}), "
                f"{listed(cases, '; ', most=2)}."
            )
        return caveats

    def limits(self, *, always: bool = False) -> list[str]:
        """What the study is too small to tell. By default, only if it finds nothing."""
        limits = []
        if lone := sum(not each.result.has_run_variance for each in self.gains):
            some = f"For {lone:,} of {len(self.gains):,} comparisons, the"
            limits.append(
                f"{'The' if lone == len(self.gains) else some} study is too small to tell: one "
                "seed says nothing of how runs vary. Use three seeds or more."
            )
        unseen = [c for c in self.gains if not c.direction and not math.isnan(c.detectable)]
        if unseen and (always or not any(each.direction for each in self.gains)):
            size = float(np.median([each.detectable for each in unseen]))
            extent = f"under {number(size)}{self.measures[0].unit}" if size < 100 else "of any size"
            middle = " (the median over the comparisons that show no effect)" * (len(unseen) > 1)
            limits.append(f"The study could easily miss a gain {extent}{middle}.")
        return limits

    def tables(self, prefix: str = "", subject: str = "Transfer") -> list[Table]:
        note = ""
        if any(self.grid.has_more_updates(each.cell, each.other) for each in self.gains):
            note = "A source also brings more updates."
        gains = contrast_table(self.grid, "transfer", subject, self.gains, note)
        controls = contrast_table(
            self.grid, f"{prefix}controls", f"{subject} against the controls", self.controls
        )
        gains.name = f"{prefix}transfer"
        return [gains, controls]

    def figure(self) -> Figure | None:
        """The paired differences behind the verdict."""
        if not self.gains:
            return None
        has_controls = 0 < len(self.controls) <= _MOST_ROWS_WITH_CONTROLS - len(self.gains)
        rows = []
        for each in self.gains + self.controls * has_controls:
            parts = [self.grid.setting(each.cell, *["Size"] * (len(self.grid.sizes) == 1))]
            parts += [each.measure.name] * (len(self.measures) > 1)
            parts += [f"against {self.words[each.other.condition]}"] * has_controls
            rows.append(
                Difference(
                    ", ".join(filter(None, parts)),
                    self.grid.source(each.cell) + self._manner(each),
                    each.point,
                    each.direction,
                )
            )
        axis = self.measures[0].difference_axis
        against = "" if has_controls else f", against {self.words[self.base]}"
        note = (
            "Differences on the same items, with 95% intervals. A filled dot is significant after "
            "correction."
        )
        plot = forest if len(rows) <= _MOST_ROWS else ranked
        draw = functools.partial(plot, rows, axis)
        return Figure("differences", f"What adding a source does{against}", note, draw)


def _effect(contrast: Contrast) -> str:
    if contrast.direction:
        return f"{'helps' if contrast.direction > 0 else 'hurts'}: {contrast.figures()}"
    if contrast.p_value is None:
        reason = (
            "cannot be tested" if contrast.result.has_run_variance else "one seed cannot confirm"
        )
        return f"gives {contrast.figures()}, which {reason}"
    return f"gives {contrast.figures()}, which is {contrast.verdict}"


def _effects(family: Sequence[Contrast]) -> str:
    gains, losses = tally(family)
    comparisons = counted(len(family), "comparison")
    if all(each.p_value is None for each in family):
        return f"has an effect that cannot be tested in {comparisons}"
    if not gains and not losses:
        return f"has no significant effect in {comparisons}"
    if not gains:
        return f"significantly hurts in {losses:,} of {comparisons} and helps in none"
    hurts = f" and hurts in {losses:,}" * bool(losses)
    return f"significantly helps in {gains:,} of {comparisons}{hurts}"
