"""The ways to train a language model."""
