"""The interface of a perturbation."""

import copy
import random
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Self

from ...errors import UserError
from ...io.files import digest
from ...studies.runs import Run
from ...studies.users_code import code_digest
from ..training_rows import TrainingRows


class Perturbation(ABC):
    """One change to what a run trains on. Conditions combine them, as in `l-ciph+t-emb`."""

    name: str
    description: str  # what the model trains on, as a phrase
    # Combined perturbations apply in this order, however they are written. Equal ones apply as
    # written, because changes to the same rows need not commute.
    order = 0
    reads_source = True  # false for a control, which takes only the source's size
    stands_alone = False  # it leaves no source for another to perturb
    is_random = True  # the seed changes its effect
    keeps_size = False  # it surely leaves `run.source_size` rows, so planning need not apply it
    changes_vocabulary = False  # it cannot apply to a model with a tokenizer of its own

    @property
    def spelling(self) -> str:
        """The name with its parameter, if it has one."""
        return self.name

    def with_parameter(self, text: str) -> Self:
        """The perturbation that `NAME:TEXT` stands for."""
        raise UserError(f"'{self.name}' has no strength. Remove ':{text}'.")

    def fingerprint(self) -> str:
        """A digest of any code from outside hf-xfer. A folder never mixes two versions of it."""
        if type(self).__module__.startswith("hf_xfer."):
            return ""
        return digest([code_digest(self.apply), self.description])

    @abstractmethod
    def apply(self, training: TrainingRows, run: Run) -> TrainingRows:
        """Any randomness must follow from `run.seed`."""


class Graded(Perturbation):
    """A perturbation whose strength is the share of the symbols that it touches."""

    keeps_size = True
    strength = 1.0
    symbols: str  # "letters" or "tags"

    @property
    def spelling(self) -> str:
        return self.name if self.strength == 1 else f"{self.name}:{self.strength:g}"

    def with_parameter(self, text: str) -> Self:
        weaker = copy.copy(self)
        try:
            weaker.strength = float(f"{float(text):g}")  # as its spelling will give it
        except ValueError:
            weaker.strength = -1
        if not 0 <= weaker.strength <= 1:
            raise UserError(f"a strength is from 0 to 1, as in {self.name}:0.5, not '{text}'.")
        if weaker.strength < 1:
            weaker.is_random = True
            weaker.description += f", for a random {weaker.strength * 100:g}% of the {self.symbols}"
        return weaker

    def chosen(self, symbols: Iterable[str], seed: int, fewest: int = 0) -> list[str]:
        """The symbols to touch. For one seed, those of a lower strength are among a higher's."""
        ordered = sorted(symbols)
        random.Random(f"chosen {self.symbols} {seed}").shuffle(ordered)
        return ordered[: max(fewest, round(self.strength * len(ordered)))] if self.strength else []
