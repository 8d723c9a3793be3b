"""Configurations of the two inflection models."""

from typing import Any

from transformers import PreTrainedConfig

from .migration import upgrade_config


class InflectorConfig(PreTrainedConfig):
    """Token ids run: four special symbols, letters, byte tokens if any, then tags and languages.

    `vocab_size` counts what the model can write, and `input_vocab_size` all that it can read.
    """

    keys_to_ignore_at_inference = ["encoder_last_hidden_state"]  # noqa: RUF012

    format_version: int = 2
    vocab_size: int = 40
    input_vocab_size: int = 80
    members: int = 1
    # Slope, intercept and ceiling (none in format 1) of the curve from a form's probability to
    # its chance of being right. The second is for new cells of lemmas that it trained on.
    calibration: list[float] | None = None
    known_lemma_calibration: list[float] | None = None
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
        return super().from_dict(upgrade_config(config_dict), **kwargs)


class GruInflectorConfig(InflectorConfig):
    """The encoder-decoder of Kann, Cotterell & Schütze (2017) that Jin & Kann study."""

    model_type = "hf_xfer_gru_inflector"

    hidden_size: int = 100
    embedding_size: int = 300
    dropout: float = 0.5  # of the readout's units
    initialization: str = "identity"  # or "random"
    # Only models of format 1 differ in these three.
    readout: str = "maxout"  # or "tanh"
    deep_output: bool = True  # a linear map to the embedding size comes before the letters
    attention_lags: bool = False  # the decoder attends before it has taken in the last letter


class EditInflectorConfig(InflectorConfig):
    """An ensemble of transducers that copy, delete and insert letters."""

    model_type = "hf_xfer_edit_inflector"

    vocab_size: int = 296
    input_vocab_size: int = 336
    hidden_size: int = 64
    embedding_size: int = 64
    joint_size: int = 96
    member_weights: list[float] | None = None  # equal when left out
    attends_to_tags: bool = True  # false in models from before revision 3 of the recipe
    # A model of spelling, if there is one: how many n-grams it has, the token that parts words,
    # and the weights of a form's log-probability and length.
    spelling_grams: int = 0
    space_id: int | None = None
    spelling_weights: list[float] | None = None
