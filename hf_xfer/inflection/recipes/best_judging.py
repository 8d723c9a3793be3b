"""From the trained members of a `best` run to its model: their weights, and what to expect."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from pydantic import JsonValue

from ...models.letter_model import LetterModel
from ...models.modeling_inflector import RERANKED_FORMS
from ..calibration import Floats, Verdict, fit_calibration, mixing_weight
from ..expectation import promises, with_better_odds
from ..job import TrainedInflector
from ..likelihood import log_probabilities
from ..precedents import Precedents
from ..prediction import predict
from ..scores import accepted_forms
from ..training_rows import letters_of, tags_of
from ..word_lists import Row
from .best import fold_count, members_per_fold, steps_per_epoch
from .best_members import Member, judged_epoch
from .best_spelling import count_letter_model, spelling_weights

# Builds the mixture of some members, from each one's place in the run and its share.
Mixer = Callable[[dict[int, float]], Any]
_MOST_DEV_ROWS = 2_000  # more would change the weights and the calibration little
# A list of few lemmas is judged by single members, part of the way through training. On new lemmas
# the finished ensemble had 1.2 to 2.2 times their odds of being right, in six samples for tuning.
_ENSEMBLE_ODDS = 1.65
_FIRST_STAND_IN = 0xF0000  # private-use letters, which no vocabulary has


class Shares(NamedTuple):
    """How the kinds of members are weighted."""

    source: float  # of those that read the source
    inventing: float  # among the others: of those whose made-up rows have invented stems

    def of(self, member: Member) -> tuple[str, float]:
        """The member's kind, and the share of all members of that kind."""
        if member.reads_source:
            return "source", self.source
        if member.style.invented:
            return "inventing", (1 - self.source) * self.inventing
        return "swapping", (1 - self.source) * (1 - self.inventing)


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

    def model(self, shares: Shares) -> Any:
        """Their mixture. If they lack one of the two styles, the other stands in for it."""
        styles = {bool(m.style.invented) for m in self.members.values() if not m.reads_source}
        if len(styles) == 1:
            shares = shares._replace(inventing=styles.pop())
        kinds = {at: shares.of(member) for at, member in self.members.items()}
        sizes = Counter(kind for kind, _ in kinds.values())
        return self.mix({at: share / sizes[kind] for at, (kind, share) in kinds.items() if share})


def judge(members: list[Member], tokenizer: Any, final: Mixer, early: Mixer) -> TrainedInflector:
    """`early` mixes the members as they were before they learnt their folds."""
    job, dev = members[0].job, members[0].job.dev[:_MOST_DEV_ROWS]
    everyone = Trial(dict(enumerate(members)), final, job.training.target, dev, dev)
    folds = [_fold_trial(members, index, early) for index in range(fold_count(job))]
    trials = [trial for trial in (everyone, *folds) if trial.rows]
    shares = _fitted_shares(trials, tokenizer, bool(job.training.source))
    spelling = _fitted_spelling(trials, shares, tokenizer, job.words) if job.words else None

    def finished(trial: Trial, shares: Shares = shares) -> Any:
        model = trial.model(shares)
        if spelling:
            model.use_spelling(*spelling)
        return model

    model = finished(everyone)
    judged = [(fold, finished(fold)) for fold in folds if fold.rows]
    precedents = Precedents(job.training.target if judged else [])
    new_in_dev, known = (_verdicts(everyone, model, tokenizer, each) for each in (False, True))
    new_in_folds = _fold_verdicts(judged, tokenizer, False, precedents)
    known += _fold_verdicts(judged, tokenizer, True, precedents)
    model.config.calibration, error = fit_calibration(new_in_dev + new_in_folds)
    model.config.known_lemma_calibration, _ = fit_calibration(known)
    if members_per_fold(job) == 1 and job.settings.members > 1:
        new_in_folds = with_better_odds(new_in_folds, _ENSEMBLE_ODDS)
    updates = job.settings.epochs * steps_per_epoch(job)
    facts: dict[str, JsonValue] = {
        "stopping": f"the end of a fixed schedule of {updates:,} updates",
        "source_weight": shares.source,
        "calibration_error": error,
        **promises(new_in_dev + new_in_folds, known),
    }
    if job.words:
        facts["spelling_weight"] = spelling[1][0] if spelling else 0.0
    unweighted = finished(everyone, shares._replace(source=1)) if job.training.source else None
    return TrainedInflector(model, tokenizer, facts, unweighted)


def _fitted_shares(trials: list[Trial], tokenizer: Any, has_source: bool) -> Shares:
    def chances(shares: Shares) -> Floats:
        found = (log_probabilities(t.model(shares), tokenizer, t.as_read) for t in trials)
        return np.exp(list(chain.from_iterable(found)))

    swapping, inventing = chances(Shares(0, 0)), chances(Shares(0, 1))
    style = mixing_weight(swapping, inventing, caution=1)
    alone = (1 - style) * swapping + style * inventing
    return Shares(mixing_weight(alone, chances(Shares(1, 0))) if has_source else 0.0, style)


def _fitted_spelling(
    trials: list[Trial], shares: Shares, tokenizer: Any, words: Sequence[str]
) -> tuple[LetterModel, list[float]] | None:
    search: dict[str, Any] = {"beams": RERANKED_FORMS, "n_best": RERANKED_FORMS}
    guesses = [
        forms for t in trials for forms in predict(t.model(shares), tokenizer, t.as_read, **search)
    ]
    accepted = [forms for trial in trials for forms in accepted_forms(trial.as_read)]
    letter_model = count_letter_model(words, tokenizer)
    weights = spelling_weights(letter_model, tokenizer, guesses, accepted)
    return (letter_model, weights) if weights else None


def _fold_trial(members: list[Member], index: int, early: Mixer) -> Trial:
    own = {at: member for at, member in enumerate(members) if member.fold_index == index}
    member = max(own.values(), key=lambda each: each.reads_source)  # it has seen the most
    target, rows = member.job.training.target, member.rows
    held_out = [row for row in target if member.fold.holds(row)]
    usable = [rows[at] for at in member.usable(judged_epoch(member.job))] if held_out else []
    kept = [row for row in target if not member.fold.holds(row)]
    return Trial(own, early, kept, held_out, _as_new(held_out, usable))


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


def _verdicts(trial: Trial, model: Any, tokenizer: Any, is_known: bool) -> list[Verdict]:
    rows, tags = [trial.as_read[at] for at in trial.places(is_known)], tags_of(trial.seen)
    guesses = predict(model, tokenizer, rows) if rows else []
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
    folds: list[tuple[Trial, Any]], tokenizer: Any, is_known: bool, precedents: Precedents
) -> list[Verdict]:
    """Weighted so that they speak for the finished model, which has learnt the folds too."""
    verdicts: list[Verdict] = []
    levels: list[int] = []
    for fold, model in folds:
        verdicts += _verdicts(fold, model, tokenizer, is_known)
        levels += precedents.levels([fold.rows[at] for at in fold.places(is_known)], fold.seen)
    counts = precedents.weights(levels, of_new_lemmas=not is_known)
    return [verdict._replace(weight=count) for verdict, count in zip(verdicts, counts, strict=True)]
