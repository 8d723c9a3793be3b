"""What `hf:MODEL` means in both tasks: a pretrained model, from a folder or the Hub.

Importing this file is quick. transformers is loaded by the first look at the model.
"""

import contextlib
import functools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

from pydantic import JsonValue

from ...errors import UserError, first_line
from ...hub.locations import Place, find_model, locate
from ...io.files import digest, sha256
from ...studies.recipe import Workload
from .recipe import StockRecipe

PROMPT_KEY = "inflection_prompt"  # in the tokenizer's configuration, if it is an inflector's
_OUR_TOKENIZER = "InflectionTokenizer"
_MODEL_FILES = {".safetensors", ".bin", ".json", ".model", ".txt"}
_BYTES_PER_WEIGHT = 28  # itself, a gradient, Adam's two moments, the best copy and a checkpoint


class PretrainedRecipe(StockRecipe[Any]):
    """Runs no code that came with the model."""

    name = "hf"
    place: Place

    def with_argument(self, argument: str) -> Self:
        if not argument:
            raise UserError("give a model's folder or Hub id, as in hf:google/byt5-small.")
        recipe = type(self)()
        place = recipe.place = locate(argument)
        # Records and cards get uploaded, so they must not show a path on this machine.
        recipe.name = f"hf:{Path(place.name).resolve().name if place.is_local else place}"
        return recipe

    def fingerprint(self) -> str:
        return self._version

    @functools.cached_property
    def _version(self) -> str:
        """A digest of a folder's files, or the commit of a repository."""
        config = Path(find_model(str(self.place)).file("config.json") or "")
        if self.place.is_local:
            files = sorted(path for path in config.parent.iterdir() if path.suffix in _MODEL_FILES)
            return digest({path.name: sha256(path) for path in files if path.is_file()})
        # The Hub's cache keeps a commit's files in snapshots/COMMIT.
        return config.parents[len(Path(self.place.subfolder).parts)].name

    def facts(self) -> dict[str, JsonValue]:
        return {
            "base_model": None if self.place.is_local else self.place.name,
            "base_model_version": self._version,
        }

    def sized(self, work: int) -> Workload:
        """A large model trains alone on all cores, and small ones side by side."""
        threads = max(1, self._weight_count // 500_000)
        return Workload(work, threads, memory=10**9 + _BYTES_PER_WEIGHT * self._weight_count)

    @functools.cached_property
    def _weight_count(self) -> int:
        import torch

        with torch.device("meta"):
            return int(self._auto_class().from_config(self.config).num_parameters())

    @contextlib.contextmanager
    def _loading(self) -> Iterator[dict[str, Any]]:
        """The keywords of `from_pretrained`, and a plain message if that fails."""
        from safetensors import SafetensorError

        try:
            yield self.place.options() | {"trust_remote_code": False}
        except (OSError, ValueError, KeyError, RuntimeError, ImportError, SafetensorError) as error:
            raise UserError(f"could not load {self.place}: {first_line(error)}") from None

    @functools.cached_property
    def config(self) -> Any:
        """That of a model which writes text from left to right, or else a `UserError`."""
        import transformers

        find_model(str(self.place))
        with self._loading() as options:
            config = transformers.AutoConfig.from_pretrained(self.place.name, **options)
            is_closed = hasattr(config, "languages") or has_inflection_tokenizer(self.place)
        if is_closed:
            raise UserError(
                f"{self.place} knows only the symbols of its own training data. Train a new model "
                "on all the data instead."
            )
        if config.is_encoder_decoder:
            can_write = type(config) in transformers.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING
        else:
            # BERT and its kin load as causal models too, but then see the word that they predict.
            is_masked = type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING
            can_write = type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING and (
                not is_masked or getattr(config, "is_decoder", False)
            )
        if not can_write:
            raise UserError(
                f"{self.place} is a {config.model_type} model, which does not write text from "
                "text. Give an encoder-decoder such as ByT5, or a causal model such as GPT-2."
            )
        return config

    def _auto_class(self) -> Any:
        from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM

        return AutoModelForSeq2SeqLM if self.config.is_encoder_decoder else AutoModelForCausalLM

    @functools.cached_property
    def base_tokenizer(self) -> Any:
        """Shared by all runs, so copy it to change it. A typed `</s>` stays text."""
        from transformers import AutoTokenizer

        with self._loading() as options:
            tokenizer = AutoTokenizer.from_pretrained(
                self.place.name, config=self.config, split_special_tokens=True, **options
            )
        if tokenizer.eos_token is None:
            raise UserError(f"the tokenizer of {self.place} has no end token. Give it one.")
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        for key in (PROMPT_KEY, "subfolder", "revision"):
            tokenizer.init_kwargs.pop(key, None)
        return tokenizer

    def model(self, job: Any, tokenizer: Any) -> Any:
        with self._loading() as options:
            model, info = self._auto_class().from_pretrained(
                self.place.name, dtype="float32", output_loading_info=True, **options
            )
        if missing := sorted(info["missing_keys"]):
            raise UserError(f"the weights of {self.place} lack {', '.join(missing[:5])}.")
        return model


def has_inflection_tokenizer(place: Place) -> bool:
    """Whether a saved model reads our tokens, whatever its architecture."""
    saved = place.file("tokenizer_config.json")
    return bool(saved and json.loads(saved.read_bytes()).get("tokenizer_class") == _OUR_TOKENIZER)
