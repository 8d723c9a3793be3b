"""The scoring rules as modules of the `evaluate` library."""
