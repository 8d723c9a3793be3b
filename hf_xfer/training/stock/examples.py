"""Examples as token ids, and the tensors that an encoder-decoder or a causal model reads."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...io.padding import pad
from ...models.stock_search import vocabulary_size

IGNORED = -100  # the label of a position that has no loss
# Padded tokens in one pass. A CPU is fastest with few, which need little padding and fit its cache.
_CPU_TOKENS, _GPU_TOKENS = 2_000, 32_000
_LOGITS_AT_ONCE = 50_000_000


class Example(NamedTuple):
    """The model reads `prompt`, and is scored on `answer`, which includes its end token."""

    prompt: Sequence[int]
    answer: Sequence[int]

    @property
    def length(self) -> int:
        return len(self.prompt) + len(self.answer)


def tokens_at_once(model: Any) -> int:
    if model.device.type != "cpu":
        return min(_GPU_TOKENS, 10 * _LOGITS_AT_ONCE // vocabulary_size(model))
    return min(_CPU_TOKENS, _LOGITS_AT_ONCE // vocabulary_size(model))


def pieces(examples: Sequence[Example], tokens: int, multiple: int = 1) -> list[list[int]]:
    """Indices of examples of like length, about `tokens` to a piece.

    The number of pieces is a multiple of `multiple`, even if some are then empty.
    """
    lengths = np.array([example.length for example in examples], np.int64)
    order = lengths.argsort(kind="stable")
    total = max(1, int(lengths.sum()))
    count = -(-total // (tokens * multiple)) * multiple
    middles = lengths[order].cumsum() - lengths[order] / 2
    cuts = np.searchsorted(middles, np.arange(1, count) * total / count)
    return [piece.tolist() for piece in np.split(order, cuts)]


def model_inputs(model: Any, examples: Sequence[Example]) -> tuple[dict[str, Tensor], Tensor]:
    """The arguments of `forward`, and labels [examples, steps] that line up with its logits."""
    filler = model.generation_config.pad_token_id or 0

    def tensor(sequences: Sequence[Sequence[int]], fill: int = filler) -> Tensor:
        return torch.from_numpy(pad(sequences, fill=fill)).to(model.device)

    if not model.config.is_encoder_decoder:
        # Padding comes last, where a causal model cannot see it. Without a mask GPT-2 would warn.
        ids = tensor([[*prompt, *answer[:-1]] for prompt, answer in examples])
        labels = [[*[IGNORED] * (len(prompt) - 1), *answer] for prompt, answer in examples]
        return {"input_ids": ids, "attention_mask": torch.ones_like(ids)}, tensor(labels, IGNORED)
    start, prompts = model.generation_config.decoder_start_token_id, [e.prompt for e in examples]
    inputs = {
        "input_ids": tensor(prompts),
        "attention_mask": (tensor(prompts, IGNORED) != IGNORED).long(),
        "decoder_input_ids": tensor([[start, *answer[:-1]] for _, answer in examples]),
    }
    return inputs, tensor([answer for _, answer in examples], IGNORED)


@torch.no_grad()
def score_examples(
    model: Any, examples: Sequence[Example], process: int = 0, processes: int = 1
) -> Tensor:
    """[examples, 2]: each answer's log-probability, and 1 if greedy decoding would write it.

    With several processes each scores a share, and leaves zeros for the rest.
    """
    scores = torch.zeros(len(examples), 2, dtype=torch.float64, device=model.device)
    own = pieces(examples, tokens_at_once(model), processes)[process::processes]
    for piece in filter(None, own):
        inputs, labels = model_inputs(model, [examples[index] for index in piece])
        logits = model(**inputs, use_cache=False).logits
        is_right = (logits.argmax(-1) == labels) | (labels == IGNORED)
        scores[piece, 0] = -token_losses(logits, labels).sum(1).double()
        scores[piece, 1] = is_right.all(1).double()
    return scores


def token_losses(logits: Tensor, labels: Tensor, smoothing: float = 0.0) -> Tensor:
    """[examples, steps], in float32 at least, with zeros at the ignored positions."""
    precise = logits.flatten(0, 1).to(torch.promote_types(logits.dtype, torch.float32))
    losses = torch.nn.functional.cross_entropy(
        precise, labels.flatten(), reduction="none", label_smoothing=smoothing
    )
    return losses.view_as(labels)
