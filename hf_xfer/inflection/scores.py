"""How forms are scored. Studies, commands and `evaluate` modules all use these rules."""

from collections import defaultdict
from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from ..io.tables import clean
from ..studies.records import outcome_string
from .word_lists import Row


def accepted_forms(rows: Sequence[Row]) -> list[list[str]]:
    """For each row, every form that the list gives for its lemma and tags."""
    forms = defaultdict(list)
    for row in rows:
        forms[row.cell].append(row.form)
    return [forms[row.cell] for row in rows]


def edit_distances(predictions: Sequence[str], references: Sequence[Sequence[str]]) -> list[int]:
    """From each prediction to the nearest accepted form. Zero means right."""
    return [
        min(Levenshtein.distance(clean(prediction), clean(form)) for form in forms)
        for prediction, forms in zip(predictions, references, strict=True)
    ]


def inflection_scores(distances: Sequence[int]) -> dict[str, float]:
    return {
        "accuracy": sum(distance == 0 for distance in distances) / len(distances),
        "edit_distance": sum(distances) / len(distances),
    }


def split_scores(
    split: str, rows: Sequence[Row], forms: Sequence[str], training: Sequence[Row]
) -> dict[str, float | str]:
    """A record's fields for one split. Rows whose cell is in `training` are left out."""
    trained_on = {row.cell for row in training}
    distances = [
        None if row.cell in trained_on else distance
        for row, distance in zip(rows, edit_distances(forms, accepted_forms(rows)), strict=True)
    ]
    scores: dict[str, float | str] = {
        **inflection_scores([distance for distance in distances if distance is not None]),
        "outcomes": outcome_string(None if each is None else each == 0 for each in distances),
    }
    return {f"{split}_{name}": value for name, value in scores.items()}
