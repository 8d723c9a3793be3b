"""The sections of a language-model study's report."""
