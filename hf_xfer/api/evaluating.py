"""Scoring a model on a file. Torch is loaded once the arguments have been checked."""

import logging
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from .. import limits
from ..errors import UserError
from ..inflection.word_lists import Reading
from ..io.in_memory import InMemory, is_table
from ..io.sources import Location
from ..io.tables import clean
from ..lm.scores import Surprisal
from ..lm.treebanks import can_fit, held_out_fifth, not_in, read_treebank
from .scored_items import Evaluation, unigram_evaluation

log = logging.getLogger(__name__)

UNIGRAM = "unigram"


def evaluate(
    model: Location,
    file: Any,
    *,
    language: str | None = None,
    beams: int | None = None,
    encoding: str = "utf-8",
    columns: str | None = None,
    items: Location | None = None,
) -> dict[str, Any]:
    """Score an inflector on a word list, or a language model on minimal pairs or running text.

    Args:
        model: A model's folder or Hub id. `unigram` is the baseline that prefers the more frequent
            form of a Gulordava item.
        file: A file, a folder, a data set's name, a `Dataset` or a `DataFrame`.
        language: Which of the model's languages to use. The default is its target.
        beams: The width of an inflector's search.
        encoding: The encoding of text files.
        columns: Which column is which, such as `lemma,tags,form` or `good=yes,bad=no`.
        items: A TSV file to write, with a line for each row or pair.

    Returns:
        For an inflector, `accuracy` and `edit_distance` over the `n` rows that it was not trained
        on. For minimal pairs, `accuracy` over the `n` that the vocabulary covers, and `by_file` for
        a folder. For text, `perplexity` for each of `n` words.

    Example:
        >>> scores = hf_xfer.evaluate("unigram", "gulordava:italian")
        >>> round(scores["accuracy"], 3), scores["n"]
        (0.541, 1190)
    """
    name, reading = _named(file), Reading(encoding, columns)
    if beams is not None and not 1 <= beams <= limits.BEAMS:
        raise UserError(f"--beams goes from 1 to {limits.BEAMS}.")
    if items is not None:
        _check_items(Path(items), name)
    evaluation: Evaluation
    if os.fspath(model) == UNIGRAM and not Path(UNIGRAM).exists():
        if beams is not None or language is not None:
            raise UserError("The unigram baseline takes no --beams or --language. Remove it.")
        evaluation = unigram_evaluation(name, encoding, columns)
    else:
        from .scoring import evaluate_model

        evaluation = evaluate_model(model, name, reading, language, beams, items is not None)
    if items is not None:
        evaluation.write_items(Path(items))
    return evaluation.scores


def _named(file: Any, number: int = 1) -> str:
    name: str = InMemory.of(file, number) if is_table(file) else os.fspath(file)
    return name


def _check_items(path: Path, scored: str) -> None:
    if path.is_dir() or path.suffix.lower() in {".csv", ".xlsx", ".json", ".jsonl", ".parquet"}:
        raise UserError(f"--items {path}: give the name of a TSV file, such as items.tsv.")
    if path.resolve().is_relative_to(Path(scored).resolve()):
        raise UserError(f"--items {path} would change what is being scored. Give another place.")


def surprisal(
    model: Location,
    text: Location | Iterable[str] | Any,
    *,
    language: str | None = None,
    encoding: str = "utf-8",
) -> list[Surprisal]:
    """How unexpected each word is after the words before it in its sentence, in bits.

    Args:
        model: The folder or Hub id of any causal language model.
        text: Running text as `evaluate` takes it, or a list whose strings are a sentence each.
        language: Which of the model's languages to use. The default is its target.
        encoding: The encoding of text files.

    Returns:
        For each word or punctuation mark: `sentence` and `position`, which count from 1, `word`,
        `surprisal`, which is summed over sub-words, and whether it is `unknown` to the model.

    Example:
        >>> [each.word for each in hf_xfer.surprisal("italian", ["L'amico dorme."])]
        ["L'", 'amico', 'dorme', '.']
    """
    given: str | list[str]
    if isinstance(text, str | os.PathLike) or is_table(text):
        given = _named(text)
    else:
        given = [clean(sentence) for sentence in text]
    from .scoring import surprisals

    return surprisals(model, given, language, encoding)


def probe(
    model: Location,
    train: tuple[str, Any],
    test: tuple[str, Any],
    *,
    encoding: str = "utf-8",
) -> dict[str, Any]:
    """Fit a part-of-speech tagger to hidden states in one language, and score it in another.

    The tagger is never fitted on a sentence that it is scored on. If both sides are one treebank of
    one language, a fifth of it is held out.

    Args:
        model: The folder or Hub id of any causal language model.
        train: A language of the model, and the treebank to fit on: a CoNLL-U file, or a data set,
            `Dataset` or `DataFrame` with the columns `tokens` and `upos`.
        test: A language, and the treebank to score on.
        encoding: The encoding of both files.

    Returns:
        `accuracy` over `n` words, beside the `majority_baseline` of always giving the commonest tag
        and the `untrained_baseline` of the same network with random weights.

    Example:
        >>> list(hf_xfer.probe("italian", ("fr", "fr.conllu"), ("it", "it.conllu")))
        ['accuracy', 'n', 'majority_baseline', 'untrained_baseline']
    """
    names = [_named(train[1]), _named(test[1], 2)]
    given, tested = (read_treebank(name, encoding) for name in names)
    fitted = not_in(given, tested)
    if not can_fit(fitted) and train[0] == test[0]:
        log.warning("Both sides have the same sentences, so a fifth of them is held out.")
        tested = held_out_fifth(tested)
        fitted = not_in(given, tested)
    elif can_fit(fitted) and (shared := len(given) - len(fitted)):
        log.warning("Left out %d sentences of %s that are in %s too.", shared, *names)
    if not can_fit(fitted):
        raise UserError(
            f"--train {names[0]} has the same sentences as --test {names[1]}, so the probe would "
            "be scored on what it was fitted on. Give each side a treebank of its own."
        )
    from .scoring import probe_model

    return probe_model(model, (train[0], fitted), (test[0], tested))
