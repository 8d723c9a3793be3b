"""Paradigm completion: the known forms of a lemma improve the guesses for its other cells."""
