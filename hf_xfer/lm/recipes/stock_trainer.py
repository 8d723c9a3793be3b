"""The sentences of a language-model job as batches for a causal model of transformers."""

import math
from collections import defaultdict
from typing import Any

import numpy as np
from accelerate import Accelerator
from transformers import GenerationConfig

from ...models.stock_search import most_positions
from ...training.stock.examples import Example
from ...training.stock.trainer import StockTrainer
from ..corpus import Tokens
from ..job import Text, TrainedLanguageModel
from ..mix import Mix, Part
from ..tokenizing import sentence_ids, start_id
from .stock import LanguageModelRecipe, StockJob
from .word_settings import WordSettings


class StockLanguageModelTrainer(StockTrainer[TrainedLanguageModel]):
    """Each batch is tokenised when its turn comes, so the text stays on disk."""

    def __init__(
        self, recipe: LanguageModelRecipe, job: StockJob, accelerator: Accelerator
    ) -> None:
        self.recipe, self.job, self.tokenizers = recipe, job, recipe.tokenizers(job)
        phases = job.texts()
        super().__init__(job, accelerator, self._build_model, len(phases))
        self.mixes = [Mix([self._part(text) for text in texts]) for texts in phases]
        first_languages = [texts[0].language for texts in phases]
        self.dev = [self._encode(name, job.corpora[name].tokens("dev")) for name in first_languages]
        steps = sum(map(self._steps_of, self.mixes))
        self.work_per_step = sum(job.phase_sizes()) // steps

    def _build_model(self) -> Any:
        tokenizer = self.tokenizers[self.job.run.target]
        model = self.recipe.checked_model(self.job, tokenizer)
        if isinstance(self.settings, WordSettings):
            model.config.languages = list(self.tokenizers)  # loading picks a tokenizer by these
        model.generation_config = GenerationConfig(
            pad_token_id=tokenizer.pad_token_id,
            bos_token_id=start_id(tokenizer),
            eos_token_id=tokenizer.eos_token_id,
        )
        return model

    def _part(self, text: Text) -> Part:
        word_numbers = np.arange(len(self.job.corpora[text.language].words))
        return Part(text.language, text.tokens, word_numbers, text.repeats)

    def _encode(self, language: str, tokens: Tokens) -> list[Example]:
        """A sentence that is longer than the model reads becomes several examples."""
        texts = list(self.job.corpora[language].sentences(tokens))
        most = most_positions(self.model.config)
        return [
            Example(ids[start : start + 1], ids[start + 1 : start + 1 + most])
            for ids in sentence_ids(self.tokenizers[language], texts)
            for start in range(0, len(ids) - 1, most)
        ]

    def _steps_of(self, mix: Mix) -> int:
        return math.ceil(mix.sentence_count / self.settings.batch_size)

    def steps_in(self, epoch: int) -> int:
        return self._steps_of(self.mixes[epoch // self.settings.epochs])

    def begin_epoch(self, epoch: int) -> None:
        super().begin_epoch(epoch)
        self.mix = self.mixes[epoch // self.settings.epochs]
        self.mix.shuffle(self.seed, epoch)

    def batch(self, epoch: int, step: int) -> list[Example]:
        size, by_language = self.settings.batch_size, defaultdict(list)
        for language, sentence in self.mix.sentences(step * size, (step + 1) * size):
            by_language[language].append(sentence)
        return [
            example
            for language, sentences in by_language.items()
            for example in self._encode(language, np.concatenate(sentences))
        ]

    def dev_scores(self, epoch: int) -> dict[str, float]:
        return {"dev_loss": self.score(self.dev[epoch // self.settings.epochs])[0]}

    def trained(self, index: int) -> TrainedLanguageModel:
        facts = self.model_facts() | self.recipe.facts()
        return TrainedLanguageModel(self.finished_model(), self.tokenizers, facts)
