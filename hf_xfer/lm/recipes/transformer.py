"""The `transformer` recipe: the architecture of GPT-2, on the LSTM's vocabulary of whole words."""

from typing import Any, ClassVar

from ... import limits
from ...studies.settings import Share
from ...training.stock.settings import TransformerShape
from ..job import LanguageModelJob
from .stock import LanguageModelRecipe, LanguageModelSettings


class TransformerSettings(LanguageModelSettings, TransformerShape):
    small: ClassVar[dict[str, Any]] = {
        "hidden_size": 128,
        "feed_forward_size": 512,
        "layers": 2,
        "vocab_size": 10_000,
        "epochs": 3,
        "batch_size": 64,
        "learning_rate": 0.002,
    }

    dropout: Share = 0.1


class Transformer(LanguageModelRecipe):
    name = "transformer"
    description = (
        "A word-level Transformer decoder with the architecture of GPT-2, trained with AdamW and "
        "kept at its best epoch on dev text."
    )
    settings = TransformerSettings
    advice_when_slow = "On a CPU, give the recipe transformer the setting `size: small`."

    def model(self, job: LanguageModelJob[TransformerSettings], tokenizer: Any) -> Any:
        from transformers import GPT2Config, GPT2LMHeadModel

        settings = job.settings
        config = GPT2Config(
            **self.token_ids(tokenizer),
            n_positions=limits.SENTENCE_TOKENS + 2,  # with the marks of its start and its end
            n_embd=settings.hidden_size,
            n_inner=settings.feed_forward_size,
            n_layer=settings.layers,
            n_head=settings.heads,
            activation_function="gelu",
            embd_pdrop=settings.dropout,
            attn_pdrop=settings.dropout,
            resid_pdrop=settings.dropout,
        )
        return GPT2LMHeadModel(config)
