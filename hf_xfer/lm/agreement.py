"""Log-probabilities of minimal pairs under our LSTM, or under any causal model of transformers."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import torch
from rapidfuzz.distance import Prefix

from ..errors import UserError
from ..models.modeling_lstm import LstmLanguageModel
from .minimal_pairs import Pair
from .perplexity import hidden_states, length_batches, log_probabilities
from .scores import tested_words

Context = tuple[int, ...]
Place = tuple[Context, int]  # the tokens read, and the position whose prediction counts


def score_pairs(
    model: Any, tokenizer: Any, pairs: Sequence[Pair]
) -> tuple[list[float | None], list[float | None]]:
    """log p(good | prefix) and log p(bad | prefix), summed over sub-words.

    A pair whose tested words the tokenizer lacks gets None: it is never scored as `<unk>`.
    """
    words = sorted({word for pair in pairs for word in tested_words(pair)})
    encoded = tokenizer(words, add_special_tokens=False)["input_ids"] if words else []
    # Byte-level tokenizers know every word, and some name their end-of-text token as unknown.
    unknown = None if tokenizer.unk_token_id == tokenizer.eos_token_id else tokenizer.unk_token_id
    lacking = {word for word, ids in zip(words, encoded, strict=True) if unknown in ids}
    covered = [index for index, pair in enumerate(pairs) if not lacking & tested_words(pair)]
    items = [(pairs[i].prefix, member) for i in covered for member in (pairs[i].good, pairs[i].bad)]
    scores = _continuation_scores(model, tokenizer, items) if items else []
    good, bad = (dict(zip(covered, scores[side::2], strict=True)) for side in (0, 1))
    return [good.get(i) for i in range(len(pairs))], [bad.get(i) for i in range(len(pairs))]


def _continuation_scores(model: Any, tokenizer: Any, items: list[tuple[str, str]]) -> list[float]:
    def encode(texts: list[str]) -> list[list[int]]:
        ids: list[list[int]] = tokenizer(texts, add_special_tokens=False)["input_ids"]
        return ids

    adds_start = tokenizer("a")["input_ids"][0] == tokenizer.bos_token_id
    start = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
    longest = getattr(model.config, "max_position_embeddings", None)
    prefixes = encode([prefix for prefix, _ in items])
    wholes = encode([f"{prefix} {member}".strip() for prefix, member in items])
    # Two one-word forms after one prefix share their context, so the model reads it once.
    wanted: dict[Place, list[tuple[int, int]]] = defaultdict(list)
    for index, (prefix, whole) in enumerate(zip(prefixes, wholes, strict=True)):
        given = Prefix.similarity(prefix, whole[:-1])
        lead = [start] if adds_start or not given else []
        ids = (*lead, *whole)
        if longest and len(ids) > longest:
            raise UserError(
                f"An item has {len(ids)} tokens, and this model reads at most {longest}."
            )
        for position in range(len(lead) + given, len(ids)):
            wanted[ids[:-1], position - 1].append((index, ids[position]))
    totals = [0.0] * len(items)
    for place, log_probs in _next_token_log_probs(model, sorted(wanted)):
        for index, token in wanted[place]:
            totals[index] += float(log_probs[token])
    return totals


@torch.no_grad()
def _next_token_log_probs(model: Any, places: list[Place]) -> Any:
    positions: dict[Context, list[int]] = defaultdict(list)
    for context, position in places:
        positions[context].append(position)
    contexts = list(positions)
    if isinstance(model, LstmLanguageModel):  # its output layer runs only where it is needed
        for first in range(0, len(contexts), 5000):
            group = contexts[first : first + 5000]
            read = zip(group, hidden_states(model, group), strict=True)
            states = torch.cat([each[positions[context]] for context, each in read])
            rows = (row for piece in log_probabilities(model, states) for row in piece)
            yield from zip(((c, p) for c in group for p in positions[c]), rows, strict=True)
        return
    for batch, ids in length_batches(contexts, 1024):
        # Padding is on the right, where a causal model never looks.
        ids = ids.to(model.device)
        logits = model(input_ids=ids, attention_mask=torch.ones_like(ids)).logits
        for index, row in zip(batch, logits, strict=True):
            for position in positions[contexts[index]]:
                yield (contexts[index], position), row[position].float().log_softmax(-1)
