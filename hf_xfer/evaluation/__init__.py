"""Per-item predictions and scores, baselines, and the `evaluate` modules."""
