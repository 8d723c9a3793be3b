"""The settings of every recipe that has a vocabulary of whole words."""

from typing import Annotated, Literal

from pydantic import Field

from ...studies.settings import Settings


class WordSettings(Settings):
    vocab_size: Annotated[int, Field(gt=0, le=2_000_000)] = 50_000  # words of each language
    vocabulary: Literal["disjoint", "shared"] | Annotated[float, Field(ge=0, le=1)] = "disjoint"

    @property
    def overlap(self) -> float:
        """The share of the words spelt alike in two languages that are one entry."""
        if isinstance(self.vocabulary, str):
            return float(self.vocabulary == "shared")
        return self.vocabulary
