"""The tokenizer of both inflectors: a language, a bundle of tags and a word's letters."""

import functools
import re
import unicodedata
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from transformers import BatchEncoding, TokenizersBackend
from transformers.utils import to_py_obj

from .tag_bundles import split_bundle

SEP, PAD = "<sep>", 0
_ENCODE_OPTIONS = ("add_special_tokens", "padding", "truncation", "max_length")
_PADDING_OPTIONS = {
    "max_length",
    "pad_to_multiple_of",
    "padding",
    "padding_side",
    "return_attention_mask",
}


class InflectionTokenizer(TokenizersBackend):
    """`tokenizer("cantar", "V;IND;PRS;1;SG")` encodes an input; `text_target=` encodes a form.

    A letter's token is the letter, a tag's is `[V]` and a language's is `<lang:es>`, so typed
    text can never become a tag or a special symbol. Under l-emb and t-emb the tokens of a source
    language end in `@name`. The first of `languages` is the target, and the default.
    """

    model_input_names = ["input_ids", "attention_mask"]  # noqa: RUF012

    # No `__init__`: transformers rebuilds the backend of a class that has one, and loses parts.

    @property
    def languages(self) -> list[str]:
        return list(self.init_kwargs["language_names"])

    @functools.cached_property
    def ids(self) -> dict[str, int]:
        return dict(self.get_vocab())

    def _tokens(self, symbols: Sequence[str], kind: str, language: str) -> list[str]:
        """The symbols' tokens. Those that a source does not share with the target get a suffix."""
        tokens = [f"[{tag}]" for tag in symbols] if kind == "tags" else list(symbols)
        if not self.init_kwargs[f"tagged_{kind}"] or language == self.languages[0]:
            return tokens
        shared = self.init_kwargs.get(f"untagged_{kind}", ())
        pairs = zip(symbols, tokens, strict=True)
        return [token if symbol in shared else f"{token}@{language}" for symbol, token in pairs]

    def letter_tokens(self, word: Sequence[str], language: str) -> list[str]:
        return self._tokens(word, "letters", language)

    def tag_tokens(self, tags: Sequence[str], language: str) -> list[str]:
        return self._tokens(tags, "tags", language)

    def letters(self, word: str) -> Sequence[str]:
        """A word's symbols: its letters, or its phonemes if the training forms were spaced."""
        pattern = self.init_kwargs.get("segment_pattern")
        return re.findall(pattern, word) if pattern else word

    def letter_ids(self, word: str, language: str) -> list[int]:
        """A word's letters and the end symbol. An unseen letter becomes `<unk>`, or its bytes."""
        known, letters = self.ids, self.letters(word)
        ids: list[int] = []
        for letter, token in zip(letters, self.letter_tokens(letters, language), strict=True):
            if token in known:
                ids.append(known[token])
            elif len(letter) > 1 and "<0x00>" in known:  # all as bytes, to decode as one phoneme
                ids += [known[f"<0x{byte:02X}>"] for byte in letter.encode()]
            else:
                ids += self.backend_tokenizer.encode(letter, add_special_tokens=False).ids
        return [*ids, known["</s>"]]

    def bundle_ids(self, tags: Sequence[str], language: str) -> list[int]:
        """All that comes before the lemma, less any tags that the vocabulary lacks."""
        tokens = ["<s>", f"<lang:{language}>", *self.tag_tokens(tags, language), SEP]
        known = self.ids
        return [known[token] for token in tokens if token in known]

    def input_ids(self, lemma: str, tags: Sequence[str], language: str) -> list[int]:
        """One input, with its tags in the order given."""
        return self.bundle_ids(tags, language) + self.letter_ids(lemma, language)

    def _typed_bundle_ids(self, bundle: str, language: str) -> list[int]:
        pattern = self.init_kwargs.get("tag_pattern")  # tokenizers of format 1 have their own
        tags = re.findall(pattern, _tidy(bundle.upper())) if pattern else split_bundle(bundle)
        # The vocabulary lists tags in canonical order.
        ids = [self.ids.get(token, -1) for token in self.tag_tokens(tags, language)]
        if unseen := [tag for tag, index in zip(tags, ids, strict=True) if index < 0]:
            warnings.warn(
                f"Ignoring tags never seen in training: {', '.join(unseen)}", stacklevel=2
            )
        return self.bundle_ids([tag for _, tag in sorted(zip(ids, tags, strict=True))], language)

    def _typed_lemma_ids(self, lemma: str, language: str) -> list[int]:
        ids = self.letter_ids(_tidy(lemma), language)
        if self.ids["<unk>"] in ids:
            warnings.warn(f"'{lemma}' has letters never seen in training.", stacklevel=2)
        return ids

    def __call__(
        self,
        text: Any = None,
        tags: Any = None,
        text_target: Any = None,
        *,
        language: str | None = None,
        **kwargs: Any,
    ) -> BatchEncoding:
        """Encode lemmas with their tags, and perhaps their forms.

        Args:
            text: A lemma, or many.
            tags: A bundle such as `V;IND;PRS;1;SG`, for all lemmas or for each.
            text_target: The forms, which become `labels`.
            language: One of `languages`. The target's by default.
            **kwargs: Padding, truncation and `return_tensors`, as for any tokenizer.

        Returns:
            `input_ids` and `attention_mask`, and with forms `labels`.

        Example:
            `tokenizer(["cantar", "comer"], "V;IND;PRS;1;SG", return_tensors="pt")`
        """
        tags = kwargs.pop("text_pair", None) if tags is None else tags
        if text is None or tags is None:
            return super().__call__(text, text_target=text_target, **kwargs)
        language = language or self.languages[0]
        if language not in self.languages:
            raise ValueError(f"This model knows {', '.join(self.languages)}, not '{language}'.")
        lemmas = [text] if isinstance(text, str) else list(text)
        bundles = [tags] * len(lemmas) if isinstance(tags, str) else list(tags)
        starts = {bundle: self._typed_bundle_ids(bundle, language) for bundle in set(bundles)}
        inputs = [
            starts[bundle] + self._typed_lemma_ids(lemma, language)
            for lemma, bundle in zip(lemmas, bundles, strict=True)
        ]
        batch = self._fitted(inputs, kwargs)
        if text_target is not None:
            forms = [text_target] if isinstance(text_target, str) else text_target
            labels = [self.letter_ids(_tidy(form), language) for form in forms]
            batch["labels"] = self._fitted(labels, kwargs | {"padding_side": "right"})["input_ids"]
        if tensor_type := kwargs.get("return_tensors"):
            # Lists become tensors several times faster by way of an array.
            arrays = {name: np.array(values) for name, values in batch.items()}
            return BatchEncoding(arrays, tensor_type=tensor_type)
        if isinstance(text, str):
            return BatchEncoding({name: values[0] for name, values in batch.items()})
        return BatchEncoding(batch)

    def _fitted(self, sequences: list[list[int]], options: dict[str, Any]) -> dict[str, Any]:
        """`input_ids` and `attention_mask`, cut and padded as the caller's `options` say."""
        first, last = self.ids["<s>"], self.ids["</s>"]
        has_ends = options.get("add_special_tokens", True)
        if not has_ends:
            sequences = [[each for each in ids if each not in (first, last)] for ids in sequences]
        # As in transformers, `max_length` without `padding` asks for truncation too.
        truncation = options.get("truncation")
        if truncation is None:
            truncation = bool(options.get("max_length")) and not options.get("padding")
        if truncation not in (False, "do_not_truncate"):
            limit = options.get("max_length") or self.model_max_length
            sequences = [self._truncated(ids, limit, has_ends) for ids in sequences]
        padding = {key: options[key] for key in _PADDING_OPTIONS & options.keys()}
        padding.setdefault("padding", bool(options.get("return_tensors")))
        return dict(self.pad({"input_ids": sequences}, **padding))

    def _truncated(self, ids: list[int], limit: int, has_ends: bool) -> list[int]:
        """At most `limit` ids. The start and end symbols are the last to go."""
        excess = len(ids) - limit
        if excess <= 0:
            return ids
        start = (
            int(ids[0] == self.ids["<s>"]) if self.truncation_side == "left" else limit - has_ends
        )
        return ids[:start] + ids[start + excess :]

    def encode(self, text: Any, text_pair: Any = None, *args: Any, **kwargs: Any) -> Any:
        """The `input_ids` that calling the tokenizer gives. `text_pair` holds the tags."""
        tags = kwargs.pop("tags", text_pair)
        if tags is None:
            return super().encode(text, None, *args, **kwargs)
        options = dict(zip(_ENCODE_OPTIONS, args, strict=False)) | kwargs
        return self(text, tags, **options)["input_ids"]

    def tokenize(
        self, text: str, pair: str | None = None, add_special_tokens: bool = False, **kwargs: Any
    ) -> list[str]:
        """The tokens of what `encode` gives."""
        ids = self.encode(text, pair, add_special_tokens=add_special_tokens, **kwargs)
        return list(self.convert_ids_to_tokens(ids))

    def decode(self, token_ids: Any, skip_special_tokens: bool = False, **kwargs: Any) -> Any:
        """The text of one list of ids, or of each of many.

        The -100 with which collators and `Trainer` fill labels and predictions counts as padding.
        """
        return super().decode(_as_padding(to_py_obj(token_ids)), skip_special_tokens, **kwargs)


def _as_padding(ids: Any) -> Any:
    if not isinstance(ids, list | tuple) or not ids:
        return PAD if ids == -100 else ids
    return list(map(_as_padding, ids)) if not isinstance(ids[0], int) or -100 in ids else ids


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())
