"""Scoring a model on a file."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import limits
from ..errors import UserError
from ..inflection.scores import accepted_forms, edit_distances, inflection_scores
from ..inflection.word_lists import Reading, read_rows
from ..io.sources import Location
from ..lm import scores
from ..lm.minimal_pairs import holds_pairs, read_pairs
from .inflecting import predict_and_warn

if TYPE_CHECKING:
    from .loading import Loaded

UNIGRAM = "unigram"


def evaluate(
    model: Location,
    file: Location,
    *,
    language: str | None = None,
    beams: int | None = None,
    encoding: str = "utf-8",
    columns: str | None = None,
) -> dict[str, Any]:
    """An inflector on a word list; a language model on minimal pairs, or its perplexity on text.

    The model `unigram` is the baseline that prefers the more frequent form of a Gulordava item.
    """
    if os.fspath(model) == UNIGRAM and not Path(UNIGRAM).exists():
        return _unigram(file, encoding)
    if beams is not None and not 1 <= beams <= limits.BEAMS:
        raise UserError(f"--beams goes from 1 to {limits.BEAMS}.")
    from .loading import load

    loaded = load(model, language)
    if loaded.is_inflector:
        return _inflection(loaded, file, Reading(encoding, columns), beams)
    if os.fspath(file) != "-" and not holds_pairs(file, encoding):
        return _perplexity(loaded, os.fspath(file), encoding)
    from ..lm.agreement import score_pairs

    pairs = read_pairs(file, encoding)
    return scores.agreement_report(pairs, scores.judge_pairs(*score_pairs(*loaded[:2], pairs)))


def _unigram(file: Location, encoding: str) -> dict[str, Any]:
    pairs = read_pairs(file, encoding)
    if all(pair.good_frequency is None for pair in pairs):
        raise UserError(f"{file} has no `freq` column. A study counts the words of its own text.")
    good, bad = [pair.good_frequency for pair in pairs], [pair.bad_frequency for pair in pairs]
    return scores.agreement_report(pairs, scores.judge_pairs(good, bad))


def _inflection(
    loaded: "Loaded", file: Location, reading: Reading, beams: int | None
) -> dict[str, Any]:
    from ..inflection.prediction import with_unseen_symbols

    rows = read_rows(file, reading)
    forms = [best.form for (best,) in predict_and_warn(loaded, rows, os.fspath(file), beams, 1)]
    distances = edit_distances(forms, accepted_forms(rows))
    unseen = len(with_unseen_symbols(loaded.tokenizer, rows, loaded.language))
    # An inflector answers every row, even one with symbols that it has never seen.
    counts = {"n": len(distances), "coverage": len(distances) / len(rows), "unseen": unseen}
    return inflection_scores(distances) | counts


def _require_lstm(loaded: "Loaded", what: str) -> None:
    from ..models.modeling_lstm import LstmLanguageModel

    if not isinstance(loaded.model, LstmLanguageModel):
        raise UserError(
            f"{what} is for the language models of `hf-xfer train lm`. Give one of those."
        )


def _perplexity(loaded: "Loaded", location: str, encoding: str) -> dict[str, Any]:
    from ..lm.documents import read_sentences
    from ..lm.perplexity import perplexities
    from ..lm.words import UNKNOWN, split_words

    _require_lstm(loaded, f"{location} is not minimal pairs, and perplexity")
    ids, size = loaded.tokenizer.get_vocab(), limits.SENTENCE_TOKENS
    sentences = [
        [
            *(ids.get(word, ids[UNKNOWN]) for word in words[start : start + size]),
            loaded.tokenizer.eos_token_id,
        ]
        for words in map(split_words, read_sentences([location], loaded.language, encoding))
        for start in range(0, len(words), size)
    ]
    if not sentences:
        raise UserError(f"{location} has no text. Give running text or minimal pairs.")
    return perplexities(loaded.model, sorted(ids, key=ids.get), sentences)


def probe(
    model: Location,
    train: tuple[str, Location],
    test: tuple[str, Location],
    *,
    encoding: str = "utf-8",
) -> dict[str, Any]:
    """Fit a part-of-speech tagger to hidden states in one language, and score it in another.

    `train` and `test` are each a language of the model and a CoNLL-U file.
    """
    from ..lm.treebanks import read_treebank

    treebanks = [read_treebank(Path(path), encoding) for _, path in (train, test)]
    from ..lm import probing
    from .loading import load

    loaded = [load(model, language) for language, _ in (train, test)]
    _require_lstm(loaded[0], "The probe")
    sides = (
        probing.Side(each.tokenizer, bank) for each, bank in zip(loaded, treebanks, strict=True)
    )
    return probing.probe(loaded[0].model, *sides)
