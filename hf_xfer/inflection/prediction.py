"""Running an inflector over rows."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch

from ..io.padding import pad
from ..models.modeling_inflector import Inflector
from ..models.stacked_ops import EOS
from ..models.tokenization_inflection import InflectionTokenizer
from .word_lists import Row

_ROWS_AT_ONCE = 20_000


class Candidate(NamedTuple):
    form: str
    probability: float
    cut_off: bool  # it reached the length limit before its end


def encode_rows(tokenizer: InflectionTokenizer, rows: Sequence[Row], language: str) -> torch.Tensor:
    return torch.from_numpy(
        pad([tokenizer.input_ids(row.lemma, row.tags, language) for row in rows])
    )


def predict(
    model: Inflector,
    tokenizer: InflectionTokenizer,
    rows: Sequence[Row],
    *,
    beams: int | None = None,
    n_best: int = 1,
    language: str | None = None,
) -> list[list[Candidate]]:
    """The `n_best` forms of each row, best first."""
    candidates = []
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        piece = rows[start : start + _ROWS_AT_ONCE]
        input_ids = encode_rows(tokenizer, piece, language or tokenizer.languages[0])
        with torch.inference_mode():
            found = model.search(input_ids.to(model.device), beams, n_best)
        tokens = [list(filter(None, row)) for row in found.tokens.flatten(0, 1).tolist()]
        forms = map(tokenizer.backend_tokenizer.decode, tokens)
        candidates += [
            Candidate(form, math.exp(score), EOS not in ids and score > -math.inf)
            for form, score, ids in zip(forms, found.scores.flatten().tolist(), tokens, strict=True)
        ]
    return [candidates[start : start + n_best] for start in range(0, len(candidates), n_best)]


def with_unseen_symbols(
    tokenizer: InflectionTokenizer, rows: Sequence[Row], language: str
) -> list[tuple[Row, list[str]]]:
    """The rows with letters or tags that the model never saw in training, and those symbols."""

    def unseen(symbols: set[str], as_tokens: Callable[[list[str], str], list[str]]) -> set[str]:
        pairs = zip(symbols, as_tokens(list(symbols), language), strict=True)
        return {symbol for symbol, token in pairs if token not in tokenizer.ids}

    letters = unseen(set().union(*(row.lemma for row in rows)), tokenizer.letter_tokens)
    tags = unseen(set().union(*(row.tags for row in rows)), tokenizer.tag_tokens)
    return [
        (row, [*filter(letters.__contains__, row.lemma), *filter(tags.__contains__, row.tags)])
        for row in rows
        if not (letters.isdisjoint(row.lemma) and tags.isdisjoint(row.tags))
    ]
