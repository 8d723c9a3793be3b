"""What a language-model recipe is given, and what it gives back."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic import JsonValue

from ..studies.recipe import Job
from ..studies.settings import Settings
from .conditions import LanguageModelCondition

if TYPE_CHECKING:
    from .corpus import Corpus, Tokens


class Text(NamedTuple):
    """One language's share of a phase of training."""

    language: str
    tokens: "Tokens"  # word numbers of that language's corpus
    repeats: int = 1  # in each epoch


@dataclass(frozen=True)
class LanguageModelJob[AnySettings: Settings](Job[AnySettings]):
    condition: LanguageModelCondition
    corpora: "dict[str, Corpus]"  # by language: the target, then the run's sources

    def size_of(self, language: str) -> int:
        """The most tokens of that language that the run trains on."""
        return self.run.target_size if language == self.run.target else self.run.source_size

    def texts(self) -> list[list[Text]]:
        """What each phase trains on. A phase is scored on the dev text of its first language."""
        phases = self._ordered_texts()
        if self.condition.shuffles_source:
            ((target, *sources),) = phases
            shuffled = (
                Text(name, self.corpora[name].shuffled(self.seed)[: len(tokens)])
                for name, tokens, _ in sources
            )
            return [[target, *shuffled]]
        return phases

    def phase_sizes(self) -> list[int]:
        """Tokens in an epoch of each phase."""
        return [sum(len(t.tokens) * t.repeats for t in phase) for phase in self._ordered_texts()]

    def _ordered_texts(self) -> list[list[Text]]:
        target, *sources = (
            Text(name, corpus.tokens("train", self.size_of(name)))
            for name, corpus in self.corpora.items()
        )
        if self.condition.source_first:
            return [sources, [target]]
        repeats = max(1, round(self.run.source_size / self.run.target_size))
        return [[target._replace(repeats=repeats), *sources]]


class TrainedLanguageModel(NamedTuple):
    model: Any  # a causal model of transformers
    tokenizers: dict[str, Any]  # by language, the target first
    facts: dict[str, JsonValue]  # for the run's record

    def save(self, folder: Path) -> None:
        from .vocabulary import tokenizer_subfolder

        self.model.save_pretrained(folder)
        languages = list(self.tokenizers)
        for language, tokenizer in self.tokenizers.items():
            # A tokenizer that serves all languages is saved once.
            if language == languages[0] or tokenizer is not self.tokenizers[languages[0]]:
                tokenizer.save_pretrained(folder / tokenizer_subfolder(language, languages))
