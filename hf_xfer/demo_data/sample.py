"""The demo's files."""

import random
from pathlib import Path

from ..io.files import write_text
from ..studies import records
from . import verbs

_STUDY = """\
# The data are model-written from verb lists and regular endings: an illustration only.
task: inflection
title: Does Portuguese help with Spanish verbs? An illustration on model-written data
target:
  name: spanish
  train: data/spanish-train.tsv
  dev: data/spanish-dev.tsv
  test: data/spanish-test.tsv
sources: {portuguese: data/portuguese.tsv}
target_sizes: [100]
conditions: [none, original, l-ciph]
seeds: [1, 2, 3]
recipe: paper
# The paper's model made small, so that it learns in a minute.
training:
  epochs: 20
  hidden_size: 48
  embedding_size: 48
  initialization: random
  learning_rate: 2
"""


def write_demo(folder: Path) -> None:
    """Writes only what is missing, so a user's edits stay. No test verb is in the training file."""
    rng = random.Random(0)
    spanish = rng.sample(verbs.SPANISH, len(verbs.SPANISH))
    parts = {
        "spanish-train": (spanish[50:], verbs.SPANISH_ENDINGS, 500),
        "spanish-dev": (spanish[:15], verbs.SPANISH_ENDINGS, 100),
        "spanish-test": (spanish[15:50], verbs.SPANISH_ENDINGS, 300),
        "portuguese": (verbs.PORTUGUESE, verbs.PORTUGUESE_ENDINGS, 1500),
    }
    texts = {records.DEMO_STUDY: _STUDY}
    for name, (lemmas, endings, size) in parts.items():
        rows = rng.sample(verbs.conjugate(lemmas, endings), size)
        texts[f"data/{name}.tsv"] = "".join("\t".join(row) + "\n" for row in rows)
    for name, text in texts.items():
        if not (folder / name).exists():
            write_text(folder / name, text)
