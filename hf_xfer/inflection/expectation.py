"""What accuracy to expect of a new inflector, and how `train` says so."""

from collections.abc import Sequence

import numpy as np
from pydantic import JsonValue

from .calibration import Verdict
from .records import InflectionRecord

_TAIL = 0.025  # on each side of a 95% interval
_FEW_LEMMAS = 20
# Six lemmas may all be regular and agree perfectly, and the seventh not. So however alike they are,
# each counts as no more than so many independent rows.
_MOST_ROWS_A_LEMMA = 2


def accuracy_of(verdicts: Sequence[Verdict]) -> float:
    right = sum(verdict.weight for verdict in verdicts if verdict.is_right)
    return right / sum(verdict.weight for verdict in verdicts)


def with_better_odds(verdicts: Sequence[Verdict], factor: float) -> list[Verdict]:
    """Weighted so that the odds of being right are `factor` times what they were."""
    scale = 1 / (1 + (factor - 1) * accuracy_of(verdicts)) if verdicts else 1
    return [
        verdict._replace(weight=verdict.weight * scale * (factor if verdict.is_right else 1))
        for verdict in verdicts
    ]


def accuracy_range(verdicts: Sequence[Verdict]) -> list[float]:
    """A 95% interval that allows for the forms of a lemma being right or wrong together.

    It is Clopper and Pearson's, for as many independent rows as would vary as much as these
    (Korn & Graubard 1998). That number lies between the number of lemmas and twice that.
    """
    from scipy.special import betaincinv, stdtrit

    labels = np.unique([verdict.group for verdict in verdicts], return_inverse=True)[1]
    rows, groups, accuracy = len(labels), int(labels.max()) + 1, accuracy_of(verdicts)
    errors = [verdict.weight * (verdict.is_right - accuracy) for verdict in verdicts]
    size = float(groups)
    if groups > 1 and (spread := (np.bincount(labels, errors) ** 2).sum()):
        variance = spread / rows**2 * groups / (groups - 1)
        doubt = (stdtrit(groups - 1, _TAIL) / stdtrit(rows - 1, _TAIL)) ** 2
        most = min(rows, _MOST_ROWS_A_LEMMA * groups)
        size = float(np.clip(accuracy * (1 - accuracy) / variance / doubt, groups, most))
    hits, misses = size * accuracy, size * (1 - accuracy)
    low = betaincinv(hits, misses + 1, _TAIL) if hits else 0
    high = betaincinv(hits + 1, misses, 1 - _TAIL) if misses else 1
    return [round(float(low), 4), round(float(high), 4)]


def promises(new: Sequence[Verdict], known: Sequence[Verdict]) -> dict[str, JsonValue]:
    """A record's fields, from the verdicts on new lemmas and on new cells of known lemmas."""
    fields: dict[str, JsonValue] = {"held_out_lemmas": len({verdict.group for verdict in new})}
    for name, verdicts in (("held_out", new), ("known_lemma", known)):
        fields[f"{name}_items"] = len(verdicts)
        fields[f"{name}_accuracy"] = accuracy_of(verdicts) if verdicts else None
        fields[f"{name}_range"] = [*accuracy_range(verdicts)] if verdicts else None
    return fields


def expectation(record: InflectionRecord) -> str:
    sentences = [f"Training stopped at {record.stopping}."]
    if record.dev_accuracy is not None:
        sentences.append(f"Dev accuracy is {record.dev_accuracy:.1%}.")
    if record.held_out_range:
        low, high = record.held_out_range
        lemmas = f"{record.held_out_lemmas:,} lemma{'s' * (record.held_out_lemmas != 1)}"
        sentences.append(
            f"Expect an accuracy of about {record.held_out_accuracy:.0%} on new lemmas "
            f"({low:.0%} to {high:.0%}, from {record.held_out_items:,} held-out rows of {lemmas})."
        )
        if record.held_out_lemmas < _FEW_LEMMAS:
            sentences.append("More lemmas would narrow that range.")
    elif record.known_lemma_range:
        sentences.append("One lemma cannot show how well the model does on others.")
    elif record.dev_accuracy is None:
        sentences.append("Give --dev to learn what accuracy to expect.")
    if record.known_lemma_range:
        low, high = record.known_lemma_range
        sentences.append(
            f"On new cells of the lemmas in your list, expect about "
            f"{record.known_lemma_accuracy:.0%} ({low:.0%} to {high:.0%})."
        )
    if record.source_weight is not None and record.source_size:
        sentences.append(f"Held-out rows gave the source a weight of {record.source_weight:.0%}.")
    if record.spelling_weight is not None:
        sentences.append(
            "The plain words helped on held-out rows, and the model uses them."
            if record.spelling_weight
            else "The plain words did not help on held-out rows, so the model leaves them out."
        )
    return " ".join(sentences)
