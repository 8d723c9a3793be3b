"""The conditions of a language-model study."""

from dataclasses import dataclass

from ..studies.condition import TARGET_ALONE, Condition
from ..studies.registry import Registry


@dataclass(frozen=True, kw_only=True)
class LanguageModelCondition(Condition):
    source_first: bool = False  # a phase on the source, then one on the target
    shuffles_source: bool = False


JOINT = "joint"
CONDITIONS = Registry(
    "a condition of language models",
    LanguageModelCondition(name=TARGET_ALONE, description="the target alone", reads_source=False),
    LanguageModelCondition(
        name=JOINT, description="the source and the oversampled target, mixed by sentence"
    ),
    LanguageModelCondition(
        name="pretrain", description="the source first, then the target", source_first=True
    ),
    LanguageModelCondition(
        name="matched",
        description="the target alone, repeated as often as beside a source",
        reads_source=False,
    ),
    LanguageModelCondition(
        name="shuffled",
        description="the oversampled target, and source sentences with their words in random order",
        shuffles_source=True,
    ),
)
