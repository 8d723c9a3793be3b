"""The configuration of the Transformer inflector."""

from transformers import M2M100Config


class TransformerInflectorConfig(M2M100Config):
    """Token ids run: four special symbols and the letters, then languages and tags."""

    model_type = "hf_xfer_transformer_inflector"

    format_version: int = 2
    first_tag_id: int = 40
    encoder_layerdrop: float = 0.0
    decoder_layerdrop: float = 0.0
