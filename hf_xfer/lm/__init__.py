"""Syntax in language models (Dhar & Bisazza 2018): text, minimal pairs, scores and recipes."""
