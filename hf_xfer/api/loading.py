"""Opening a model from a folder or the Hub, with a clear message when that fails."""

from typing import Any, NamedTuple

import torch
import transformers
from safetensors import SafetensorError

from ..errors import UserError, first_line, suggest
from ..hub.locations import Place, find_model, locate
from ..inflection.spelling import is_inflection_tokenizer, spelling_of
from ..inflection.tags import parse_bundle
from ..inflection.word_lists import Row
from ..io.files import read_versioned
from ..io.sources import Location
from ..lm.vocabulary import tokenizer_subfolder
from ..models.tokenization_inflection import InflectionTokenizer
from ..studies import records
from ..training.callers_process import left_as_found
from ..training.stock.pretrained import has_inflection_tokenizer


class Loaded(NamedTuple):
    model: Any
    tokenizer: Any
    language: str

    @property
    def is_inflector(self) -> bool:
        return is_inflection_tokenizer(self.tokenizer)


@left_as_found()
def load(location: Location, language: str | None = None) -> Loaded:
    """A model of any recipe, or any causal model. Runs no code that came with it."""
    place = find_model(location)
    options = place.options() | {"trust_remote_code": False}
    try:
        config = transformers.AutoConfig.from_pretrained(place.name, **options)
        tokenizer, language = _tokenizer(place, config, language)
        if config.is_encoder_decoder and not is_inflection_tokenizer(tokenizer):
            raise UserError(
                f"{place} is an encoder-decoder that has not learned to inflect. Train it with "
                f"`hf-xfer train inflection --recipe hf:{place}`."
            )
        auto_model = (
            transformers.AutoModelForSeq2SeqLM
            if config.is_encoder_decoder
            else transformers.AutoModelForCausalLM
        )
        model, info = auto_model.from_pretrained(
            place.name, use_safetensors=True, output_loading_info=True, **options
        )
        if missing := sorted(info["missing_keys"]):  # transformers would make them up at random
            raise OSError(f"its weights lack {', '.join(missing[:5])}. Restore the file.")
    except UserError:
        raise
    except (OSError, ValueError, KeyError, RuntimeError, SafetensorError) as error:
        raise UserError(f"Could not load the model {place}: {first_line(error)}") from None
    return Loaded(model.to("cuda" if torch.cuda.is_available() else "cpu"), tokenizer, language)


def _tokenizer(place: Place, config: Any, language: str | None) -> tuple[Any, str]:
    """The tokenizer for `language`, and that language, which by default is the model's target."""
    if hasattr(config, "languages"):  # a model of whole words has a tokenizer for each
        languages = config.languages or [""]
        language = _choose(language, languages)
        inner = place.options(tokenizer_subfolder(language, languages))
        return transformers.TokenizersBackend.from_pretrained(place.name, **inner), language
    kind: Any = (
        InflectionTokenizer if has_inflection_tokenizer(place) else transformers.AutoTokenizer
    )
    tokenizer = kind.from_pretrained(place.name, trust_remote_code=False, **place.options())
    if is_inflection_tokenizer(tokenizer):
        return tokenizer, _choose(language, spelling_of(tokenizer).languages)
    return tokenizer, language or ""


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
