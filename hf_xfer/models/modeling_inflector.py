"""The two inflectors as transformers models. Their layers are in the files that this imports."""

import shutil
from pathlib import Path
from typing import Any, ClassVar, Self

import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import Tensor, nn
from transformers import GenerationConfig
from transformers.modeling_outputs import BaseModelOutput, Seq2SeqLMOutput
from transformers.utils import SAFE_WEIGHTS_NAME, cached_file

from .configuration_inflector import EditInflectorConfig, GruInflectorConfig, InflectorConfig
from .edit_transducer import EditDecoder, EditEncoder
from .generation_inflector import InflectorGenerationMixin, without_filled_defaults
from .gru_network import GruDecoder, GruEncoder
from .layers import Decoder, Embedding, Encoder, Linear, masked
from .letter_model import LetterModel, reranked
from .migration import upgrade_weights
from .search import Found, Mixture
from .stacked_ops import BOS, PAD, UNK, precise
from .strict_loading import StrictModel

RERANKED_FORMS = 8
_WORDS_SPELT_AT_ONCE = 500
_HUB_OPTIONS = {
    "cache_dir",
    "force_download",
    "local_files_only",
    "proxies",
    "revision",
    "subfolder",
    "token",
}


class Inflector(StrictModel, InflectorGenerationMixin):
    """An encoder and a decoder that hold `config.members` networks, decoded as one mixture."""

    encoder_class: ClassVar[Any]
    decoder_class: ClassVar[Any]

    def __init__(self, config: InflectorConfig) -> None:
        super().__init__(config)
        self.encoder: Encoder = self.encoder_class(config)
        self.decoder: Decoder = self.decoder_class(config)
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, Linear | Embedding):
            module.reset(None)

    @classmethod
    def unfilled(cls, config: InflectorConfig) -> Self:
        """A model whose weights have shapes but no memory, for the caller to assign."""
        with torch.device("meta"):
            model: Self = cls(config).eval()
        return model

    @classmethod
    @torch.no_grad()
    def from_seed(cls, config: InflectorConfig, seed: int) -> Self:
        """An untrained model. Unlike the constructor, this leaves torch's random state alone."""
        model, generator = cls.unfilled(config), torch.Generator().manual_seed(seed)
        for module in model.to_empty(device="cpu").modules():
            if isinstance(module, Linear | Embedding):
                module.reset(generator)
        return model

    @classmethod
    def from_pretrained(cls, name: Any, *args: Any, **kwargs: Any) -> Any:
        """Load a model from a folder or the Hub. One of format 1 is converted in memory."""
        hub = {key: kwargs[key] for key in _HUB_OPTIONS & kwargs.keys()}
        saved = InflectorConfig.get_config_dict(name, **hub)[0] if name else {}
        if saved.get("format_version") != 1:
            return super().from_pretrained(name, *args, **kwargs)
        weights = load_file(str(cached_file(name, SAFE_WEIGHTS_NAME, **hub)))
        config_class: Any = cls.config_class
        converted = {
            "config": kwargs.get("config") or config_class.from_dict(saved),
            "generation_config": kwargs.get("generation_config")
            or GenerationConfig.from_pretrained(name, **hub),
            "state_dict": upgrade_weights(weights),
        }
        loaded = super().from_pretrained(None, *args, **kwargs | converted)
        model = loaded[0] if kwargs.get("output_loading_info") else loaded
        model.name_or_path = model.config.name_or_path = str(name)
        return loaded

    def save_pretrained(self, save_directory: Any, *args: Any, **kwargs: Any) -> None:
        """Also ships the pipeline. It is copied, not imported: `transformers.pipelines` is slow."""
        pipeline = Path(__file__).with_name("pipeline_inflection.py")
        declared = {"impl": f"{pipeline.stem}.InflectionPipeline", "pt": ["AutoModelForSeq2SeqLM"]}
        self.config.custom_pipelines = {"inflection": declared} if pipeline.exists() else {}
        self.generation_config = without_filled_defaults(self.generation_config)
        super().save_pretrained(save_directory, *args, **kwargs)
        if pipeline.exists():
            shutil.copyfile(pipeline, Path(save_directory, pipeline.name))

    def get_input_embeddings(self) -> Embedding:
        return self.encoder.embedding

    def prepare_decoder_input_ids_from_labels(self, labels: Tensor) -> Tensor:
        return F.pad(labels.clamp(min=PAD), (1, -1), value=BOS)

    def start_decoding(self, input_ids: Tensor, encoded: Tensor | None = None) -> Mixture:
        """The networks at the start of each word of `input_ids` [words, length].

        `encoded` is the encoder's `last_hidden_state`, if it has already read those words.
        """
        members = self.config.members
        input_ids = input_ids.expand(members, -1, -1)
        if encoded is None:
            encoded = self.encoder.read(input_ids)
        else:
            encoded = encoded.unflatten(2, (members, -1)).movedim(2, 0)
        shares = getattr(self.config, "member_weights", None) or [1.0] * members
        log_weights = torch.tensor(shares).log().log_softmax(0).to(self.device, precise(self.dtype))
        advance = self.decoder.stepper(self.encoder.embedding)
        return Mixture(advance, *self.decoder.start(encoded, input_ids), log_weights)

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
        """Score each letter of the forms, given the right letters before it.

        Args:
            input_ids: [words, length], from the tokenizer.
            attention_mask: Zero on padding. The padding symbol is skipped even without it.
            decoder_input_ids: The start symbol and the letters. Made from `labels` if absent.
            labels: The forms' letters and the end symbol, padded with 0 or -100.
            encoder_outputs: The result of `get_encoder()`, in place of `input_ids`.
            output_attentions: Also return where each member looked, as `cross_attentions`.

        Returns:
            Log-probabilities as `logits` [words, steps, letters], and with `labels` the mean
            `loss` of a letter.

        Example:
            `model(**tokenizer("cantar", "V;NFIN", "cantar", return_tensors="pt")).loss`
        """
        ids = getattr(encoder_outputs, "input_ids", input_ids)
        if decoder_input_ids is None and labels is not None:
            decoder_input_ids = self.prepare_decoder_input_ids_from_labels(labels)
        if ids is None or decoder_input_ids is None:
            raise ValueError("Pass input_ids, and either labels or decoder_input_ids.")
        ids = masked(ids, attention_mask)
        encoded = (encoder_outputs or self.encoder(ids))[0]
        mixture = self.start_decoding(ids, encoded)
        shares, steps, by_member, attention = mixture.shares[:, 0, 0].exp(), [], [], []
        for index, previous in enumerate(decoder_input_ids.split(1, 1)):
            if index:
                mixture.follow(torch.zeros_like(previous), previous)
            steps.append(mixture.next_log_probs())
            by_member.append(mixture.member_log_probs)
            attention.append(mixture.attention)
        logits, loss = torch.cat(steps, 1), None
        if labels is not None:
            # No form can hold the unknown letter, so there is nothing to learn from one.
            targets = labels.clamp(min=PAD).masked_fill(labels == UNK, PAD)
            # Each member learns on its own. The mixture's loss would teach only the best of them.
            weighted = torch.tensordot(shares, torch.cat(by_member, 2), 1)
            loss = F.nll_loss(weighted.mT, targets, ignore_index=PAD)
        maps = (torch.cat(attention, 2).transpose(0, 1),) if output_attentions else None
        return Seq2SeqLMOutput(
            loss=loss, logits=logits, cross_attentions=maps, encoder_last_hidden_state=encoded
        )


class GruInflector(Inflector):
    """The `paper` recipe's model."""

    config_class = GruInflectorConfig
    encoder_class, decoder_class = GruEncoder, GruDecoder
    decoder: GruDecoder


class EditInflector(Inflector):
    """The `best` recipe's model."""

    config_class = EditInflectorConfig
    encoder_class, decoder_class = EditEncoder, EditDecoder
    encoder: EditEncoder
    decoder: EditDecoder
    cpu_piece = 8_000  # each pointer has its own row of actions, so fewer words fill the cache

    def __init__(self, config: EditInflectorConfig) -> None:
        super().__init__(config)
        size = config.spelling_grams
        self.spelling = LetterModel(size, config.space_id) if size else None

    def use_spelling(self, spelling: LetterModel, weights: list[float]) -> None:
        self.spelling, self.config.spelling_weights = spelling.to(self.device), weights
        self.config.spelling_grams, self.config.space_id = len(spelling.keys), spelling.space_id

    @torch.no_grad()
    def search(
        self, input_ids: Tensor, beams: int | None = None, n_best: int = 1, limit: int | None = None
    ) -> Found:
        """With a model of spelling, that has its say among the networks' best forms."""
        if self.spelling is None:
            return super().search(input_ids, beams, n_best, limit)
        beams = beams or max(RERANKED_FORMS, n_best)
        found = super().search(input_ids, beams, max(beams, n_best), limit)
        weights = torch.tensor(self.config.spelling_weights, device=self.device)
        pieces = found.tokens.split(_WORDS_SPELT_AT_ONCE)
        return reranked(
            found, torch.cat([self.spelling(each) @ weights for each in pieces]), n_best
        )
