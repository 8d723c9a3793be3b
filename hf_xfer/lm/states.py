"""Running any causal model of transformers over many sequences, of any length."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..io.padding import pad

Ids = Sequence[int]
TOKENS_IN_A_BATCH = 4096


class Window(NamedTuple):
    ids: Ids
    first: int  # the tokens before this one are only context


def context_size(model: Any) -> int:
    """The most tokens that the model is given at once."""
    config = model.config.get_text_config()
    limits = (getattr(config, name, None) for name in ("max_position_embeddings", "max_seq_len"))
    return min([TOKENS_IN_A_BATCH, *(limit for limit in limits if limit and limit > 1)])


def windows(ids: Ids, first: int, size: int) -> Iterator[Window]:
    """Stretches of at most `size` tokens that together hold each token from `first` on once.

    They overlap by half, so that a token has at least half a context before it.
    """
    while first < len(ids):
        start = max(0, min(first - size // 2, len(ids) - size))
        yield Window(ids[start : start + size], first - start)
        first = start + size


def length_batches(sequences: Sequence[Ids], tokens: int) -> Iterator[tuple[list[int], Tensor]]:
    """Indices of sequences of like length, and those sequences padded on the right."""
    waiting = sorted(range(len(sequences)), key=lambda index: len(sequences[index]))
    while waiting:
        count = max(1, tokens // len(sequences[waiting[-1]]))
        batch = waiting[-count:]
        del waiting[-count:]
        yield batch, torch.from_numpy(pad([sequences[index] for index in batch]))


def run(module: Any, ids: Tensor, **options: Any) -> Any:
    # Padding is on the right, where a causal model never looks, so none of it needs a mask.
    ids = ids.to(module.device)
    return module(input_ids=ids, attention_mask=torch.ones_like(ids), use_cache=False, **options)


def top_states(model: Any, ids: Tensor) -> Tensor:
    """The top layer's states [batch, length, hidden], without the cost of the output layer."""
    if model.base_model is model:
        states: Tensor = run(model, ids, output_hidden_states=True).hidden_states[-1]
    else:
        states = run(model.base_model, ids).last_hidden_state
    return states


@torch.no_grad()
def hidden_states(model: Any, sequences: Sequence[Ids]) -> list[Tensor]:
    """The top layer's state [length, hidden] after each token of each sequence."""
    size = context_size(model)
    cut = [list(windows(ids, 0, size)) for ids in sequences]
    flat = [window for each in cut for window in each]
    states: dict[int, Tensor] = {}
    for batch, ids in length_batches([window.ids for window in flat], TOKENS_IN_A_BATCH):
        for index, each in zip(batch, top_states(model, ids).float().cpu(), strict=True):
            states[index] = each[flat[index].first : len(flat[index].ids)]
    in_order = (states[index] for index in range(len(flat)))
    return [torch.cat([next(in_order) for _ in each]) for each in cut]
