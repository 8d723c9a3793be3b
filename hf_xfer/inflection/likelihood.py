"""The probability that an inflector gives to forms that are known."""

import math
from collections.abc import Sequence
from typing import Any

import torch

from ..io.padding import pad
from ..models.modeling_inflector import Inflector
from ..training.stock.examples import Example, score_examples
from .spelling import spelling_of
from .word_lists import Row

_LETTERS_AT_ONCE = 4_000


@torch.inference_mode()
def log_probabilities(
    model: Any, tokenizer: Any, rows: Sequence[Row], language: str | None = None
) -> list[float]:
    """log p(form | lemma, tags) for each row."""
    spelling = spelling_of(tokenizer)
    language = language or spelling.languages[0]
    prompts, answers = spelling.prompts(rows, language), spelling.answers(rows, language)
    if not rows:
        return []
    if not isinstance(model, Inflector):
        return score_examples(model, list(map(Example, prompts, answers)))[:, 0].tolist()
    sizes = torch.tensor([len(row.lemma) + len(row.form) for row in rows], dtype=torch.long)
    order, scores = sizes.argsort(stable=True), torch.full((len(rows),), -math.inf)
    counts = (sizes[order].cumsum(0) // _LETTERS_AT_ONCE).unique_consecutive(return_counts=True)[1]
    for places in order.split(counts.tolist()):
        input_ids, labels = (
            torch.from_numpy(pad([ids[place] for place in places.tolist()])).to(model.device)
            for ids in (prompts, answers)
        )
        logits = model(input_ids=input_ids, labels=labels).logits
        letters = logits.gather(-1, labels.unsqueeze(-1)).squeeze(-1)
        scores[places] = (
            letters.masked_fill(labels == tokenizer.pad_token_id, 0).sum(1).float().cpu()
        )
    return scores.tolist()
