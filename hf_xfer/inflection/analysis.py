"""A look inside a trained inflector, saved so that the report needs no torch."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from transformers import PreTrainedModel

from ..models.modeling_inflector import EditInflector, Inflector
from ..models.tokenization_inflection import InflectionTokenizer
from .training_rows import TrainingRows, letters_of, tags_of
from .word_lists import Row


@torch.no_grad()
def attention_map(
    model: PreTrainedModel, tokenizer: Any, row: Row, form: str
) -> dict[str, Any] | None:
    """Where one of our own inflectors looks in its input as it writes each letter of `form`."""
    if not isinstance(model, Inflector):
        return None
    input_ids = tokenizer.input_ids(row.lemma, row.tags, row.language)
    labels = tokenizer.letter_ids(form, row.language)
    tensors = [torch.tensor([ids], device=model.device) for ids in (input_ids, labels)]
    output = model(tensors[0], labels=tensors[1], output_attentions=True)
    weights = output.cross_attentions[0][0].mean(0).double()  # over the members
    return {
        # An edit transducer points at letters only, and those come last.
        "input": tokenizer.convert_ids_to_tokens(input_ids[-weights.shape[1] :]),
        "output": tokenizer.convert_ids_to_tokens(labels),
        "weights": weights.round(decimals=2).tolist(),
    }


@torch.no_grad()
def twins(
    model: PreTrainedModel, tokenizer: Any, training: TrainingRows
) -> dict[str, list[dict[str, Any]]]:
    """How near a target symbol's input embedding is to the one that spells it in the source.

    Rank 1 means that no other symbol of the source is nearer. Shared symbols have no twin.
    """
    # An edit transducer has no table by token id, and other tokenizers have no token by symbol.
    has_table = isinstance(tokenizer, InflectionTokenizer) and not isinstance(model, EditInflector)
    if not has_table or len(tokenizer.languages) != 2:
        return {}
    target, source = tokenizer.languages
    embeddings = F.normalize(model.get_input_embeddings().get_parameter("weight"), dim=1)
    result = {}
    for kind, inventory, tokens in (
        ("letters", letters_of, tokenizer.letter_tokens),
        ("tags", tags_of, tokenizer.tag_tokens),
    ):
        cipher, in_source = training.cipher.get(kind, {}), sorted(inventory(training.source))
        source_ids = _ids(tokenizer, tokens(in_source, source))
        pairs = []
        for symbol in sorted(inventory(training.target)):
            twin = cipher.get(symbol, symbol)
            (own,) = _ids(tokenizer, tokens([symbol], target))
            if twin in in_source and source_ids[in_source.index(twin)] != own:
                cosines = embeddings[source_ids] @ embeddings[own]
                cosine = float(cosines[in_source.index(twin)])
                others = cosines[torch.tensor(source_ids, device=model.device) != own]
                rank = int((others > cosine).sum()) + 1
                pairs.append(
                    {"symbol": symbol, "cosine": round(cosine, 3), "rank": rank, "of": len(others)}
                )
        if pairs:
            result[kind] = pairs
    return result


def _ids(tokenizer: InflectionTokenizer, tokens: Sequence[str]) -> list[int]:
    return [tokenizer.ids[token] for token in tokens]
