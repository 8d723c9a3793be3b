"""The probability that an inflector gives to forms that are known."""

import math
from collections.abc import Sequence
from typing import Any

import torch

from ..io.padding import pad
from .prediction import encode_rows
from .word_lists import Row

_LETTERS_AT_ONCE = 4_000


@torch.inference_mode()
def log_probabilities(
    model: Any, tokenizer: Any, rows: Sequence[Row], language: str | None = None
) -> list[float]:
    """log p(form | lemma, tags) for each row."""
    language = language or tokenizer.languages[0]
    sizes = torch.tensor([len(row.lemma) + len(row.form) for row in rows], dtype=torch.long)
    order, scores = sizes.argsort(stable=True), torch.full((len(rows),), -math.inf)
    counts = (sizes[order].cumsum(0) // _LETTERS_AT_ONCE).unique_consecutive(return_counts=True)[1]
    for places in order.split(counts.tolist()):
        piece = [rows[place] for place in places.tolist()]
        labels = torch.from_numpy(pad([tokenizer.letter_ids(row.form, language) for row in piece]))
        input_ids = encode_rows(tokenizer, piece, language).to(model.device)
        logits = model(input_ids=input_ids, labels=labels.to(model.device)).logits
        letters = logits.gather(-1, labels.to(model.device).unsqueeze(-1)).squeeze(-1).cpu()
        scores[places] = letters.masked_fill(labels == tokenizer.pad_token_id, 0).sum(1).float()
    return scores.tolist()
