"""What a study needs to know of an experimental condition."""

from dataclasses import dataclass

TARGET_ALONE = "none"


@dataclass(frozen=True, kw_only=True)
class Condition:
    """Each task's subclass adds what the condition does to the training data."""

    name: str  # the same for all spellings of one condition
    description: str  # what the model trains on, as a phrase
    # A control takes only the source's size, so one run serves all sources of that size.
    reads_source: bool = True
