"""Controls put something else in the source's place, to show what a source is needed for."""

import random
from dataclasses import replace

from ...studies.condition import TARGET_ALONE
from ...studies.runs import Run
from ..training_rows import TrainingRows, letters_of
from ..word_lists import Row
from .base import Perturbation

COPY_LANGUAGE, COPY_TAG = "<copy>", "COPY"


class _Control(Perturbation):
    order, reads_source, keeps_size = -1, False, True


class TargetAlone(_Control):
    name, description = TARGET_ALONE, "the target alone"
    stands_alone, is_random = True, False

    def apply(self, training: TrainingRows, run: Run) -> TrainingRows:
        return replace(training, source=[])


class Matched(_Control):
    name, description = "matched", "the target alone, repeated to fill the source's place"
    stands_alone, is_random = True, False

    def apply(self, training: TrainingRows, run: Run) -> TrainingRows:
        target = training.target
        return replace(training, source=[target[i % len(target)] for i in range(run.source_size)])


class Copy(_Control):
    name, description = "copy", "random strings that map to themselves, in the source's place"

    def apply(self, training: TrainingRows, run: Run) -> TrainingRows:
        """The strings have the target's letters, and the lengths of its forms."""
        rng, target = random.Random(f"copy {run.seed}"), training.target
        alphabet = sorted(letters_of(target) - {" "})
        words = (
            "".join(rng.choices(alphabet, k=len(rng.choice(target).form)))
            for _ in range(run.source_size)
        )
        return replace(training, source=[Row(w, w, (COPY_TAG,), COPY_LANGUAGE) for w in words])
