"""From text to the tokens of any causal model, and back from those tokens to words.

Text always goes through the model's own tokenizer, which holds the rules that it was trained by.
"""

import bisect
import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

from tokenizers.models import WordLevel

from ..errors import UserError
from .words import word_spans

Span = tuple[int, int]  # where a word or a token starts and ends in its text
# A typed `<|endoftext|>` stays text. Long texts are read in windows, so they need no warning.
_AS_TEXT = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}


class Word(NamedTuple):
    text: str
    tokens: slice  # of its sentence's tokens


def has_whole_words(tokenizer: Any) -> bool:
    return tokenizer.is_fast and isinstance(tokenizer.backend_tokenizer.model, WordLevel)


def start_id(tokenizer: Any) -> int:
    """The token after which a sentence begins."""
    ids: list[int | None] = [tokenizer.bos_token_id, tokenizer.eos_token_id]
    for found in ids:
        if found is not None:
            return found
    raise UserError("This model's tokenizer has no start or end token. Give it a `bos_token`.")


def adds_start(tokenizer: Any) -> bool:
    return bool(tokenizer("a")["input_ids"][0] == tokenizer.bos_token_id)


def unknown_id(tokenizer: Any) -> int | None:
    """Byte-level tokenizers know every word, and some name their end-of-text token as unknown."""
    unknown: int | None = tokenizer.unk_token_id
    return None if unknown == tokenizer.eos_token_id else unknown


def encode(tokenizer: Any, texts: Sequence[str]) -> list[list[int]]:
    if not texts:
        return []
    ids: list[list[int]] = tokenizer(list(texts), return_attention_mask=False, **_AS_TEXT).input_ids
    return ids


def sentence_ids(tokenizer: Any, texts: Sequence[str]) -> list[list[int]]:
    """Each text as it is trained on and scored: after a start token, and before an end token."""
    start, end = start_id(tokenizer), tokenizer.eos_token_id
    return [[start, *ids, start if end is None else end] for ids in encode(tokenizer, texts)]


def encode_with_spans(tokenizer: Any, texts: Sequence[str]) -> list[tuple[list[int], list[Span]]]:
    if tokenizer.is_fast:
        encoded = tokenizer(list(texts), return_offsets_mapping=True, **_AS_TEXT)
        return list(zip(encoded.input_ids, encoded.offset_mapping, strict=True))
    # A tokenizer in plain Python gives no places, so it reads each word with the space before it.
    found = []
    for text in texts:
        spans = word_spans(text)
        cuts = itertools.pairwise([0, *(end for _, end in spans)])
        pieces = encode(tokenizer, [text[start:end] for start, end in cuts])
        places = [span for span, piece in zip(spans, pieces, strict=True) for _ in piece]
        found.append((list(itertools.chain(*pieces)), places))
    return found


def words_of(text: str, token_spans: Sequence[Span], is_whole_words: bool) -> list[Word]:
    """The words of `text` with their tokens. Words that share a token, as in `."`, are one."""
    if is_whole_words:
        return [Word(text[a:b], slice(i, i + 1)) for i, (a, b) in enumerate(token_spans)]
    spans = word_spans(text)
    starts, ends = [start for start, _ in spans], [end for _, end in spans]
    groups: list[list[int]] = []  # the first and last word, and the first token
    for index, (start, end) in enumerate(token_spans):
        # A token that is only a space belongs to the word after it.
        first = min(bisect.bisect_right(ends, start), len(spans) - 1)
        last = max(first, bisect.bisect_left(starts, end) - 1)
        if groups and first <= groups[-1][1]:
            groups[-1][1] = max(groups[-1][1], last)
        else:
            groups.append([first, last, index])
    stops = [*(index for *_, index in groups[1:]), len(token_spans)]
    return [
        Word(text[starts[first] : ends[last]], slice(index, stop))
        for (first, last, index), stop in zip(groups, stops, strict=False)
    ]
