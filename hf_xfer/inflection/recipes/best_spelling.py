"""Counting a model of spelling from plain words, and finding how much say it should have."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import log_softmax
from torch import Tensor

from ...io.padding import pad
from ...models.letter_model import LETTER_BITS, ORDER, LetterModel, grams
from ...models.stacked_ops import EOS
from ..calibration import FEWEST_ITEMS, Floats
from ..prediction import Candidate
from ..vocabulary import speller

_DISCOUNT = 0.8
_USUAL_WEIGHT = 0.3  # the deviation of the prior, which holds the weights near zero on few rows
_LEAST_PROBABILITY = 1e-30


def count_letter_model(words: Sequence[str], tokenizer: Any) -> LetterModel:
    """Interpolated Kneser-Ney smoothing (Chen & Goodman 1999), with each word counted once."""
    spell = speller(tokenizer, tokenizer.languages[0])
    # The end symbol parts the words, so they need no padding.
    letters = torch.tensor([index for word in words for index in spell(word)])
    keys, counts = grams(letters, None)[0][:, -1].unique(return_counts=True)
    orders = [(keys, counts)]
    for length in range(ORDER - 1, 0, -1):
        # A shorter n-gram counts once for each letter that it has followed. One that starts a word
        # has followed none, and keeps its count.
        shorter = keys % 2 ** (length * LETTER_BITS)
        starts_word = (shorter >> (length - 1) * LETTER_BITS == EOS) & (length > 1)
        keys, counts = _summed(shorter, torch.where(starts_word, counts, 1))
        orders.append((keys, counts))
    keys, counts = map(torch.cat, zip(*orders, strict=True))
    contexts, totals = _summed(keys >> LETTER_BITS, counts)
    _, kinds = _summed(keys >> LETTER_BITS, torch.ones_like(counts))

    every = torch.cat([keys, contexts]).unique()
    model = LetterModel(len(every), tokenizer.ids.get(" "))
    model.keys.copy_(every)
    own_totals = totals[torch.searchsorted(contexts, keys >> LETTER_BITS)]
    model.own[torch.searchsorted(every, keys)] = (counts - _DISCOUNT).float() / own_totals
    model.passed_on[torch.searchsorted(every, contexts)] = _DISCOUNT * kinds.float() / totals
    return model


def _summed(keys: Tensor, counts: Tensor) -> tuple[Tensor, Tensor]:
    distinct, places = keys.unique(return_inverse=True)
    return distinct, torch.zeros_like(distinct).index_add_(0, places, counts)


def spelling_weights(
    letter_model: LetterModel,
    tokenizer: Any,
    guesses: Sequence[Sequence[Candidate]],
    accepted: Sequence[Sequence[str]],
) -> list[float] | None:
    """The weights of a form's log-probability and of its length, from held-out rows' best forms.

    Without the second, the letter model would favour short forms. There are none unless more of
    those rows come out right with them than without.
    """
    pairs = [
        (own, right)
        for own, forms in zip(guesses, accepted, strict=True)
        if any(right := [guess.form in forms for guess in own])
    ]
    if len(pairs) < FEWEST_ITEMS:
        return None
    spell, is_right = speller(tokenizer, tokenizer.languages[0]), np.array([p[1] for p in pairs])
    ids = pad([spell(guess.form) for own, _ in pairs for guess in own])
    features = letter_model(torch.from_numpy(ids)).double().numpy().reshape(*is_right.shape, 2)
    scores = np.log([[max(g.probability, _LEAST_PROBABILITY) for g in own] for own, _ in pairs])
    # The prior is on the spelling's weight for forms of one length, and on the length's alone.
    log_probability, length = features[is_right].sum(0)
    basis = np.array([[1, 0], [-log_probability / length, 1]])

    def chances(weights: Floats) -> Floats:
        found: Floats = np.exp(log_softmax(scores + features @ basis @ weights, 1))
        return found

    def loss(weights: Floats) -> float:
        fit = np.log((chances(weights) * is_right).sum(1) + _LEAST_PROBABILITY).sum()
        return float(weights @ weights / (2 * _USUAL_WEIGHT**2) - fit)

    def right_rows(weights: Floats) -> int:
        return int(is_right[np.arange(len(pairs)), chances(weights).argmax(1)].sum())

    fitted = minimize(loss, np.zeros(2), bounds=[(0, 2), (-2, 2)]).x
    helps = fitted[0] > 0 and right_rows(fitted) > right_rows(np.zeros(2))
    return (basis @ fitted).round(4).tolist() if helps else None
