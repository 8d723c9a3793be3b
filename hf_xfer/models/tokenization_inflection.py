"""The tokenizer of both inflectors: a language, a bundle of tags and a word's letters."""

import functools
import re
import unicodedata
import warnings
from collections.abc import Sequence
from typing import Any

from transformers import BatchEncoding, TokenizersBackend

SEP = "<sep>"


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

    def _suffixes(self, symbols: Sequence[str], language: str, kind: str) -> list[str]:
        """`@language` for each symbol that a source does not share with the target."""
        if not self.init_kwargs[f"tagged_{kind}"] or language == self.languages[0]:
            return [""] * len(symbols)
        shared = self.init_kwargs.get(f"untagged_{kind}", ())
        return ["" if symbol in shared else f"@{language}" for symbol in symbols]

    def letter_tokens(self, word: Sequence[str], language: str) -> list[str]:
        return list(map(str.__add__, word, self._suffixes(word, language, "letters")))

    def tag_tokens(self, tags: Sequence[str], language: str) -> list[str]:
        suffixes = self._suffixes(tags, language, "tags")
        return [f"[{tag}]{suffix}" for tag, suffix in zip(tags, suffixes, strict=True)]

    def letter_ids(self, word: str, language: str) -> list[int]:
        """A word's letters and the end symbol. An unseen letter becomes `<unk>`, or its bytes."""
        known = self.ids
        ids: list[int] = []
        for token in self.letter_tokens(word, language):
            ids += [known[token]] if token in known else self._tokenizer.encode(token[0]).ids[:-1]
        return [*ids, known["</s>"]]

    def input_ids(self, lemma: str, tags: Sequence[str], language: str) -> list[int]:
        """One input exactly as given, less any tags that the vocabulary lacks."""
        tokens = ["<s>", f"<lang:{language}>", *self.tag_tokens(tags, language), SEP]
        known = self.ids
        return [known[token] for token in tokens if token in known] + self.letter_ids(
            lemma, language
        )

    def _typed_input_ids(self, lemma: str, bundle: str, language: str) -> list[int]:
        tags = re.findall(self.init_kwargs["tag_pattern"], _tidy(bundle.upper()))
        # The vocabulary lists tags in canonical order.
        ids = [self.ids.get(token, -1) for token in self.tag_tokens(tags, language)]
        if unseen := [tag for tag, index in zip(tags, ids, strict=True) if index < 0]:
            warnings.warn(
                f"Ignoring tags never seen in training: {', '.join(unseen)}", stacklevel=2
            )
        ordered = [tag for _, tag in sorted(zip(ids, tags, strict=True))]
        encoded = self.input_ids(_tidy(lemma), ordered, language)
        if self.ids["<unk>"] in encoded:
            warnings.warn(f"'{lemma}' has letters never seen in training.", stacklevel=2)
        return encoded

    def __call__(
        self,
        text: Any = None,
        tags: Any = None,
        text_target: Any = None,
        *,
        language: str | None = None,
        **kwargs: Any,
    ) -> BatchEncoding:
        tags = kwargs.pop("text_pair", None) if tags is None else tags
        if text is None or tags is None:
            return super().__call__(text, text_target=text_target, **kwargs)
        language = language or self.languages[0]
        if language not in self.languages:
            raise ValueError(f"This model knows {', '.join(self.languages)}, not '{language}'.")
        lemmas = [text] if isinstance(text, str) else list(text)
        bundles = [tags] * len(lemmas) if isinstance(tags, str) else tags
        pairs = zip(lemmas, bundles, strict=True)
        inputs = [self._typed_input_ids(lemma, bundle, language) for lemma, bundle in pairs]
        tensor_type = kwargs.get("return_tensors")
        padding = {
            "padding": kwargs.get("padding", bool(tensor_type)),
            "max_length": kwargs.get("max_length"),
            "padding_side": kwargs.get("padding_side"),
        }
        batch = dict(self.pad({"input_ids": inputs}, **padding))
        if text_target is not None:
            forms = [text_target] if isinstance(text_target, str) else text_target
            labels = [self.letter_ids(_tidy(form), language) for form in forms]
            padding["padding_side"] = "right"
            batch["labels"] = self.pad({"input_ids": labels}, **padding)["input_ids"]
        if isinstance(text, str) and not tensor_type:
            return BatchEncoding({name: rows[0] for name, rows in batch.items()})
        if tensor_type:
            import numpy  # lists become tensors several times faster by way of an array

            batch = {name: numpy.array(rows) for name, rows in batch.items()}
        return BatchEncoding(batch, tensor_type=tensor_type)


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())
