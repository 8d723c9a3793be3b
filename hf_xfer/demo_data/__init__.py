"""The demo: a model-written sample of Spanish and Portuguese verbs, and a study of it."""
