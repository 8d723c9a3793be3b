"""Opening a model from a folder or the Hub, with a clear message when that fails."""

import os
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers
from safetensors import SafetensorError
from transformers.utils import cached_file

from ..errors import UserError, first_line, suggest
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
    name = os.fspath(location)
    _check_folder(name)
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        tokenizer: Any
        if isinstance(config, InflectorConfig):
            auto_model: Any = transformers.AutoModelForSeq2SeqLM
            tokenizer = InflectionTokenizer.from_pretrained(name)
            language = _choose(language, tokenizer.languages)
        elif isinstance(config, LstmConfig):
            auto_model, languages = transformers.AutoModelForCausalLM, config.languages or [""]
            language = _choose(language, languages)
            subfolder = tokenizer_subfolder(language, languages)
            tokenizer = transformers.TokenizersBackend.from_pretrained(name, subfolder=subfolder)
        else:
            auto_model = transformers.AutoModelForCausalLM
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        model = auto_model.from_pretrained(name, use_safetensors=True, trust_remote_code=False)
    except UserError:
        raise
    except (OSError, ValueError, KeyError, RuntimeError, SafetensorError) as error:
        raise UserError(f"Could not load the model {name}: {first_line(error)}") from None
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


def _check_folder(name: str) -> None:
    folder = Path(name)
    if (folder / records.MANIFEST).is_file():
        raise UserError(
            f"{name} is a study. Give one of its models: {folder / records.RUNS / 'RUN_ID'}."
        )
    if folder.exists() and not (folder / "config.json").is_file():
        raise UserError(f"{name} holds no model. If its training was interrupted, run that again.")
    if not folder.exists() and (
        name.count("/") != 1 or name.startswith((".", "/")) or folder.parent.is_dir()
    ):
        raise UserError(
            f"{name} does not exist. Give a model's folder, or a Hub id such as org/name."
        )


def _choose(language: str | None, languages: list[str]) -> str:
    if language and language not in languages:
        raise UserError(
            f"--language {language} is not one of this model's. {suggest(language, languages)}"
        )
    return language or languages[0]


def load_lexicon(location: Location) -> list[Row]:
    """The target rows that an inflector was trained on, if it came with them."""
    path = cached_file(
        os.fspath(location), records.LEXICON, _raise_exceptions_for_missing_entries=False
    )
    rows = read_versioned(Path(path))["rows"] if path else []
    return [Row(lemma, form, parse_bundle(tags), typed_tags=tags) for lemma, form, tags in rows]
