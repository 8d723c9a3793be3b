"""True log-probabilities, whatever the batch, from the `generate` of any model of transformers."""

import math
import sys
from collections import defaultdict
from typing import Any

import torch

from .generation_inflector import output_limit

DEFAULT_BEAMS = 5
_HYPOTHESES_AT_ONCE = 1_000
_LOGITS_AT_ONCE = 100_000_000  # `generate` keeps those of every step
_IMPOSSIBLE = -1e8  # transformers gives a beam that holds nothing a score of about -1e9


def vocabulary_size(model: Any) -> int:
    return int(model.config.get_text_config(decoder=True).vocab_size)


def most_positions(config: Any) -> int:
    """The longest sequence that a model reads. Those with relative positions name no limit."""
    return int(getattr(config.get_text_config(), "max_position_embeddings", None) or sys.maxsize)


def stock_search(
    model: Any, prompts: list[list[int]], beams: int
) -> tuple[list[list[int]], list[float]]:
    """`beams` answers for each prompt, best first, and their log-probabilities, in two flat lists.

    Only prompts of one length share a batch. They need no padding and have one length limit.
    """
    by_length = defaultdict(list)
    for index, prompt in enumerate(prompts):
        by_length[len(prompt)].append(index)
    answers: list[list[int]] = [[]] * (len(prompts) * beams)
    scores = [-math.inf] * len(answers)
    for length, indices in by_length.items():
        limit = _limit(model.config, length)
        fitting = min(_HYPOTHESES_AT_ONCE, _LOGITS_AT_ONCE // (limit * vocabulary_size(model)))
        for batch in torch.tensor(indices).split(max(1, fitting // beams)):
            input_ids = torch.tensor([prompts[index] for index in batch], device=model.device)
            places = (batch[:, None] * beams + torch.arange(beams)).flatten().tolist()
            for place, ids, score in zip(
                places, *_generate(model, input_ids, beams, limit), strict=True
            ):
                if score > _IMPOSSIBLE:
                    answers[place], scores[place] = ids, score
    return answers, scores


def _limit(config: Any, length: int) -> int:
    """The most tokens that the model may write after a prompt of this length."""
    positions = most_positions(config)
    return int(min(output_limit(length), positions - (1 if config.is_encoder_decoder else length)))


def _generate(
    model: Any, input_ids: torch.Tensor, beams: int, limit: int
) -> tuple[list[list[int]], list[float]]:
    output = model.generate(
        input_ids=input_ids,
        attention_mask=torch.ones_like(input_ids),
        num_beams=beams,
        num_return_sequences=beams,
        length_penalty=0.0 if beams > 1 else 1.0,  # greedy search complains of any other
        max_new_tokens=limit,
        return_dict_in_generate=True,
        output_scores=beams > 1,
        output_logits=beams == 1,
    )
    written = output.sequences[:, 1 if model.config.is_encoder_decoder else input_ids.shape[1] :]
    is_end = written == model.generation_config.eos_token_id
    is_answer = is_end.cumsum(1) - is_end.long() == 0  # up to the first end token, with it
    if beams > 1:
        scores = output.sequences_scores
    else:
        steps = zip(output.logits, written.T, strict=True)
        chosen = [logits.log_softmax(1).gather(1, tokens[:, None]) for logits, tokens in steps]
        scores = torch.cat(chosen, 1).where(is_answer, 0).sum(1)
    lengths = is_answer.sum(1).tolist()
    return [ids[:n] for ids, n in zip(written.tolist(), lengths, strict=True)], scores.tolist()
