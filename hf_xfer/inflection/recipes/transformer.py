"""The `transformer` recipe: Wu, Cotterell & Hulden (2021)."""

from typing import Any, ClassVar

from ...studies.settings import BatchSize, Epochs, Share
from ...training.stock.settings import Decay, TransformerShape
from ..job import InflectionJob
from .stock import InflectionRecipe, InflectionSettings


class TransformerSettings(InflectionSettings, TransformerShape):
    """With 10,000 rows, these are the paper's 20,000 updates of 400 rows, with 4,000 of warm-up."""

    small: ClassVar[dict[str, Any]] = {
        "hidden_size": 64,
        "feed_forward_size": 256,
        "layers": 2,
        "dropout": 0.1,
        "epochs": 60,
        "batch_size": 64,
        "learning_rate": 0.01,
        "weight_decay": 0.1,
        "warmup": 0.1,
        "decay": "linear",
    }

    epochs: Epochs = 800
    batch_size: BatchSize = 400
    warmup: Share = 0.2
    decay: Decay = "inverse-sqrt"
    adam_beta2: Share = 0.98
    label_smoothing: Share = 0.1
    dropout: Share = 0.3


class Transformer(InflectionRecipe):
    name = "transformer"
    description = (
        "The Transformer of Wu, Cotterell & Hulden (2021), in which tags take no position, trained "
        "with Adam and kept at its best epoch on dev data."
    )
    settings = TransformerSettings
    advice_when_slow = "On a CPU, give the recipe transformer the setting `size: small`."

    def model(self, job: InflectionJob[TransformerSettings], tokenizer: Any) -> Any:
        from ...models.configuration_transformer import TransformerInflectorConfig
        from ...models.modeling_transformer import TransformerInflector
        from ..vocabulary import vocabulary_sizes

        settings = job.settings
        config = TransformerInflectorConfig(
            **self.token_ids(tokenizer),
            first_tag_id=vocabulary_sizes(tokenizer)["vocab_size"],
            d_model=settings.hidden_size,
            encoder_layers=settings.layers,
            decoder_layers=settings.layers,
            encoder_attention_heads=settings.heads,
            decoder_attention_heads=settings.heads,
            encoder_ffn_dim=settings.feed_forward_size,
            decoder_ffn_dim=settings.feed_forward_size,
            dropout=settings.dropout,
            attention_dropout=settings.dropout,
            activation_dropout=settings.dropout,
            init_std=settings.hidden_size**-0.5,
        )
        return TransformerInflector(config)
