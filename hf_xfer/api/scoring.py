"""The part of `evaluate`, `surprisal` and `probe` that loads and runs the model."""

import logging
from typing import Any

from ..errors import UserError
from ..hub.locations import locate
from ..inflection.word_lists import Reading
from ..io.files import read_versioned
from ..io.sources import Location
from ..io.tables import clean
from ..io.text_files import STANDARD_INPUT
from ..lm.agreement import score_pairs
from ..lm.documents import read_sentences
from ..lm.minimal_pairs import holds_pairs, read_benchmark
from ..lm.perplexity import sentence_losses
from ..lm.scores import Surprisal
from ..lm.surprisal import word_surprisals
from ..lm.tokenizing import has_whole_words
from ..lm.treebanks import Sentence
from ..studies.records import RECORD
from ..training.callers_process import left_as_found
from .inflector_scoring import inflector_evaluation
from .loading import Loaded, load
from .scored_items import Evaluation, benchmark_evaluation

log = logging.getLogger(__name__)


@left_as_found()
def evaluate_model(
    model: Location,
    name: str,
    reading: Reading,
    language: str | None,
    beams: int | None,
    wants_items: bool,
) -> Evaluation:
    loaded = load(model, language)
    if loaded.is_inflector:
        return inflector_evaluation(model, loaded, name, reading, beams)
    if beams is not None:
        raise UserError(f"--beams is for inflectors, and {model} is a language model. Remove it.")
    if not reading.columns and not holds_pairs(name, reading.encoding):
        if wants_items:
            raise UserError(f"{name} is running text, which has no --items. Use `surprisal`.")
        return Evaluation(_perplexity(model, loaded, name, reading.encoding))
    _refuse_idle_language(model, loaded, language)
    files = read_benchmark(name, reading.encoding, reading.columns)
    pairs = [pair for own in files.values() for pair in own]
    good, bad = score_pairs(loaded.model, loaded.tokenizer, pairs)
    if all(score is None for score in good):
        raise UserError(
            f"None of the {len(pairs):,} pairs of {name} can be scored, because the model lacks "
            f"the words that they test, as in '{pairs[0].good}' and '{pairs[0].bad}'. Check "
            "--language, or train with more text or a larger vocabulary."
        )
    return benchmark_evaluation(files, good, bad, "log_probability")


def _languages(model: Location, loaded: Loaded) -> list[str]:
    """Those that we trained the model on, the target first. A fine-tuned one's record has them."""
    languages: list[str] = getattr(loaded.model.config, "languages", None) or []
    if not languages and (record := locate(model).file(RECORD)):
        languages = read_versioned(record).get("languages", [])
    return languages


def _refuse_idle_language(model: Location, loaded: Loaded, language: str | None) -> None:
    """For another's model, a language only says how to cut running text into sentences."""
    if language and language not in _languages(model, loaded):
        raise UserError(f"{model} reads all languages alike. Remove --language.")


def _sentences(model: Location, loaded: Loaded, name: str, encoding: str) -> list[str]:
    language = loaded.language or next(iter(_languages(model, loaded)), "")
    found = read_sentences([name], language, encoding, in_order=True)
    if sentences := list(filter(None, map(clean, found))):
        return sentences
    raise UserError(f"{name} has no text. Give a file with at least one sentence.")


def _perplexity(model: Location, loaded: Loaded, name: str, encoding: str) -> dict[str, Any]:
    sentences = _sentences(model, loaded, name, encoding)
    losses = sentence_losses(loaded.model, loaded.tokenizer, sentences)
    if losses.known_words.sum() <= len(sentences):  # their ends are always known
        raise UserError(f"The model knows no word of {name}. Check the file and --language.")
    scores = losses.scores()
    if not has_whole_words(loaded.tokenizer):
        log.info("This perplexity is for each word, summed over its sub-words.")
    if scores["coverage"] < 1:
        log.info(
            "%.1f%% of the words were scored as <unk>, so compare this perplexity only with that "
            "of a model with the same vocabulary.",
            100 * (1 - scores["coverage"]),
        )
    return scores


def _language_model(model: Location, language: str | None) -> Loaded:
    loaded = load(model, language)
    if loaded.is_inflector:
        raise UserError(f"{model} is an inflector. Give a language model.")
    return loaded


@left_as_found()
def surprisals(
    model: Location, text: str | list[str], language: str | None, encoding: str
) -> list[Surprisal]:
    loaded = _language_model(model, language)
    if isinstance(text, str):
        if text != STANDARD_INPUT and holds_pairs(text, encoding):
            raise UserError(f"{text} is a table. Give its sentences as text, one on each line.")
        text = _sentences(model, loaded, text, encoding)
    else:
        _refuse_idle_language(model, loaded, language)
    return list(word_surprisals(loaded.model, loaded.tokenizer, text)) if text else []


@left_as_found()
def probe_model(model: Location, *sides: tuple[str, list[Sentence]]) -> dict[str, Any]:
    from ..lm.probing import Side, probe  # scikit-learn takes a second to load

    tokenizers = {}
    for language in dict(sides):
        loaded = _language_model(model, language)
        tokenizers[language] = loaded.tokenizer
    train, test = (Side(tokenizers[language], sentences) for language, sentences in sides)
    return probe(loaded.model, [train], test).model_dump(exclude={"blocks"})
