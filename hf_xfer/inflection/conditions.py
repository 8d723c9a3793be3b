"""An inflection condition: perturbations joined by `+`, such as `l-ciph:0.5+t-emb`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from ..errors import UserError, suggest
from ..studies.condition import Condition
from ..studies.runs import Run
from .perturbations import PERTURBATIONS
from .perturbations.base import Graded, Perturbation
from .training_rows import TrainingRows
from .word_lists import Row

ORIGINAL = "original"
# The paper's names that stand for no perturbation, or for two.
SHORTHANDS = {ORIGINAL: [], "l-emb-sep": ["l-emb", "sep"], "t-emb-sep": ["t-emb", "sep"]}


@dataclass(frozen=True, kw_only=True)
class InflectionCondition(Condition):
    parts: tuple[Perturbation, ...]  # in the order in which they apply

    @property
    def is_random(self) -> bool:
        return any(part.is_random for part in self.parts)

    @property
    def keeps_size(self) -> bool:
        return all(part.keeps_size for part in self.parts)

    @property
    def changes_vocabulary(self) -> bool:
        return any(part.changes_vocabulary for part in self.parts)

    def apply(self, target: list[Row], source: list[Row], run: Run) -> TrainingRows:
        training = TrainingRows(target, source)
        for part in self.parts:
            training = part.apply(training, run)
        return training


def parse_condition(
    text: str, own: Mapping[str, Perturbation] | None = None
) -> InflectionCondition:
    """`own` holds the perturbations that a study defines."""
    words = [word.strip() for word in text.split("+")]
    found: dict[str, Perturbation] = {}
    for word in words:
        name, has_parameter, parameter = word.partition(":")
        if has_parameter and name == ORIGINAL:
            raise UserError(f"'{ORIGINAL}' has no strength. Remove ':{parameter}'.")
        for index, each in enumerate(SHORTHANDS.get(name, [name])):
            part = _find(each, own or {})
            part = part.with_parameter(parameter) if has_parameter and not index else part
            if part.stands_alone and len(words) > 1:
                raise UserError(f"'{each}' has no source to perturb, so it cannot be combined.")
            if found.setdefault(each, part).spelling != part.spelling:
                raise UserError(f"'{text}' gives {each} two strengths. Keep one.")
    active = (part for part in found.values() if not isinstance(part, Graded) or part.strength)
    parts = tuple(sorted(active, key=lambda part: part.order))
    name = re.sub(r"(?<![^+])([lt]-emb)\+sep$", r"\1-sep", "+".join(p.spelling for p in parts))
    return InflectionCondition(
        name=name or ORIGINAL,
        description="; ".join(part.description for part in parts)
        or "the target and the source as they are",
        reads_source=all(part.reads_source for part in parts),
        parts=parts,
    )


def _find(name: str, own: Mapping[str, Perturbation]) -> Perturbation:
    try:
        return own.get(name) or PERTURBATIONS[name]
    except UserError:
        hint = suggest(name, [*SHORTHANDS, *PERTURBATIONS.items, *own])
        raise UserError(f"'{name}' is not a condition. {hint}") from None
