"""Opening a model from a folder or the Hub, with a clear message when that fails."""

from typing import Any, NamedTuple

import torch
import transformers
from safetensors import SafetensorError

from ..errors import UserError, first_line, suggest
from ..hub.locations import find_model, locate
from ..inflection.tags import parse_bundle
from ..inflection.word_lists import Row
from ..io.files import read_versioned
from ..io.sources import Location
from ..lm.vocabulary import tokenizer_subfolder
from ..models.configuration_inflector import InflectorConfig
from ..models.configuration_lstm import LstmConfig
from ..models.tokenization_inflection import InflectionTokenizer
from ..studies import records
from ..training.callers_process import left_as_found


class Loaded(NamedTuple):
    model: Any
    tokenizer: Any
    language: str

    @property
    def is_inflector(self) -> bool:
        return isinstance(self.model.config, InflectorConfig)


@left_as_found()
def load(location: Location, language: str | None = None) -> Loaded:
    """One of our models, or any causal model of transformers. Runs no code that came with it."""
    place = find_model(location)
    name, options = place.name, place.options() | {"trust_remote_code": False}
    try:
        config = transformers.AutoConfig.from_pretrained(name, **options)
        tokenizer: Any
        if isinstance(config, InflectorConfig):
            auto_model: Any = transformers.AutoModelForSeq2SeqLM
            tokenizer = InflectionTokenizer.from_pretrained(name, **place.options())
            language = _choose(language, tokenizer.languages)
        elif isinstance(config, LstmConfig):
            auto_model, languages = transformers.AutoModelForCausalLM, config.languages or [""]
            language = _choose(language, languages)
            inner = place.options(tokenizer_subfolder(language, languages))
            tokenizer = transformers.TokenizersBackend.from_pretrained(name, **inner)
        else:
            auto_model = transformers.AutoModelForCausalLM
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
        model = auto_model.from_pretrained(name, use_safetensors=True, **options)
    except UserError:
        raise
    except (OSError, ValueError, KeyError, RuntimeError, SafetensorError) as error:
        raise UserError(f"Could not load the model {place}: {first_line(error)}") from None
    return Loaded(
        model.to("cuda" if torch.cuda.is_available() else "cpu"), tokenizer, language or ""
    )


def load_inflector(location: Location, language: str | None) -> Loaded:
    loaded = load(location, language)
    if not loaded.is_inflector:
        raise UserError(
            f"{location} is not an inflector. Train one with `hf-xfer train inflection`."
        )
    return loaded


def _choose(language: str | None, languages: list[str]) -> str:
    if language and language not in languages:
        raise UserError(
            f"--language {language} is not one of this model's. {suggest(language, languages)}"
        )
    return language or languages[0]


def load_lexicon(location: Location) -> list[Row]:
    """The target rows that an inflector was trained on, if it came with them."""
    path = locate(location).file(records.LEXICON)
    rows = read_versioned(path)["rows"] if path else []
    return [Row(lemma, form, parse_bundle(tags), typed_tags=tags) for lemma, form, tags in rows]
