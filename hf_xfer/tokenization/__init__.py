"""Tokenizers. The `tokenization_*` files are copied into saved models, so each stands alone."""

import transformers  # noqa: F401  (first, for the reason given in `hf_xfer/models/__init__.py`)
