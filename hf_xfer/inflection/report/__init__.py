"""The sections of an inflection study's report."""
