"""A vocabulary over several languages, and one plain word tokenizer for each of them."""

import random
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors
from transformers import TokenizersBackend

from ..studies.runs import slug
from .words import APOSTROPHE, UNKNOWN, WORD_PATTERN

PADDING, END_OF_SENTENCE = "<pad>", "<eos>"


def tokenizer_subfolder(language: str, languages: Sequence[str]) -> str:
    """The target's tokenizer lies beside the weights."""
    return "" if language == languages[0] else f"tokenizer-{slug(language)}"


def is_foreign(token: str) -> bool:
    """Whether a tokenizer's entry, such as `fr:maison`, belongs to another language alone."""
    return len(token) > 1 and ":" in token


class WordVocabulary:
    """Each language has its own words and its own `<unk>`, apart from those that are shared."""

    def __init__(self, words: dict[str, list[str]], overlap: float) -> None:
        """`overlap` is the share of the words spelt alike that become one entry."""
        self.entries = [("", PADDING), ("", END_OF_SENTENCE)]  # first language, and word
        self.ids: dict[str, dict[str, int]] = {}
        earlier: dict[str, int] = {}
        for language, own in words.items():
            alike = sorted(earlier.keys() & set(own))
            random.Random(0).shuffle(alike)  # a larger overlap then contains a smaller
            ids = {word: earlier[word] for word in alike[: round(overlap * len(alike))]}
            for word in (UNKNOWN, *own):
                if word not in ids:
                    ids[word] = len(self.entries)
                    self.entries.append((language, word))
            earlier = ids | earlier
            self.ids[language] = ids

    def lookup_table(self, language: str, corpus_words: list[str]) -> NDArray[np.int64]:
        """From a corpus's word numbers, of which 0 ends a sentence, to token ids."""
        ids = self.ids[language]
        return np.array([1, *(ids.get(word, ids[UNKNOWN]) for word in corpus_words[1:])])

    def tokens(self, language: str) -> list[str]:
        """All entries, as `language` sees them."""
        own = set(self.ids[language].values())
        return [
            word if index in own or not first else f"{first}:{word}"
            for index, (first, word) in enumerate(self.entries)
        ]

    def tokenizer(self, language: str) -> TokenizersBackend:
        vocabulary = {token: index for index, token in enumerate(self.tokens(language))}
        backend = Tokenizer(models.WordLevel(vocabulary, unk_token=UNKNOWN))
        backend.normalizer = normalizers.Sequence(
            [normalizers.NFC(), normalizers.Replace(APOSTROPHE, "'")]
        )
        backend.pre_tokenizer = pre_tokenizers.Split(Regex(WORD_PATTERN), "removed", invert=True)
        # A space before every word, so that a continuation decoded alone can follow its prompt.
        backend.decoder = decoders.Replace(Regex("^"), " ")
        # In training, every sentence follows the end of another.
        backend.post_processor = processors.TemplateProcessing(
            f"{END_OF_SENTENCE} $A", f"{END_OF_SENTENCE} $A $B", [(END_OF_SENTENCE, 1)]
        )
        return TokenizersBackend(
            tokenizer_object=backend,
            pad_token=PADDING,
            bos_token=END_OF_SENTENCE,
            eos_token=END_OF_SENTENCE,
            unk_token=UNKNOWN,
            split_special_tokens=True,
            model_input_names=["input_ids", "attention_mask"],
        )
