"""The two inflectors as transformers models. The maths is in the `*_network` files."""

import functools
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from transformers import GenerationMixin
from transformers.generation import GenerateBeamEncoderDecoderOutput
from transformers.modeling_outputs import BaseModelOutput, Seq2SeqLMOutput

from .configuration_inflector import EditInflectorConfig, GruInflectorConfig, InflectorConfig
from .edit_network import advance as edit_advance
from .edit_network import encode as edit_encode
from .edit_network import initial_weights as edit_initial_weights
from .edit_network import start as edit_start
from .gru_network import advance as gru_advance
from .gru_network import encode as gru_encode
from .gru_network import initial_weights as gru_initial_weights
from .gru_network import start as gru_start
from .search import Decoder, Found, beam_search, concatenate, pad_to
from .stacked_ops import BOS, PAD, UNK, Memory, State, Weights, left_align, precise
from .strict_loading import StrictModel

# The default search tries these widths in turn, each on the words not yet proved exact.
WIDTHS = (1, 4, 16)
_CPU_PIECE, _GPU_PIECE = 16_000, 400_000  # input tokens times beams times members
_SEARCH_OPTIONS = {
    "num_beams",
    "num_return_sequences",
    "max_new_tokens",
    "max_length",
    "return_dict_in_generate",
    "output_scores",
}


def output_limit(input_length: Any) -> Any:
    """The most tokens that a form may have: room for reduplication and for auxiliaries."""
    return 2 * input_length + 32


class _Reader(nn.Module):
    """What `GenerationMixin` calls the encoder. It hands the ids on, for `forward` to encode."""

    main_input_name = "input_ids"

    def forward(self, input_ids: Tensor, **kwargs: Any) -> BaseModelOutput:
        return BaseModelOutput(last_hidden_state=input_ids)


class Inflector(StrictModel, GenerationMixin):
    """A stack of `config.members` networks, decoded as one mixture."""

    initial_weights: ClassVar[Callable[..., Weights]]
    encode: ClassVar[Callable[[Weights, Tensor], Memory]]
    start: ClassVar[Callable[[Weights, Memory], State]]
    advance: ClassVar[Callable[..., tuple[Tensor, State, Tensor]]]

    def __init__(self, config: InflectorConfig) -> None:
        super().__init__(config)
        with torch.device("meta"):
            shapes = type(self).initial_weights(config, None)
        self.weights = nn.ParameterDict(
            {name: torch.empty(config.members, *each.shape) for name, each in shapes.items()}
        )
        self.post_init()

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        if module is self.weights:
            members = [
                type(self).initial_weights(self.config, None) for _ in range(self.config.members)
            ]
            for name, weight in self.weights.items():
                if not getattr(weight, "_is_hf_initialized", False):
                    weight.copy_(torch.stack([member[name] for member in members]))

    @classmethod
    def _supports_default_dynamic_cache(cls) -> bool:
        return False

    def save_pretrained(self, save_directory: Any, *args: Any, **kwargs: Any) -> None:
        """Also ships the pipeline. It is copied, not imported: `transformers.pipelines` is slow."""
        pipeline = Path(__file__).with_name("pipeline_inflection.py")
        declared = {"impl": f"{pipeline.stem}.InflectionPipeline", "pt": ["AutoModelForSeq2SeqLM"]}
        self.config.custom_pipelines = {"inflection": declared} if pipeline.exists() else {}
        super().save_pretrained(save_directory, *args, **kwargs)
        if pipeline.exists():
            shutil.copyfile(pipeline, Path(save_directory, pipeline.name))

    def get_encoder(self, *args: Any, **kwargs: Any) -> nn.Module:
        return _Reader()

    def prepare_decoder_input_ids_from_labels(self, labels: Tensor) -> Tensor:
        return F.pad(labels.clamp(min=PAD), (1, -1), value=BOS)

    def start_decoding(self, input_ids: Tensor) -> Decoder:
        """A decoder at the start of each word of `input_ids` [words, length]."""
        network, weights = type(self), dict(self.weights)
        memory = network.encode(weights, input_ids.expand(self.config.members, -1, -1))
        shares = getattr(self.config, "member_weights", None) or [1.0] * self.config.members
        log_weights = torch.tensor(shares).log().log_softmax(0).to(self.device, precise(self.dtype))
        advance = functools.partial(network.advance, weights)
        return Decoder(advance, memory, network.start(weights, memory), log_weights)

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        decoder_input_ids: Tensor | None = None,
        labels: Tensor | None = None,
        encoder_outputs: BaseModelOutput | None = None,
        output_attentions: bool | None = None,
        **kwargs: Any,
    ) -> Seq2SeqLMOutput:
        """Teacher-forced log-probabilities, as `logits` [words, steps, letters]."""
        ids = input_ids if encoder_outputs is None else encoder_outputs.last_hidden_state
        if decoder_input_ids is None and labels is not None:
            decoder_input_ids = self.prepare_decoder_input_ids_from_labels(labels)
        if ids is None or decoder_input_ids is None:
            raise ValueError("Pass input_ids, and either labels or decoder_input_ids.")
        decoder = self.start_decoding(_masked(ids, attention_mask))
        shares, steps, by_member, attention = decoder.shares[:, 0, 0].exp(), [], [], []
        for index, previous in enumerate(decoder_input_ids.split(1, 1)):
            if index:
                decoder.follow(torch.zeros_like(previous), previous)
            steps.append(decoder.next_log_probs())
            by_member.append(decoder.member_log_probs)
            attention.append(decoder.attention)
        logits, loss = torch.cat(steps, 1), None
        if labels is not None:
            # No form can hold the unknown letter, so there is nothing to learn from one.
            targets = labels.clamp(min=PAD).masked_fill(labels == UNK, PAD)
            # Each member learns on its own. The mixture's loss would teach only the best of them.
            weighted = torch.tensordot(shares, torch.cat(by_member, 2), 1)
            loss = F.nll_loss(weighted.mT, targets, ignore_index=PAD)
        maps = (torch.cat(attention, 2).transpose(0, 1),) if output_attentions else None
        return Seq2SeqLMOutput(loss=loss, logits=logits, cross_attentions=maps)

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
        budget = _GPU_PIECE if input_ids.is_cuda else _CPU_PIECE
        pieces = (
            lengths[order].cumsum(0) * beams * self.config.members // budget
        ).unique_consecutive(return_counts=True)[1]
        parts = []
        for words in order.split(pieces.tolist()):
            decoder = self.start_decoding(input_ids[words, : int(lengths[words[-1]])])
            parts.append(beam_search(decoder, limits[words], beams, n_best))
        return Found(*(field[order.argsort()] for field in concatenate(parts)))

    def generate(self, inputs: Tensor | None = None, *args: Any, **kwargs: Any) -> Any:
        """The most probable forms, or a beam's with `num_beams`.

        Sampling, penalties and the other options of transformers go through its own loop.
        """
        ids = kwargs.pop("input_ids", inputs)
        mask = kwargs.pop("attention_mask", None)
        kwargs.pop("labels", None)
        config = kwargs.pop("generation_config", None) or (
            args[0] if args else self.generation_config
        )
        given = {key: value for key, value in kwargs.items() if value is not None}
        options = {**config.to_diff_dict(), **given}
        others = {
            key
            for key, value in options.items()
            if value
            and key not in _SEARCH_OPTIONS
            and not key.endswith(("token_id", "_version", "_config"))
        }
        limit = options.get("max_new_tokens") or max(0, options.get("max_length", 0) - 1) or None
        if others or args[1:]:
            defaults = {"use_cache": False, "max_new_tokens": limit or output_limit(ids.shape[1])}
            if options.get("num_beams", 1) > 1 and "length_penalty" not in options:
                defaults["length_penalty"] = 0.0
            mask = ids != PAD if mask is None else mask
            given.pop("max_length", None)
            return super().generate(ids, config, *args[1:], attention_mask=mask, **defaults | given)
        n_best = options.get("num_return_sequences", 1)
        found = self.search(_masked(ids, mask), options.get("num_beams"), n_best, limit)
        sequences = F.pad(found.tokens.flatten(0, 1), (1, 0), value=BOS)
        sequences = sequences[:, : int((sequences != PAD).sum(1).max())]
        if not options.get("return_dict_in_generate"):
            return sequences
        return GenerateBeamEncoderDecoderOutput(sequences, sequences_scores=found.scores.flatten())


def _masked(input_ids: Tensor, attention_mask: Tensor | None) -> Tensor:
    return input_ids if attention_mask is None else input_ids.masked_fill(attention_mask == 0, PAD)


class GruInflector(Inflector):
    """The `paper` recipe's model."""

    config_class = GruInflectorConfig
    initial_weights, encode, start, advance = (
        gru_initial_weights,
        gru_encode,
        gru_start,
        gru_advance,
    )


class EditInflector(Inflector):
    """The `best` recipe's model."""

    config_class = EditInflectorConfig
    initial_weights, encode = edit_initial_weights, edit_encode
    start, advance = edit_start, edit_advance
