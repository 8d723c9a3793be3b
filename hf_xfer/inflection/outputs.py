"""Scoring a finished inflection run, and saving its predictions and what the report shows."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from ..io.files import FORMAT_VERSION, write_json, write_text
from ..studies import records
from .analysis import attention_map, twins
from .job import TrainedInflector
from .prediction import predict
from .records import InflectionResults
from .scores import split_scores
from .training_rows import TrainingRows
from .word_lists import Row

_EXAMPLES_SHOWN = 8


def score_run(
    trained: TrainedInflector,
    training: TrainingRows,
    held_out: dict[str, list[Row]],
    folder: Path,
) -> InflectionResults:
    model, tokenizer, facts = trained
    lexicon = sorted({(row.lemma, row.form, row.typed_tags) for row in training.target})
    write_json(folder / records.LEXICON, {"format_version": FORMAT_VERSION, "rows": lexicon})
    if training.cipher:
        write_json(folder / records.CIPHER, training.cipher)
    example = training.target[0]
    fields: dict[str, Any] = {
        "dev_accuracy": None,
        "test_accuracy": None,
        **facts,
        "languages": list(dict.fromkeys(row.language for row in training.rows)),
        "example": [example.lemma, ";".join(example.tags)],
    }
    if not held_out:
        return InflectionResults(**fields)

    lines = ["split\tlemma\ttags\tform\tprediction\tprobability\tcorrect"]
    for split, rows in held_out.items():
        best = [candidates[0] for candidates in predict(model, tokenizer, rows)]
        forms = [candidate.form for candidate in best]
        fields |= split_scores(split, rows, forms, training.target)
        outcomes = fields[f"{split}_outcomes"]
        lines += [
            f"{split}\t{row.lemma}\t{';'.join(row.tags)}\t{row.form}\t{form}\t{chance:.4g}\t{right}"
            for row, (form, chance, _), right in zip(rows, best, outcomes, strict=True)
        ]
    write_text(folder / records.PREDICTIONS, "\n".join(lines) + "\n")
    # What follows is about the last split: test if there is one.
    fields["groups"] = _by_novelty(training.target, rows, outcomes)
    fields["cut_off"] = sum(candidate.cut_off for candidate in best)
    errors = [
        (row, form) for row, form, right in zip(rows, forms, outcomes, strict=True) if right == "0"
    ]
    analysis = {
        "format_version": FORMAT_VERSION,
        "errors": [
            [r.lemma, ";".join(r.tags), r.form, form] for r, form in errors[:_EXAMPLES_SHOWN]
        ],
        "attention": attention_map(model, tokenizer, rows[0], forms[0]),
        "twins": twins(model, tokenizer, training),
    }
    write_json(folder / records.ANALYSIS, analysis)
    return InflectionResults(**fields)


def _by_novelty(target: list[Row], rows: list[Row], outcomes: str) -> dict[str, list[int]]:
    """Right answers and items, by whether the target's training rows have the lemma or bundle."""
    lemmas, bundles = {row.lemma for row in target}, {row.tags for row in target}
    groups: dict[str, list[int]] = defaultdict(lambda: [0, 0])
    for row, right in zip(rows, outcomes, strict=True):
        if right == "-":
            continue
        for kind, is_seen in (("lemma", row.lemma in lemmas), ("bundle", row.tags in bundles)):
            counts = groups[f"{'seen' if is_seen else 'unseen'} {kind}"]
            counts[0] += int(right)
            counts[1] += 1
    return dict(groups)
