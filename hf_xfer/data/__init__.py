"""Readers, pinned sources, splits and perturbations. Nothing here needs torch."""
