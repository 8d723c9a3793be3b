"""Configurations of the two inflection models."""

from typing import Any

from transformers import PreTrainedConfig


class InflectorConfig(PreTrainedConfig):
    """Token ids run: four special symbols, letters, byte tokens if any, then tags and languages.

    `vocab_size` counts what the model can write, and `input_vocab_size` all that it can read.
    """

    keys_to_ignore_at_inference = ["encoder_last_hidden_state"]  # noqa: RUF012

    format_version: int = 1
    vocab_size: int = 40
    input_vocab_size: int = 80
    members: int = 1
    # Slope and intercept from the logit of a form's probability to that of its being right.
    calibration: list[float] | None = None
    is_encoder_decoder: bool = True
    use_cache: bool = False
    pad_token_id: int = 0
    bos_token_id: int = 1
    eos_token_id: int = 2
    decoder_start_token_id: int = 1

    @classmethod
    def from_dict(cls, config_dict: dict[str, Any], **kwargs: Any) -> Any:
        # Where the package is installed it has its own pipeline. Seeing the one that a model
        # ships, transformers would ask for trust instead.
        if __name__.startswith("hf_xfer."):
            config_dict = {**config_dict, "custom_pipelines": {}}
        return super().from_dict(config_dict, **kwargs)


class GruInflectorConfig(InflectorConfig):
    """The encoder-decoder of Kann, Cotterell & Schütze (2017) that Jin & Kann study."""

    model_type = "hf_xfer_gru_inflector"

    hidden_size: int = 100
    embedding_size: int = 300
    readout: str = "maxout"  # or "tanh"
    initialization: str = "identity"  # or "random"


class EditInflectorConfig(InflectorConfig):
    """An ensemble of transducers that copy, delete and insert letters."""

    model_type = "hf_xfer_edit_inflector"

    vocab_size: int = 296
    input_vocab_size: int = 336
    hidden_size: int = 64
    embedding_size: int = 64
    joint_size: int = 96
    member_weights: list[float] | None = None  # equal when left out
