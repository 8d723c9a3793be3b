"""How a row becomes token ids and ids become a form, for our tokenizer and for any other."""

import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

from ..models.tokenization_inflection import InflectionTokenizer
from ..training.stock.pretrained import PROMPT_KEY
from .tags import tags_as_trained
from .training_rows import TrainingRows, letters_of, tags_of
from .word_lists import Row

PROMPT = "{language}: {lemma} {tags} ="


class Spelling(ABC):
    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = tokenizer
        self.languages: list[str] = list(tokenizer.init_kwargs["language_names"])
        self.tag_pattern: str | None = tokenizer.init_kwargs.get("tag_pattern")

    def letters(self, word: str) -> Sequence[str]:
        return word

    def tags(self, row: Row) -> tuple[str, ...]:
        """The row's tags, split as they were in training."""
        return tags_as_trained(row.tags, row.typed_tags, self.tag_pattern)

    @abstractmethod
    def prompts(self, rows: Sequence[Row], language: str | None = None) -> list[list[int]]:
        """What the model reads. Without `language`, each row is in its own."""

    @abstractmethod
    def answers(self, rows: Sequence[Row], language: str | None = None) -> list[list[int]]:
        """Each form, and the end token."""

    @abstractmethod
    def forms(self, answers: Sequence[Sequence[int]]) -> list[str]: ...

    @abstractmethod
    def unwritable_ids(self) -> list[int]:
        """Tokens that belong in no form."""

    @abstractmethod
    def unseen(self, letters: set[str], tags: set[str], language: str) -> tuple[set[str], set[str]]:
        """Those of `letters` and of `tags` that the model never saw in training."""


class LetterSpelling(Spelling):
    """With an `InflectionTokenizer`: a token for each letter, tag and language."""

    def prompts(self, rows: Sequence[Row], language: str | None = None) -> list[list[int]]:
        encode = self.tokenizer.input_ids
        return [encode(row.lemma, self.tags(row), language or row.language) for row in rows]

    def answers(self, rows: Sequence[Row], language: str | None = None) -> list[list[int]]:
        return [self.tokenizer.letter_ids(row.form, language or row.language) for row in rows]

    def forms(self, answers: Sequence[Sequence[int]]) -> list[str]:
        return list(map(self.tokenizer.backend_tokenizer.decode, answers))

    def unwritable_ids(self) -> list[int]:
        ids = self.tokenizer.ids
        first_tag = ids[f"<lang:{self.languages[0]}>"]
        return [ids["<pad>"], ids["<s>"], ids["<unk>"], *range(first_tag, len(ids))]

    def unseen(self, letters: set[str], tags: set[str], language: str) -> tuple[set[str], set[str]]:
        tokenizer, known = self.tokenizer, self.tokenizer.ids
        return (
            {each for each in letters if tokenizer.letter_tokens([each], language)[0] not in known},
            {each for each in tags if tokenizer.tag_tokens([each], language)[0] not in known},
        )


class PromptSpelling(Spelling):
    """With a pretrained model's own tokenizer: the row is written out as text."""

    @staticmethod
    def describe(tokenizer: Any, training: TrainingRows, *, is_causal: bool) -> None:
        """Put all that using the model needs into the configuration that `tokenizer` saves."""
        tokenizer.init_kwargs = tokenizer.init_kwargs | {
            PROMPT_KEY: PROMPT,
            "inflection_answer": " {form}" if is_causal else "{form}",
            "language_names": list(dict.fromkeys(row.language for row in training.rows)),
            "seen_letters": sorted(letters_of(training.rows)),
            "seen_tags": sorted(tags_of(training.rows)),
        }

    def _encode(self, texts: list[str], *, add_special_tokens: bool) -> list[list[int]]:
        options = {"add_special_tokens": add_special_tokens, "return_attention_mask": False}
        encoded = self.tokenizer(texts, **options, verbose=False)["input_ids"] if texts else []
        return list(encoded)

    def prompts(self, rows: Sequence[Row], language: str | None = None) -> list[list[int]]:
        write = self.tokenizer.init_kwargs[PROMPT_KEY].format
        texts = [
            write(language=language or row.language, lemma=row.lemma, tags=";".join(row.tags))
            for row in rows
        ]
        return self._encode(texts, add_special_tokens=True)

    def answers(self, rows: Sequence[Row], language: str | None = None) -> list[list[int]]:
        write, end = (
            self.tokenizer.init_kwargs["inflection_answer"].format,
            self.tokenizer.eos_token_id,
        )
        texts = [write(form=row.form) for row in rows]
        return [[*ids, end] for ids in self._encode(texts, add_special_tokens=False)]

    def forms(self, answers: Sequence[Sequence[int]]) -> list[str]:
        # A model may write tabs and line breaks, which no form has and no table could hold.
        return [_tidy(_decode(self.tokenizer, ids)) for ids in answers]

    def unwritable_ids(self) -> list[int]:
        return sorted(set(self.tokenizer.all_special_ids) - {self.tokenizer.eos_token_id})

    def unseen(self, letters: set[str], tags: set[str], language: str) -> tuple[set[str], set[str]]:
        saved = self.tokenizer.init_kwargs
        return letters - set(saved["seen_letters"]), tags - set(saved["seen_tags"])


def spelling_of(tokenizer: Any) -> Spelling:
    is_ours = isinstance(tokenizer, InflectionTokenizer)
    return LetterSpelling(tokenizer) if is_ours else PromptSpelling(tokenizer)


def is_inflection_tokenizer(tokenizer: Any) -> bool:
    """Whether it was saved with an inflector."""
    return isinstance(tokenizer, InflectionTokenizer) or PROMPT_KEY in tokenizer.init_kwargs


def unwritable(tokenizer: Any, letters: Iterable[str]) -> list[str]:
    """The letters that a pretrained tokenizer drops, changes or reads as unknown."""

    def survives(letter: str) -> bool:
        ids = tokenizer(letter, add_special_tokens=False)["input_ids"]
        return _tidy(_decode(tokenizer, ids)) == _tidy(letter)

    return sorted(letter for letter in letters if not survives(letter))


def _decode(tokenizer: Any, ids: Sequence[int]) -> str:
    return str(tokenizer.decode(ids, skip_special_tokens=True, clean_up_tokenization_spaces=False))


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())
