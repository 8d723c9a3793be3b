"""Predictions from the counts of a word list. They take a second to learn, and need no torch."""
