"""Scoring an inflector on a word list."""

import logging

from ..inflection.prediction import with_unseen_symbols
from ..inflection.scores import accepted_forms, edit_distances, inflection_scores
from ..inflection.word_lists import Reading, read_rows
from ..io.sources import Location
from .inflecting import predict_and_warn
from .loading import Loaded, load_lexicon
from .scored_items import Evaluation

log = logging.getLogger(__name__)

_COLUMNS = ["lemma", "form", "tags", "prediction", "correct", "edit_distance", "trained_on"]


def inflector_evaluation(
    model: Location, loaded: Loaded, name: str, reading: Reading, beams: int | None
) -> Evaluation:
    rows = read_rows(name, reading)
    forms = [best.form for (best,) in predict_and_warn(loaded, rows, name, beams, 1)]
    distances = edit_distances(forms, accepted_forms(rows))
    # The lexicon has the target's rows, which say nothing about a source's words spelt alike.
    is_target = loaded.language == getattr(loaded.tokenizer, "languages", [loaded.language])[0]
    lexicon = {row.cell for row in load_lexicon(model)} if is_target else set()
    trained_on = [row.cell in lexicon for row in rows]
    new = [each for each, is_old in zip(distances, trained_on, strict=True) if not is_old]
    if new:
        scores = inflection_scores(new)
        if any(trained_on):
            log.warning("%s: left out %d rows that the model trained on.", name, sum(trained_on))
    else:
        log.warning("%s: the model trained on every row, so this says nothing of new words.", name)
        scores = {f"{key}_on_training_rows": v for key, v in inflection_scores(distances).items()}
    scores |= {
        "n": len(new or rows),
        "coverage": 1.0,  # an inflector answers every row, even one with symbols new to it
        "unseen": len(with_unseen_symbols(loaded.tokenizer, rows, loaded.language)),
        "training_rows": sum(trained_on),
    }
    lines = [
        (row.lemma, row.form, row.typed_tags, form, distance == 0, distance, is_old)
        for row, form, distance, is_old in zip(rows, forms, distances, trained_on, strict=True)
    ]
    return Evaluation(scores, _COLUMNS, lines)
