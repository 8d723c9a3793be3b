"""Perplexity for each word, whatever the model's tokens are. Each sentence is read on its own."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from .likelihood import Floats, likelihood
from .records import PerplexityBlocks
from .scores import block_sums
from .states import Ids
from .tokenizing import encode_with_spans, has_whole_words, sentence_ids, unknown_id, words_of
from .vocabulary import is_foreign
from .words import UNKNOWN, split_words


class Losses(NamedTuple):
    """One sum for each sentence. Losses are in nats, and a sentence's end counts as a word."""

    words: Floats
    loss: Floats
    known_words: Floats
    known_loss: Floats
    # Only for a vocabulary that has another language's words too.
    renormalised_loss: Floats | None
    leak: Floats | None

    def scores(self) -> dict[str, float]:
        words, known = self.words.sum(), self.known_words.sum()
        scores = {
            "n": int(words),
            "coverage": float(known / words),
            "loss": float(self.loss.sum() / words),
            "perplexity": _exp(self.loss.sum() / words),
            "perplexity_without_unk": _exp(self.known_loss.sum() / known),
        }
        if self.renormalised_loss is not None and self.leak is not None:
            scores["perplexity_renormalised"] = _exp(self.renormalised_loss.sum() / words)
            scores["leak"] = max(0.0, float(self.leak.sum() / words))  # rounding can dip below
        return scores

    def blocks(self) -> PerplexityBlocks:
        fields = {name: getattr(self, name) for name in PerplexityBlocks.model_fields}
        sums = {name: block_sums(values) for name, values in fields.items() if values is not None}
        return PerplexityBlocks.model_validate(sums)


def mean_loss(model: Any, sentences: Sequence[Ids]) -> float:
    """Nats for each token of `sentences`, apart from the start token that each begins with."""
    return float(-likelihood(model, sentences).log_probabilities.mean())


def sentence_losses(model: Any, tokenizer: Any, sentences: Sequence[str]) -> Losses:
    sequences, own = sentence_ids(tokenizer, sentences), _own_tokens(tokenizer)
    scored = likelihood(model, sequences, own=own)

    def summed(values: Any) -> Floats:
        sums: Floats = np.add.reduceat(values, scored.bounds[:-1], dtype=float)
        return sums

    losses, unknown = -scored.log_probabilities, unknown_id(tokenizer)
    is_unknown = np.array([token == unknown for ids in sequences for token in ids[1:]])
    unknown_words = summed(is_unknown)
    if has_whole_words(tokenizer):
        words = np.diff(scored.bounds).astype(float)
    else:
        words = np.array([len(split_words(sentence)) + 1.0 for sentence in sentences])
        # A word is unknown as a whole if any of its tokens is.
        for index in np.flatnonzero(unknown_words).tolist():
            marks = is_unknown[scored.bounds[index] : scored.bounds[index + 1]]
            ((_, spans),) = encode_with_spans(tokenizer, [sentences[index]])
            lacking = [w for w in words_of(sentences[index], spans, False) if marks[w.tokens].any()]
            unknown_words[index] = len(lacking)
            for word in lacking:
                marks[word.tokens] = True
    return Losses(
        words,
        summed(losses),
        words - unknown_words,
        summed(losses * ~is_unknown),
        None if own is None else summed(losses + scored.log_own_shares),
        None if own is None else summed(-np.expm1(scored.log_own_shares)),
    )


def _own_tokens(tokenizer: Any) -> Tensor | None:
    """A mask of the tokens that are not another language's alone, if the vocabulary has such."""
    vocabulary: dict[str, int] = tokenizer.get_vocab() if has_whole_words(tokenizer) else {}
    if not any(token.endswith(f":{UNKNOWN}") for token in vocabulary):
        return None
    tokens = sorted(vocabulary, key=vocabulary.__getitem__)
    return torch.from_numpy(~np.array(list(map(is_foreign, tokens))))


def _exp(loss: float) -> float:
    return math.exp(min(loss, 700))
