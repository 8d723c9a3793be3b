"""`generate` and `search` for both inflectors."""

import copy
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from transformers import GenerationConfig, GenerationMixin
from transformers.generation import GenerateBeamEncoderDecoderOutput

from .layers import masked
from .search import Found, Mixture, beam_search, concatenate, pad_to
from .stacked_ops import BOS, EOS, PAD, left_align

# The default search tries these widths in turn, each on the words not yet proved exact.
WIDTHS = (1, 4, 16)
_GPU_PIECE = 400_000  # input tokens times beams times members
# Our own search knows these options, or has no use for them.
_SEARCH_OPTIONS = {
    "num_beams",
    "num_return_sequences",
    "max_new_tokens",
    "max_length",
    "return_dict_in_generate",
    "output_scores",
    "use_cache",
    "transformers_version",
    "_from_model_config",
}
# It also assumes these values. Any other option needs the loop of transformers.
_ASSUMED = {
    "pad_token_id": PAD,
    "bos_token_id": BOS,
    "decoder_start_token_id": BOS,
    "eos_token_id": EOS,
}
# `Seq2SeqTrainer` writes these defaults of transformers into a model as it evaluates it.
_FILLED_DEFAULTS = {
    "max_length": 20,
    "num_beams": 1,
    "temperature": 1.0,
    "top_k": 50,
    "top_p": 1.0,
    "typical_p": 1.0,
    "repetition_penalty": 1.0,
    "encoder_repetition_penalty": 1.0,
    "length_penalty": 1.0,
    "num_beam_groups": 1,
    "num_assistant_tokens": 20,
    "num_assistant_tokens_schedule": "constant",
    "assistant_confidence_threshold": 0.4,
    "assistant_lookbehind": 10,
    "target_lookbehind": 10,
}


def output_limit(input_length: Any) -> Any:
    """The most tokens that a form may have: room for reduplication and for auxiliaries."""
    return 2 * input_length + 32


def without_filled_defaults(config: GenerationConfig) -> GenerationConfig:
    """Undo what `Seq2SeqTrainer` filled in, which would cut every form to 19 letters."""
    options = config.to_diff_dict()
    if not options.keys() >= _FILLED_DEFAULTS.keys():  # nobody sets them all by hand
        return config
    chosen = {key: value for key, value in options.items() if value != _FILLED_DEFAULTS.get(key)}
    return GenerationConfig(**chosen)


def _is_beyond_search(option: str, value: Any) -> bool:
    if option in _SEARCH_OPTIONS or option in _ASSUMED:
        return bool(value != _ASSUMED.get(option, value))
    return isinstance(value, Tensor) or option.endswith("token_id") or bool(value)


class InflectorGenerationMixin(GenerationMixin):
    """Finds the most probable forms. The model provides `start_decoding`."""

    config: Any
    generation_config: GenerationConfig
    cpu_piece = 32_000  # counted as `_GPU_PIECE` is

    def start_decoding(self, input_ids: Tensor, encoded: Tensor | None = None) -> Mixture:
        raise NotImplementedError

    @torch.no_grad()
    def search(
        self, input_ids: Tensor, beams: int | None = None, n_best: int = 1, limit: int | None = None
    ) -> Found:
        """Each word's `n_best` forms. Without `beams`, the beam widens until they are exact."""
        if beams is not None and beams < n_best:
            raise ValueError(f"{beams} beams cannot hold {n_best} forms.")
        widths = [beams] if beams else [w for w in WIDTHS if w >= n_best] or [n_best]
        input_ids = left_align(input_ids, input_ids != PAD)
        found = self._search(input_ids, widths[0], n_best, limit)
        for width in widths[1:]:
            unsure = (~found.exact).nonzero().squeeze(1)
            if not len(unsure):
                break
            wider = self._search(input_ids[unsure], width, n_best, limit)
            steps = max(found.tokens.shape[-1], wider.tokens.shape[-1])
            found = found._replace(tokens=pad_to(found.tokens, steps))
            found.tokens[unsure] = pad_to(wider.tokens, steps)
            found.scores[unsure], found.exact[unsure] = wider.scores, wider.exact
        return found

    def _search(self, input_ids: Tensor, beams: int, n_best: int, limit: int | None) -> Found:
        lengths = (input_ids != PAD).sum(1)
        limits = output_limit(lengths) if limit is None else torch.full_like(lengths, limit)
        order = lengths.argsort(stable=True)
        # Pieces of like length, small enough for a CPU's cache.
        budget = _GPU_PIECE if input_ids.is_cuda else self.cpu_piece
        pieces = (
            lengths[order].cumsum(0) * beams * self.config.members // budget
        ).unique_consecutive(return_counts=True)[1]
        parts = []
        for words in order.split(pieces.tolist()):
            mixture = self.start_decoding(input_ids[words, : int(lengths[words[-1]])])
            parts.append(beam_search(mixture, limits[words], beams, n_best))
        return Found(*(field[order.argsort()] for field in concatenate(parts)))

    def generate(
        self,
        inputs: Tensor | None = None,
        generation_config: GenerationConfig | None = None,
        *args: Any,
        **kwargs: Any,
    ) -> Any:
        """The most probable forms, or a beam's with `num_beams`.

        Sampling, penalties, forced letters and the other options of transformers go through its
        own loop. Unless a limit is given, the length of a form may follow that of its input.

        Example:
            `model.generate(**tokenizer("cantar", "V;IND;PRS;1;SG", return_tensors="pt"))`
        """
        config = without_filled_defaults(generation_config or self.generation_config)
        given = {key: value for key, value in kwargs.items() if value is not None}
        given.pop("labels", None)
        ids, mask = given.pop("input_ids", inputs), given.pop("attention_mask", None)
        if ids is None:
            ids = given["encoder_outputs"].input_ids
        ids = masked(ids, mask)
        options = config.to_diff_dict() | given
        limit = options.get("max_new_tokens") or max(0, options.get("max_length", 0) - 1) or None
        if args or any(_is_beyond_search(*option) for option in options.items()):
            defaults: dict[str, Any] = {"attention_mask": ids != PAD}
            if limit is None:
                defaults["max_new_tokens"] = output_limit(ids.shape[1])
            if options.get("num_beams", 1) > 1 and "length_penalty" not in options:
                defaults["length_penalty"] = 0.0
            merged = copy.deepcopy(config)
            rest = merged.update(**defaults | given | {"use_cache": False})
            # transformers fills what `merged` leaves open from the model's own configuration.
            self.generation_config = without_filled_defaults(self.generation_config)
            return super().generate(ids, merged, *args, **rest)
        n_best = options.get("num_return_sequences", 1)
        found = self.search(ids, options.get("num_beams"), n_best, limit)
        sequences = F.pad(found.tokens.flatten(0, 1), (1, 0), value=BOS)
        sequences = sequences[:, : int((sequences != PAD).sum(1).max())]
        if not options.get("return_dict_in_generate"):
            return sequences
        return GenerateBeamEncoderDecoderOutput(sequences, sequences_scores=found.scores.flatten())
