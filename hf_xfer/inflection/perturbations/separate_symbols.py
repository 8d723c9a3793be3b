"""Separate embeddings give the model no information about which symbols two languages share."""

from dataclasses import replace

from ...studies.runs import Run
from ..training_rows import TrainingRows, letters_of, tags_of
from .base import Graded, Perturbation


class _Separate(Graded):
    is_random, changes_vocabulary = False, True

    def still_shared(self, in_both: set[str], seed: int) -> frozenset[str]:
        return frozenset(in_both.difference(self.chosen(in_both, seed)))


class SeparateLetters(_Separate):
    name, symbols, order = "l-emb", "letters", 3
    description = "separate letter symbols for each language"

    def apply(self, training: TrainingRows, run: Run) -> TrainingRows:
        in_both = letters_of(training.target) & letters_of(training.source)
        return replace(training, shared_letters=self.still_shared(in_both, run.seed))


class SeparateTags(_Separate):
    name, symbols, order = "t-emb", "tags", 4
    description = "separate tag symbols for each language"

    def apply(self, training: TrainingRows, run: Run) -> TrainingRows:
        in_both = tags_of(training.target) & tags_of(training.source)
        return replace(training, shared_tags=self.still_shared(in_both, run.seed))


class Separator(Perturbation):
    name, order = "sep", 5
    description = "a separator between the tags and the letters"
    is_random, keeps_size, changes_vocabulary = False, True, True

    def apply(self, training: TrainingRows, run: Run) -> TrainingRows:
        return replace(training, has_separator=True)
