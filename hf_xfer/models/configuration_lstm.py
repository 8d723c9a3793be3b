"""Configuration of the language model."""

from transformers import PreTrainedConfig


class LstmConfig(PreTrainedConfig):
    """The word-level LSTM of Gulordava et al. (2018). The first of `languages` is the target.

    With an `embedding_size`, word vectors have that width, and a linear layer maps the top LSTM
    layer's output to it. Without one they are `hidden_size` wide, and there is no such layer.
    """

    model_type = "hf_xfer_lstm"
    keys_to_ignore_at_inference = ["past_key_values", "cache"]  # noqa: RUF012

    format_version: int = 2
    vocab_size: int = 50_003
    hidden_size: int = 650
    embedding_size: int | None = None
    num_hidden_layers: int = 2
    dropout: float = 0.2
    languages: list[str] | None = None
    tie_word_embeddings: bool = False
    pad_token_id: int = 0
    bos_token_id: int = 1
    eos_token_id: int = 1
