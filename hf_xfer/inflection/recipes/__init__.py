"""The ways to train an inflector."""
