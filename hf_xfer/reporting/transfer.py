"""Does a source help? The contrasts that answer it, the verdict, and what controls say."""

import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..studies.condition import TARGET_ALONE
from .cells import Cell, Grid, grouped
from .content import Figure, Table
from .contrasts import Contrast, compare, contrast_table, corrected, tally
from .measures import Measure
from .plots.differences import Difference, forest, ranked
from .wording import counted, listed, number, sentence

MATCHED = "matched"
_CONTROLS = {TARGET_ALONE: "the target alone", MATCHED: "the repeated target"}
_MOST_SPELT_OUT, _MOST_NAMED = 2, 4  # contrasts in a verdict, with and without their intervals
_MOST_ROWS_WITH_CONTROLS, _MOST_ROWS = 14, 48  # of the figure


class Transfer:
    """Each source against the target alone, and against each control that the study has.

    `ways` has the conditions that are meant to help, each with what it makes of a source's name,
    such as `transliterated {}`. `controls` says in words what the task's own controls train on.
    `only_for` names the one condition that a control matches, if it does not match them all.
    """

    def __init__(
        self,
        grid: Grid[Any],
        measures: Sequence[Measure],
        ways: Mapping[str, str],
        controls: Mapping[str, str],
        only_for: Mapping[str, str] | None = None,
    ) -> None:
        self.grid, self.words = grid, _CONTROLS | dict(controls)
        self.ways, self.only_for = ways, only_for or {}
        self.measures = [measure for measure in measures if measure.samples]
        helped = [cell for cell in grid.runs if cell.has_source and cell.condition not in controls]
        self.cells = [cell for cell in helped if cell.condition in ways] or helped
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
            if self.only_for.get(control, cell.condition) == cell.condition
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

    def as_given(self, source: str, condition: str) -> str:
        """Such as `transliterated russian`."""
        way = self.ways.get(condition, f"{{}} under {condition}")
        return way.replace("{}", source, 1)

    def _as_given(self, cell: Cell) -> Cell:
        return cell._replace(source=self.as_given(cell.source, cell.condition))

    def subject(self, contrast: Contrast) -> str:
        """Such as `czech for slovak with 50 examples`."""
        cell, measure = contrast.cell, f" on {contrast.measure.phrase}" * (len(self.measures) > 1)
        return self.grid.source_in_words(self._as_given(cell)) + self.grid.where(cell) + measure

    def control(self, family: Sequence[Contrast]) -> str:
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
        if len(self.gains) <= _MOST_SPELT_OUT:
            answer = "; ".join(f"adding {self.subject(c)} {_effect(c)}" for c in self.gains)
        else:
            answer = f"adding a source {effects(self.gains)}{self._extremes()}"
        if self.base == MATCHED:
            opening += f"against {self.control(self.gains)}, "
        sentences = [sentence(opening + answer)]
        if matched := [each for each in self.controls if each.other.condition == MATCHED]:
            is_single = len(self.gains) == len(matched) == 1
            effect = f"it {_effect(matched[0])}" if is_single else f"a source {effects(matched)}"
            sentences.append(f"Against {self.control(matched)}, {effect}.")
        return " ".join(sentences)

    def _extremes(self) -> str:
        """The largest gain and loss. If nothing is significant, the whole range instead."""
        ordered = sorted(self.gains, key=lambda each: -each.result.value)
        gains, losses = tally(ordered)
        if not gains and not losses:
            ends = sorted((ordered[0], ordered[-1]), key=lambda each: each.point.value)
            return f" ({' to '.join(dict.fromkeys(each.difference for each in ends))})"
        clauses = [self._largest_gains(ordered)] if gains else []
        if losses:
            clauses.append(f"the largest loss is from {self._with_size(ordered[-1])}")
        return "".join(f"; {clause}" for clause in clauses)

    def _largest_gains(self, ordered: Sequence[Contrast]) -> str:
        """Each target's, if that makes a short list."""
        by_target = grouped(ordered, lambda each: each.cell.target)
        if not 1 < len(by_target) <= _MOST_NAMED or len(grouped(ordered, _setting)) > 1:
            return f"the largest gain is from {self._with_size(ordered[0])}"
        bests = [own[0] for own in by_target.values() if own[0].result.value > 0]
        cases = [
            f"{each.cell.target}{' gains most' * (each is bests[0])} from "
            f"{self.grid.source_in_words(self._as_given(each.cell))} ({_size(each)})"
            for each in bests
        ]
        return listed(cases, most=_MOST_NAMED)

    def _with_size(self, contrast: Contrast) -> str:
        return f"{self.subject(contrast)} ({_size(contrast)})"

    def caveats(self) -> list[str]:
        """Where a source helps, but is not shown to beat a control."""
        helping = {(each.measure.name, each.cell) for each in self.gains if each.direction > 0}
        checks = (each for each in self.controls if (each.measure.name, each.cell) in helping)
        caveats = []
        for control, family in grouped(checks, lambda each: each.other.condition).items():
            if not (unproven := [each for each in family if each.direction <= 0]):
                continue
            worst = min(unproven, key=lambda each: (each.direction, each.result.value))
            does = "does as well" if worst.result.value <= 0 else "may do as well"
            does = "does better" if worst.direction < 0 else does
            case = f"{self.subject(worst)} gives {worst.figures(judged=True)}"
            if len(unproven) > 1:
                share = f"{len(family) - len(unproven) or 'none'} of the {len(family):,} gains"
                case = f"{share} stay significant. At worst, {case}"
            caveats.append(f"A control {does}. Against {self.words[control]} ({control}), {case}.")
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
            extents = []
            for own in grouped(unseen, lambda each: each.measure.name).values():
                size, measure = float(np.median([c.detectable for c in own])), own[0].measure
                extent = f"under {number(size)}{measure.unit}" if size < 100 else "of any size"
                extents.append(extent + f" on {measure.phrase}" * (len(self.measures) > 1))
            limits.append(f"The study could easily miss a gain {listed(extents)}.")
        return limits

    def tables(self, prefix: str = "", subject: str = "Transfer") -> list[Table]:
        note = ""
        if any(self.grid.has_more_updates(each.cell, each.other) for each in self.gains):
            note = "A source also brings more updates, which a contrast with none includes."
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
                    self.grid.source(self._as_given(each.cell)),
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


def _setting(contrast: Contrast) -> tuple[Cell, str]:
    """All that a contrast is for, but its target."""
    return contrast.cell.alone._replace(target=""), contrast.measure.name


def _size(contrast: Contrast) -> str:
    return contrast.difference + ", not significant" * (not contrast.direction)


def _effect(contrast: Contrast) -> str:
    if contrast.direction:
        return f"{'helps' if contrast.direction > 0 else 'hurts'}: {contrast.figures()}"
    if contrast.p_value is None:
        reason = (
            "cannot be tested" if contrast.result.has_run_variance else "one seed cannot confirm"
        )
        return f"gives {contrast.figures()}, which {reason}"
    return f"gives {contrast.figures()}, which is {contrast.verdict}"


def effects(family: Sequence[Contrast]) -> str:
    """A family's outcome, to follow the subject of a sentence."""
    gains, losses = tally(family)
    comparisons = counted(len(family), "comparison")
    if all(each.p_value is None for each in family):
        return f"cannot be tested in any of {comparisons}"
    if not gains and not losses:
        return f"has no significant effect in any of {comparisons}"
    if not gains:
        return f"significantly hurts in {losses:,} of {comparisons} and helps in none"
    hurts = f" and hurts in {losses:,}" * bool(losses)
    return f"significantly helps in {gains:,} of {comparisons}{hurts}"
