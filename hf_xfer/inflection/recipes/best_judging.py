"""From the trained members of a `best` run to its model: their weights, and what to expect."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from pydantic import JsonValue

from ..calibration import Verdict, fit_calibration, source_weight
from ..expectation import promises
from ..job import TrainedInflector
from ..likelihood import log_probabilities
from ..precedents import Precedents
from ..prediction import predict
from ..scores import accepted_forms
from ..training_rows import letters_of, tags_of
from ..word_lists import Row
from .best import steps_per_epoch
from .best_members import Member, judged_epoch

# Builds the mixture of some members, from each one's place in the run and its share.
Mixer = Callable[[dict[int, float]], Any]
_FIRST_STAND_IN = 0xF0000  # private-use letters, which no vocabulary has


class Trial(NamedTuple):
    """Rows that some members have not seen."""

    members: dict[int, Member]  # by their place in the run
    mix: Mixer
    seen: list[Row]  # the target rows that they have trained on
    rows: list[Row]
    as_read: list[Row]  # `rows`, with what they have never seen made unknown

    def places(self, is_known: bool) -> list[int]:
        """Where the rows of known lemmas are, or those of new ones."""
        lemmas = {row.lemma for row in self.seen}
        return [at for at, row in enumerate(self.rows) if (row.lemma in lemmas) == is_known]

    def model(self, weight: float) -> Any:
        """Their mixture, of which `weight` goes to those that read the source."""
        shares = {at: weight if m.reads_source else 1 - weight for at, m in self.members.items()}
        total = sum(shares.values())
        return self.mix({at: share / total for at, share in shares.items() if share > 0})


def judge(members: list[Member], tokenizer: Any, final: Mixer, early: Mixer) -> TrainedInflector:
    """`early` mixes the members as they were before they learnt their folds."""
    job = members[0].job
    everyone = Trial(dict(enumerate(members)), final, job.training.target, job.dev, job.dev)
    folds = [_fold_trial(members, index, early) for index in range(job.settings.members)]
    trials = [trial for trial in (everyone, *folds) if trial.rows]
    weight = 0.0
    if job.training.source:
        alone, helped = (
            np.array(
                [x for t in trials for x in log_probabilities(t.model(share), tokenizer, t.as_read)]
            )
            for share in (0, 1)
        )
        weight = source_weight(alone, helped)
    precedents = Precedents(job.training.target if any(fold.rows for fold in folds) else [])
    new, known = (
        _verdicts(everyone, weight, tokenizer, is_known)
        + _fold_verdicts(folds, weight, tokenizer, is_known, precedents)
        for is_known in (False, True)
    )
    model = everyone.model(weight)
    model.config.calibration, error = fit_calibration(new)
    model.config.known_lemma_calibration, _ = fit_calibration(known)
    updates = job.settings.epochs * steps_per_epoch(job)
    facts: dict[str, JsonValue] = {
        "stopping": f"the end of a fixed schedule of {updates:,} updates",
        "source_weight": weight,
        "calibration_error": error,
        **promises(new, known),
    }
    unweighted = everyone.model(1) if job.training.source else None
    return TrainedInflector(model, tokenizer, facts, unweighted)


def _fold_trial(members: list[Member], index: int, early: Mixer) -> Trial:
    twins = {at: member for at, member in enumerate(members) if member.index == index}
    member = twins[max(twins)]  # the one that reads the source, if there is one
    target, rows = member.job.training.target, member.rows
    usable = [rows[at] for at in member.usable(judged_epoch(member.job))]
    kept = [row for row in target if not member.fold.holds(row)]
    held_out = [row for row in target if member.fold.holds(row)]
    return Trial(twins, early, kept, held_out, _as_new(held_out, usable))


def _as_new(rows: list[Row], seen: list[Row]) -> list[Row]:
    """`rows` as a model would read them if its vocabulary came from `seen` alone.

    It would copy the other letters and ignore the other tags. Here it has untrained weights for
    them, so those letters get stand-ins and those tags are dropped.
    """
    letters, tags = letters_of(rows) - letters_of(seen), tags_of(seen)
    table = {ord(letter): _FIRST_STAND_IN + ord(letter) % 0xFFFE for letter in letters}
    return [
        row._replace(
            lemma=row.lemma.translate(table),
            form=row.form.translate(table),
            # A tag that no vocabulary has is ignored, and still keeps two cells apart.
            tags=tuple(tag if tag in tags else f"{tag} unseen" for tag in row.tags),
        )
        for row in rows
    ]


def _verdicts(trial: Trial, weight: float, tokenizer: Any, is_known: bool) -> list[Verdict]:
    rows, tags = [trial.as_read[at] for at in trial.places(is_known)], tags_of(trial.seen)
    guesses = predict(trial.model(weight), tokenizer, rows) if rows else []
    return [
        Verdict(
            str(row.cell) if is_known else row.lemma,
            best.probability,
            best.form in forms,
            has_unseen_tag=not tags.issuperset(row.tags),
        )
        for row, (best,), forms in zip(rows, guesses, accepted_forms(rows), strict=True)
    ]


def _fold_verdicts(
    folds: list[Trial], weight: float, tokenizer: Any, is_known: bool, precedents: Precedents
) -> list[Verdict]:
    """Weighted so that they speak for the finished model, which has learnt the folds too."""
    verdicts: list[Verdict] = []
    levels: list[int] = []
    for fold in (fold for fold in folds if fold.rows):
        verdicts += _verdicts(fold, weight, tokenizer, is_known)
        levels += precedents.levels([fold.rows[at] for at in fold.places(is_known)], fold.seen)
    counts = precedents.weights(levels, of_new_lemmas=not is_known)
    return [verdict._replace(weight=count) for verdict, count in zip(verdicts, counts, strict=True)]
