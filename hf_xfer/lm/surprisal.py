"""How unexpected each word of a text is to a model."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from .likelihood import likelihood
from .scores import Surprisal
from .tokenizing import encode_with_spans, has_whole_words, start_id, unknown_id, words_of


def word_surprisals(model: Any, tokenizer: Any, sentences: Sequence[str]) -> Iterator[Surprisal]:
    encoded, start = encode_with_spans(tokenizer, sentences), start_id(tokenizer)
    unknown, is_whole_words = unknown_id(tokenizer), has_whole_words(tokenizer)
    scores = likelihood(model, [[start, *ids] for ids, _ in encoded]).by_sequence()
    scored = zip(sentences, encoded, scores, strict=True)
    for number, (text, (ids, spans), log_probabilities) in enumerate(scored, 1):
        for position, (word, tokens) in enumerate(words_of(text, spans, is_whole_words), 1):
            bits = -sum(log_probabilities[tokens]) / math.log(2)
            yield Surprisal(number, position, word, bits, unknown in ids[tokens])
