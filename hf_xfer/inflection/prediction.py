"""Running an inflector over rows, by way of `generate`."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch

from ..errors import UserError
from ..io.padding import pad
from ..models.modeling_inflector import Inflector
from ..models.stock_search import DEFAULT_BEAMS, most_positions, stock_search
from .spelling import spelling_of
from .word_lists import Row

_ROWS_AT_ONCE = 20_000


class Candidate(NamedTuple):
    form: str
    probability: float
    cut_off: bool  # it reached the length limit before its end


_NO_FORM = Candidate("", 0.0, False)


def encode_rows(tokenizer: Any, rows: Sequence[Row], language: str) -> torch.Tensor:
    return torch.from_numpy(pad(spelling_of(tokenizer).prompts(rows, language)))


def predict(
    model: Any,
    tokenizer: Any,
    rows: Sequence[Row],
    *,
    beams: int | None = None,
    n_best: int = 1,
    language: str | None = None,
) -> list[list[Candidate]]:
    """The `n_best` forms of each row, best first. A row's result never depends on the others."""
    spelling, end = spelling_of(tokenizer), tokenizer.eos_token_id
    is_ours = isinstance(model, Inflector)
    # Several sequences of sub-words can spell one form, so we look at all of a stock model's beam.
    width = n_best if is_ours else beams or max(DEFAULT_BEAMS, n_best)
    ranked = []
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        piece = rows[start : start + _ROWS_AT_ONCE]
        prompts = spelling.prompts(piece, language or spelling.languages[0])
        if max(map(len, prompts)) >= (most := most_positions(model.config)):
            row = max(zip(piece, prompts, strict=True), key=lambda pair: len(pair[1]))[0]
            raise UserError(f"'{row.lemma}' is too long for a model that reads {most} tokens.")
        with torch.inference_mode():
            answers, scores = (
                _own_search(model, prompts, beams, n_best)
                if is_ours
                else stock_search(model, prompts, width)
            )
        found = [
            Candidate(form, math.exp(score), end not in ids) if score > -math.inf else _NO_FORM
            for form, score, ids in zip(spelling.forms(answers), scores, answers, strict=True)
        ]
        ranked += [found[first : first + width] for first in range(0, len(found), width)]
    return ranked if is_ours else [_distinct(candidates, n_best) for candidates in ranked]


def _own_search(
    model: Inflector, prompts: list[list[int]], beams: int | None, n_best: int
) -> tuple[list[list[int]], list[float]]:
    """Our own networks batch by length and limit each word by themselves, so one call does."""
    output = model.generate(
        input_ids=torch.from_numpy(pad(prompts)).to(model.device),
        num_beams=beams,
        num_return_sequences=n_best,
        return_dict_in_generate=True,
    )
    answers = [list(filter(None, ids)) for ids in output.sequences[:, 1:].tolist()]
    return answers, output.sequences_scores.tolist()


def _distinct(candidates: list[Candidate], count: int) -> list[Candidate]:
    """Each form once, with the probability of its best spelling."""
    by_form: dict[str, Candidate] = {}
    for candidate in candidates:
        by_form.setdefault(candidate.form, candidate)
    return [*by_form.values(), *[_NO_FORM] * count][:count]


def with_unseen_symbols(
    tokenizer: Any, rows: Sequence[Row], language: str
) -> list[tuple[Row, list[str]]]:
    """The rows with letters or tags that the model never saw in training, and those symbols."""
    spelling = spelling_of(tokenizer)
    lemmas = [spelling.letters(row.lemma) for row in rows]
    bundles = list(map(spelling.tags, rows))
    letters, tags = spelling.unseen(set().union(*lemmas), set().union(*bundles), language)
    return [
        (row, [*filter(letters.__contains__, lemma), *filter(tags.__contains__, bundle)])
        for row, lemma, bundle in zip(rows, lemmas, bundles, strict=True)
        if not (letters.isdisjoint(lemma) and tags.isdisjoint(bundle))
    ]
