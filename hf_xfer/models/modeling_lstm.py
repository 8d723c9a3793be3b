"""The word-level LSTM language model."""

from collections.abc import Sequence
from typing import Any, Self

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from transformers import GenerationMixin
from transformers.modeling_outputs import BaseModelOutputWithPast, CausalLMOutputWithPast

from .configuration_lstm import LstmConfig
from .strict_loading import FORMAT_VERSION, StrictModel

# transformers renamed the argument that carries the state between 5.17 and 5.27.
_STATE_FIELD = (
    "cache" if "cache" in CausalLMOutputWithPast.__dataclass_fields__ else "past_key_values"
)
LstmState = tuple[Tensor, Tensor]  # hidden and cell, each [layers, batch, hidden]


class LstmPreTrainedModel(StrictModel):
    """What the LSTM shares with and without its output layer: its config and start values."""

    config_class = LstmConfig
    base_model_prefix = "model"

    @classmethod
    def from_seed(cls, config: LstmConfig, seed: int) -> Self:
        """A new model, leaving torch's global random stream as it was."""
        with torch.random.fork_rng(devices=[]):
            torch.random.default_generator.manual_seed(seed)
            return cls(config)

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        bound = self.config.hidden_size**-0.5 if isinstance(module, nn.LSTM) else 0.1
        for name, weight in module.named_parameters(recurse=False):
            if getattr(weight, "_is_hf_initialized", False):
                continue
            if name in {"bias", "initial_state"}:
                weight.zero_()
            else:
                weight.uniform_(-bound, bound)


class LstmModel(LstmPreTrainedModel):
    """Embeddings and LSTM layers: the language model's `base_model`."""

    def __init__(self, config: LstmConfig) -> None:
        super().__init__(config)
        hidden, width = config.hidden_size, config.embedding_size or config.hidden_size
        self.embed_tokens = nn.Embedding(config.vocab_size, width)
        # One module a layer, so that dropout between them can come from a trainer's own masks.
        self.layers = nn.ModuleList(
            nn.LSTM(hidden if index else width, hidden, batch_first=True)
            for index in range(config.num_hidden_layers)
        )
        self.projection = nn.Linear(hidden, width) if config.embedding_size else nn.Identity()
        # Training carries its state from one sentence to the next, so zeros are a state that the
        # model has hardly seen. A text starts from the mean state at the end of a sentence.
        shape = (2, config.num_hidden_layers, 1, hidden)
        self.initial_state = nn.Parameter(torch.zeros(shape), requires_grad=False)
        self.post_init()

    def recur(
        self,
        embedded: Tensor,
        state: LstmState | None = None,
        keep: Sequence[Tensor] | None = None,
        lengths: Tensor | None = None,
    ) -> tuple[list[Tensor], LstmState]:
        """Read `embedded` [batch, length, width], starting from `state`.

        Returns the embeddings and each layer's outputs, of which the last is projected for the
        output layer, and the state after `lengths` steps. `keep` holds one dropout mask for each
        of those outputs.
        """

        def dropped(values: Tensor, index: int) -> Tensor:
            if keep is not None:
                return values * keep[index].to(values.dtype)
            return F.dropout(values, self.config.dropout, self.training)

        starts = state or self.initial_state.expand(-1, -1, len(embedded), -1).unbind()
        outputs, finals = [dropped(embedded, 0)], []
        for index, layer in enumerate(self.layers):
            initial = tuple(part[index : index + 1].contiguous() for part in starts)
            if lengths is None:
                values, final = layer(outputs[-1], initial)
            else:
                packed = pack_padded_sequence(outputs[-1], lengths.cpu(), True, False)
                packed, final = layer(packed, initial)
                values = pad_packed_sequence(packed, True, total_length=embedded.shape[1])[0]
            outputs.append(dropped(values, index + 1))
            finals.append(final)
        outputs[-1] = self.projection(outputs[-1])
        hidden, cell = (torch.cat(parts) for parts in zip(*finals, strict=True))
        return outputs, (hidden, cell)

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        past_key_values: LstmState | None = None,
        cache: LstmState | None = None,
        use_cache: bool | None = None,
        output_hidden_states: bool | None = None,
        **kwargs: Any,
    ) -> BaseModelOutputWithPast:
        """Padding, on either side, is never read. With `use_cache` the state is returned."""
        state = cache or past_key_values
        if output_hidden_states is None:
            output_hidden_states = self.config.output_hidden_states
        mask = None if attention_mask is None else attention_mask[:, -input_ids.shape[1] :].bool()
        if mask is None or mask.all():
            outputs, state = self.recur(self.embed_tokens(input_ids), state)
        else:
            order = (~mask).to(torch.uint8).argsort(dim=1, stable=True)  # real tokens first
            lengths = mask.sum(1).clamp(min=1) if use_cache else None
            embedded = self.embed_tokens(input_ids.gather(1, order))
            outputs, state = self.recur(embedded, state, lengths=lengths)
            places = order.argsort(1).unsqueeze(-1)
            wanted = outputs if output_hidden_states else outputs[-1:]
            outputs = [each.take_along_dim(places, 1) for each in wanted]
        return BaseModelOutputWithPast(
            last_hidden_state=outputs[-1],
            hidden_states=tuple(outputs) if output_hidden_states else None,
            **{_STATE_FIELD: state if use_cache else None},
        )


class LstmLanguageModel(LstmPreTrainedModel, GenerationMixin):
    """The logits are `get_output_embeddings()` applied to `base_model`'s last hidden state."""

    _tied_weights_keys = {"lm_head.weight": "model.embed_tokens.weight"}  # noqa: RUF012

    def __init__(self, config: LstmConfig) -> None:
        super().__init__(config)
        # Format 1 lacks the prefix `model.` in its weights' names. Loading adds it, for good.
        config.format_version = FORMAT_VERSION
        # The order of these lines decides which start values a seed gives.
        head = nn.Linear(config.embedding_size or config.hidden_size, config.vocab_size)
        self.model, self.lm_head = LstmModel(config), head
        self.post_init()

    @classmethod
    def _supports_default_dynamic_cache(cls) -> bool:
        return False

    def _reorder_cache(self, state: LstmState, beams: Tensor) -> tuple[Tensor, ...]:
        return tuple(part.index_select(1, beams) for part in state)

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        labels: Tensor | None = None,
        past_key_values: LstmState | None = None,
        cache: LstmState | None = None,
        use_cache: bool | None = None,
        logits_to_keep: int = 0,
        output_hidden_states: bool | None = None,
        **kwargs: Any,
    ) -> CausalLMOutputWithPast:
        """The next word's logits [batch, length, words], and with `labels` the mean loss."""
        read = self.model(
            input_ids, attention_mask, past_key_values, cache, use_cache, output_hidden_states
        )
        logits, loss = self.lm_head(read.last_hidden_state[:, -logits_to_keep:]), None
        if labels is not None:
            targets = labels[:, 1:]
            if attention_mask is not None:  # nothing predicts the first token after left padding
                targets = targets.masked_fill(attention_mask[:, -labels.shape[1] : -1] == 0, -100)
            loss = F.cross_entropy(logits[:, :-1].flatten(0, 1), targets.flatten())
        return CausalLMOutputWithPast(
            loss, logits, hidden_states=read.hidden_states, **{_STATE_FIELD: read.get(_STATE_FIELD)}
        )
