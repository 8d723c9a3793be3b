"""Scoring a finished inflection run, and saving its predictions and what the report shows."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from ..io.files import FORMAT_VERSION, write_json, write_text
from ..studies import records
from .analysis import attention_map, twins
from .cells import write_cells
from .job import TrainedInflector
from .prediction import Candidate, predict
from .recipes.hallucination import find_vowels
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
    """Also writes the files that lie beside the model in `folder`."""
    model, tokenizer, facts, unweighted = trained
    target = training.target
    lexicon = sorted({(row.lemma, row.form, row.typed_tags) for row in target})
    write_json(folder / records.LEXICON, {"format_version": FORMAT_VERSION, "rows": lexicon})
    write_cells(folder, target)
    if training.cipher:
        write_json(folder / records.CIPHER, training.cipher)
    guesses = _best_forms(model, tokenizer, held_out)
    scores = _scores(held_out, guesses, target)
    fields: dict[str, Any] = {
        **scores,
        **facts,
        "languages": list(dict.fromkeys(row.language for row in training.rows)),
        "example": made_up_example(target, chain(training.source, *held_out.values())),
    }
    if not held_out:
        return InflectionResults(**fields)
    if unweighted is not None:
        fields["unweighted"] = _scores(
            held_out, _best_forms(unweighted, tokenizer, held_out), target
        )

    lines = ["split\tlemma\ttags\tform\tprediction\tprobability\tcorrect"]
    for split, rows in held_out.items():
        marked = list(zip(rows, guesses[split], scores[f"{split}_outcomes"], strict=True))
        lines += [
            f"{split}\t{row.lemma}\t{';'.join(row.tags)}\t{row.form}\t{form}\t{chance:.4g}\t{right}"
            for row, (form, chance, _), right in marked
        ]
    write_text(folder / records.PREDICTIONS, "\n".join(lines) + "\n")
    # What follows is about the last split: test if there is one.
    errors = [
        [row.lemma, ";".join(row.tags), row.form, best.form]
        for row, best, right in marked
        if right == "0"
    ]
    analysis = {
        "format_version": FORMAT_VERSION,
        "errors": errors[:_EXAMPLES_SHOWN],
        "attention": attention_map(model, tokenizer, rows[0], guesses[split][0].form),
        "twins": twins(model, tokenizer, training),
    }
    write_json(folder / records.ANALYSIS, analysis)
    return InflectionResults(**fields)


def _best_forms(
    model: Any, tokenizer: Any, held_out: dict[str, list[Row]]
) -> dict[str, list[Candidate]]:
    return {
        split: [best for (best,) in predict(model, tokenizer, rows)]
        for split, rows in held_out.items()
    }


def _scores(
    held_out: dict[str, list[Row]], guesses: dict[str, list[Candidate]], target: list[Row]
) -> dict[str, Any]:
    """The fields of `Scores`. Those without a split in their name are of the last one."""
    fields: dict[str, Any] = {"dev_accuracy": None, "test_accuracy": None}
    for split, rows in held_out.items():
        fields |= split_scores(split, rows, [best.form for best in guesses[split]], target)
        fields["groups"] = _by_novelty(target, rows, fields[f"{split}_outcomes"])
        fields["cut_off"] = sum(best.cut_off for best in guesses[split])
    return fields


def made_up_example(target: Sequence[Row], others: Iterable[Row]) -> list[str]:
    """A lemma and a bundle for the model's card, which must show none of the user's words.

    The lemma has a common ending after the commonest consonants and vowel.
    """
    ((tags, _),) = Counter(row.tags for row in target).most_common(1)
    lemmas = [row.lemma for row in target if row.tags == tags]
    ((ending, _),) = Counter(lemma[1:][-2:].strip() for lemma in lemmas).most_common(1)
    vowels = find_vowels(row.lemma for row in target)
    counts = Counter("".join(row.lemma for row in target).replace(" ", ""))
    letters = [letter for letter, _ in counts.most_common()]
    vowel = next((letter for letter in letters if letter in vowels), letters[0])
    consonants = [letter for letter in letters if letter not in vowels] or letters
    syllable = consonants[:2][-1] + vowel
    lemma = syllable + consonants[0] + ending
    taken = {word for row in chain(target, others) for word in (row.lemma, row.form)}
    while lemma in taken:
        lemma = syllable + lemma
    return [lemma, ";".join(tags)]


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
