"""The `hf:MODEL` recipe: fine-tuning a pretrained model to inflect, with its own tokenizer."""

import copy
from typing import Any

from pydantic import JsonValue

from ...errors import UserError
from ...studies.recipe import Workload
from ...studies.settings import BatchSize, Epochs, Rate
from ...training.stock.pretrained import PretrainedRecipe
from ..training_rows import letters_of, tags_of
from ..word_lists import Row
from .stock import InflectionRecipe, InflectionSettings, StockJob, Updates

_LETTERS_NAMED = 20


class PretrainedSettings(InflectionSettings):
    epochs: Epochs = 20
    batch_size: BatchSize = 32
    learning_rate: Rate = 0.0003
    updates_per_epoch: Updates = 1


class Pretrained(PretrainedRecipe, InflectionRecipe):
    description = (
        "A pretrained model that reads each row as text, fine-tuned with AdamW and kept at its "
        "best epoch on dev data."
    )
    settings = PretrainedSettings
    advice_when_slow = "Fine-tuning a large model needs a GPU."

    def check(self, job: StockJob) -> None:
        if job.condition.changes_vocabulary:
            raise UserError(
                f"the condition {job.condition.name} adds symbols to the vocabulary, and "
                f"{self.name} keeps its own. Use a cipher such as l-ciph instead, or list the "
                "recipe and the condition under `exclude`."
            )
        rows = job.training.rows + job.dev
        self._check_letters(rows)
        self._check_length(job, max(rows, key=_bytes_in))

    def _check_letters(self, rows: list[Row]) -> None:
        from ..spelling import PROMPT, unwritable

        frame = PROMPT.format(language="", lemma="", tags=";")
        around = "".join([frame, *{row.language for row in rows}, *tags_of(rows)])
        if letters := unwritable(self.base_tokenizer, letters_of(rows) | set(around)):
            shown = " ".join(letters[:_LETTERS_NAMED]) + " ..." * bool(letters[_LETTERS_NAMED:])
            words = (
                word for row in rows for word in (row.form, row.lemma, *row.tags, row.language)
            )
            example = next((word for word in words if not set(word).isdisjoint(letters)), PROMPT)
            raise UserError(
                f"the tokenizer of {self.name} cannot write {shown}, as in '{example}'. Use a "
                "model that reads bytes, such as hf:google/byt5-small."
            )

    def _check_length(self, job: StockJob, row: Row) -> None:
        from ...models.stock_search import most_positions
        from ..spelling import spelling_of

        spelling, most = spelling_of(self.tokenizer(job)), most_positions(self.config)
        lengths = len(spelling.prompts([row])[0]), len(spelling.answers([row])[0])
        if (length := max(lengths) if self.config.is_encoder_decoder else sum(lengths)) >= most:
            raise UserError(
                f"the row of '{row.lemma}' takes {length} tokens, and {self.name} reads fewer "
                f"than {most}. Remove the row, or use another model."
            )

    def tokenizer(self, job: StockJob) -> Any:
        from ..spelling import PromptSpelling

        tokenizer = copy.copy(self.base_tokenizer)
        PromptSpelling.describe(
            tokenizer, job.training, is_causal=not self.config.is_encoder_decoder
        )
        return tokenizer

    def facts(self) -> dict[str, JsonValue]:
        from ..spelling import PROMPT

        return super().facts() | {"prompt": PROMPT}

    def workload(self, job: StockJob) -> Workload:
        return self.sized(super().workload(job).work)


def _bytes_in(row: Row) -> int:
    return len("".join([row.language, row.lemma, row.form, *row.tags]).encode())
