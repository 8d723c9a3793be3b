"""Configurations, models and the tensor functions beneath them.

These files are copied into every saved model. They import only torch, transformers and each
other, and always as `from .sibling import name`, the one form that transformers follows.
"""

# Importing transformers registers the models (see `hf_xfer/__init__.py`), which imports these
# modules in turn. That must be over before any of them is half imported.
import transformers  # noqa: F401
