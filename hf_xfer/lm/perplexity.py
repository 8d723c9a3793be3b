"""Hidden states and perplexity of the LSTM. Each sentence is read on its own."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from ..io.padding import pad
from ..models.modeling_lstm import LstmLanguageModel
from .vocabulary import is_foreign
from .words import UNKNOWN

Ids = Sequence[int]
_LOGITS_AT_ONCE = 30_000_000


def length_batches(sequences: Sequence[Ids], tokens: int) -> Iterator[tuple[list[int], Tensor]]:
    """Indices of sequences of like length, and those sequences padded on the right."""
    waiting = sorted(range(len(sequences)), key=lambda index: len(sequences[index]))
    while waiting:
        count = max(1, tokens // len(sequences[waiting[-1]]))
        batch = waiting[-count:]
        del waiting[-count:]
        yield batch, torch.from_numpy(pad([sequences[index] for index in batch]))


@torch.no_grad()
def hidden_states(model: LstmLanguageModel, sequences: Sequence[Ids]) -> list[Tensor]:
    """The top layer's state [length, hidden] after each token of each sequence."""
    states: dict[int, Tensor] = {}
    for batch, ids in length_batches(sequences, 4096):
        outputs = model.recur(model.embed_tokens(ids.to(model.device)))[0]
        states |= {
            index: row[: len(sequences[index])] for index, row in zip(batch, outputs, strict=True)
        }
    return [states[index] for index in range(len(sequences))]


@torch.no_grad()
def log_probabilities(model: LstmLanguageModel, states: Tensor) -> Iterator[Tensor]:
    """Next-word log-probabilities [some states, words], piece by piece."""
    for piece in states.split(max(1, _LOGITS_AT_ONCE // model.config.vocab_size)):
        yield model.lm_head(piece).log_softmax(-1)


def perplexities(
    model: LstmLanguageModel, tokens: list[str], sentences: Sequence[Ids]
) -> dict[str, Any]:
    """`sentences` end in `<eos>`; `tokens` is the vocabulary as their language sees it."""
    foreign = torch.tensor([is_foreign(token) for token in tokens], device=model.device)
    is_bilingual, unknown = bool(foreign.any()), tokens.index(UNKNOWN)
    total = torch.zeros(4, dtype=torch.float64, device=model.device)
    for first in range(0, len(sentences), 2000):
        group = sentences[first : first + 2000]
        states = torch.cat(hidden_states(model, [[ids[-1], *ids[:-1]] for ids in group]))
        targets = torch.tensor([token for ids in group for token in ids], device=model.device)
        for log_probs in log_probabilities(model, states):
            wanted, targets = targets[: len(log_probs)], targets[len(log_probs) :]
            losses = -log_probs.gather(1, wanted[:, None])[:, 0]
            own = (
                log_probs.exp_() @ (~foreign).to(log_probs)
                if is_bilingual
                else torch.ones_like(losses)
            )
            parts = [losses, losses * (wanted != unknown), losses + own.log(), 1 - own]
            total += torch.stack(parts).double().sum(1)
    count = sum(map(len, sentences))
    known = count - sum(ids.count(unknown) for ids in sentences)
    loss, known_loss, renormalised, leak = total.tolist()
    scores = {
        "n": count,
        "coverage": known / count,
        "loss": loss / count,
        "perplexity": _exp(loss / count),
        "perplexity_without_unk": _exp(known_loss / known),
    }
    if is_bilingual:
        scores |= {"perplexity_renormalised": _exp(renormalised / count), "leak": leak / count}
    return scores


def _exp(loss: float) -> float:
    return math.exp(min(loss, 700))
