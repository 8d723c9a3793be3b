"""Log-probabilities of minimal pairs under any causal model of transformers."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

from rapidfuzz.distance import Prefix

from .likelihood import likelihood
from .minimal_pairs import Pair
from .tokenizing import adds_start, encode, encode_with_spans, start_id, unknown_id


def score_pairs(
    model: Any, tokenizer: Any, pairs: Sequence[Pair]
) -> tuple[list[float | None], list[float | None]]:
    """log p(good | prefix) and log p(bad | prefix), summed over sub-words.

    A pair whose tested words the tokenizer lacks gets None: it is never scored as `<unk>`.
    """
    start, always_starts, unknown = (
        start_id(tokenizer),
        adds_start(tokenizer),
        unknown_id(tokenizer),
    )
    texts = [f"{pair.prefix} {member}".strip() for pair in pairs for member in pair[1:3]]
    wholes, prefixes = encode(tokenizer, texts), encode(tokenizer, [p.prefix for p in pairs])
    covered, sequences, firsts = [], [], []
    for index, (pair, prefix) in enumerate(zip(pairs, prefixes, strict=True)):
        members = wholes[2 * index : 2 * index + 2]
        given = [Prefix.similarity(prefix, ids[:-1]) for ids in members]
        has_unknown = any(unknown in ids[n:] for ids, n in zip(members, given, strict=True))
        if has_unknown and (
            pair.prefix or members[0] == members[1] or _differ_in_unknown_words(tokenizer, pair)
        ):
            continue
        covered.append(index)
        for ids, count in zip(members, given, strict=True):
            lead = [start] if always_starts or not count else []
            sequences.append(lead + ids)
            firsts.append(len(lead) + count)
    scores = list(map(math.fsum, likelihood(model, sequences, firsts).by_sequence()))
    good, bad = (dict(zip(covered, scores[side::2], strict=True)) for side in (0, 1))
    return [good.get(i) for i in range(len(pairs))], [bad.get(i) for i in range(len(pairs))]


def _differ_in_unknown_words(tokenizer: Any, pair: Pair) -> bool:
    """An unknown word that both sentences have is only context, and the pair can be scored."""
    texts, unknown = [pair.good, pair.bad], unknown_id(tokenizer)
    good, bad = (
        Counter(text[a:b] for token, (a, b) in zip(*tokens, strict=True) if token == unknown)
        for text, tokens in zip(texts, encode_with_spans(tokenizer, texts), strict=True)
    )
    return good != bad
