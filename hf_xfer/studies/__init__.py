"""The study file, its expansion into runs and stacks, and carrying them out."""
