"""The `hf:MODEL` recipe: training a pretrained causal model further, with its own tokenizer."""

from typing import Any

from ...errors import UserError
from ...studies.recipe import Workload
from ...studies.settings import BatchSize, Epochs, Rate
from ...training.stock.pretrained import PretrainedRecipe
from ...training.stock.settings import AdamSettings
from .stock import LanguageModelRecipe, StockJob

# Real text holds stray letters of every script, so a few unknown words are no reason to refuse.
_MOST_UNKNOWN = 0.01
_WORDS_CHECKED = 20_000


class PretrainedSettings(AdamSettings):
    epochs: Epochs = 3
    batch_size: BatchSize = 32  # sentences
    learning_rate: Rate = 0.00005


class Pretrained(PretrainedRecipe, LanguageModelRecipe):
    description = (
        "A pretrained causal model with its own tokenizer, trained further with AdamW and kept at "
        "its best epoch on dev text."
    )
    settings = PretrainedSettings
    advice_when_slow = "Fine-tuning a large model needs a GPU."

    def check(self, job: StockJob) -> None:
        from ..tokenizing import encode, has_whole_words, unknown_id

        if self.config.is_encoder_decoder:
            raise UserError(
                f"{self.name} is an encoder-decoder. A language model must be causal, as GPT-2 is."
            )
        tokenizer = self.base_tokenizer
        if has_whole_words(tokenizer) or (unknown := unknown_id(tokenizer)) is None:
            return
        for language, corpus in job.corpora.items():
            numbers = corpus.tokens("train")[:_WORDS_CHECKED]
            words = [corpus.words[number] for number in numbers[numbers > 1]]  # not END or <unk>
            pairs = zip(words, encode(tokenizer, words), strict=True)
            lost = [word for word, ids in pairs if unknown in ids or not ids]
            if len(lost) > _MOST_UNKNOWN * len(words):
                raise UserError(
                    f"the tokenizer of {self.name} cannot write the letters of "
                    f"{len(lost) / len(words):.0%} of the words of {language}, such as "
                    f"'{lost[0]}'. Use a model that reads bytes, as GPT-2 does."
                )

    def tokenizers(self, job: StockJob) -> dict[str, Any]:
        return dict.fromkeys(job.corpora, self.base_tokenizer)

    def workload(self, job: StockJob) -> Workload:
        return self.sized(super().workload(job).work)
