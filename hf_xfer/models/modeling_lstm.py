"""The word-level LSTM language model."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from transformers import GenerationMixin
from transformers.modeling_outputs import CausalLMOutputWithPast

from .configuration_lstm import LstmConfig
from .strict_loading import StrictModel

# transformers renamed the argument that carries the state between 5.17 and 5.27.
_STATE_FIELD = (
    "cache" if "cache" in CausalLMOutputWithPast.__dataclass_fields__ else "past_key_values"
)
LstmState = tuple[Tensor, Tensor]  # hidden and cell, each [layers, batch, hidden]


class LstmLanguageModel(StrictModel, GenerationMixin):
    config_class = LstmConfig

    def __init__(self, config: LstmConfig) -> None:
        super().__init__(config)
        hidden = config.hidden_size
        self.embed_tokens = nn.Embedding(config.vocab_size, hidden)
        # One module a layer, so that dropout between them comes from our own random stream.
        self.layers = nn.ModuleList(
            nn.LSTM(hidden, hidden, batch_first=True) for _ in range(config.num_hidden_layers)
        )
        self.lm_head = nn.Linear(hidden, config.vocab_size)
        # Training carries its state from one sentence to the next, so zeros are a state that the
        # model has hardly seen. A text starts from the mean state at the end of a sentence.
        shape = (2, config.num_hidden_layers, 1, hidden)
        self.initial_state = nn.Parameter(torch.zeros(shape), requires_grad=False)
        self.post_init()

    @classmethod
    def from_seed(cls, config: LstmConfig, seed: int) -> "LstmLanguageModel":
        """A new model, leaving torch's global random stream as it was."""
        with torch.random.fork_rng(devices=[]):
            torch.random.default_generator.manual_seed(seed)
            return cls(config)

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        bound = self.config.hidden_size**-0.5 if isinstance(module, nn.LSTM) else 0.1
        for name, weight in module.named_parameters(recurse=False):
            if not getattr(weight, "_is_hf_initialized", False):
                weight.zero_() if name in {"bias", "initial_state"} else weight.uniform_(
                    -bound, bound
                )

    @classmethod
    def _supports_default_dynamic_cache(cls) -> bool:
        return False

    def _reorder_cache(self, state: LstmState, beams: Tensor) -> tuple[Tensor, ...]:
        return tuple(part.index_select(1, beams) for part in state)

    def recur(
        self,
        embedded: Tensor,
        state: LstmState | None = None,
        keep: Sequence[Tensor] | None = None,
        lengths: Tensor | None = None,
    ) -> tuple[Tensor, LstmState]:
        """The top layer's outputs [batch, length, hidden], and the state after `lengths` steps.

        `keep` holds the dropout masks: for the embeddings, and for each layer's output.
        """

        def dropped(values: Tensor, index: int) -> Tensor:
            if keep is not None:
                return values * keep[index].to(values.dtype)
            return F.dropout(values, self.config.dropout, self.training)

        starts = state or self.initial_state.expand(-1, -1, len(embedded), -1).unbind()
        values, finals = dropped(embedded, 0), []
        for index, layer in enumerate(self.layers):
            initial = tuple(part[index : index + 1].contiguous() for part in starts)
            if lengths is None:
                values, final = layer(values, initial)
            else:
                packed = pack_padded_sequence(values, lengths.cpu(), True, enforce_sorted=False)
                packed, final = layer(packed, initial)
                values = pad_packed_sequence(packed, True, total_length=embedded.shape[1])[0]
            values = dropped(values, index + 1)
            finals.append(final)
        hidden, cell = (torch.cat(parts) for parts in zip(*finals, strict=True))
        return values, (hidden, cell)

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        labels: Tensor | None = None,
        past_key_values: LstmState | None = None,
        cache: LstmState | None = None,
        use_cache: bool | None = None,
        logits_to_keep: int = 0,
        **kwargs: Any,
    ) -> CausalLMOutputWithPast:
        """Padding, on either side, is never read. With `use_cache` the state is returned."""
        state = cache or past_key_values
        mask = None if attention_mask is None else attention_mask[:, -input_ids.shape[1] :].bool()
        if mask is None or mask.all():
            outputs, state = self.recur(self.embed_tokens(input_ids), state)
        else:
            order = (~mask).to(torch.uint8).argsort(dim=1, stable=True)  # real tokens first
            lengths = mask.sum(1).clamp(min=1) if use_cache else None
            embedded = self.embed_tokens(input_ids.gather(1, order))
            outputs, state = self.recur(embedded, state, lengths=lengths)
            outputs = outputs.take_along_dim(order.argsort(1).unsqueeze(-1), 1)
        logits, loss = self.lm_head(outputs[:, -logits_to_keep:]), None
        if labels is not None:
            # Nothing predicts the first token after left padding.
            targets = (
                labels[:, 1:] if mask is None else labels[:, 1:].masked_fill(~mask[:, :-1], -100)
            )
            loss = F.cross_entropy(logits[:, :-1].flatten(0, 1), targets.flatten())
        return CausalLMOutputWithPast(loss, logits, **{_STATE_FIELD: state if use_cache else None})
