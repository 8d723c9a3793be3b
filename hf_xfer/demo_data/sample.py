"""The demo's files."""

import random
from pathlib import Path

from ..io.files import write_text
from ..studies import records
from . import romance, slavic

_STUDY = """\
# The data are model-written from verb lists and regular endings: an illustration only.
task: inflection
title: Which language helps which? An illustration on model-written verbs
targets:
  spanish: {train: data/spanish-train.tsv, dev: data/spanish-dev.tsv, test: data/spanish-test.tsv}
  slovak: {train: data/slovak-train.tsv, dev: data/slovak-dev.tsv, test: data/slovak-test.tsv}
# Each target has one relative among the sources, but Russian is in another script.
sources: {portuguese: data/portuguese.tsv, russian: data/russian.tsv}
source_size: 800
target_sizes: [40]
conditions: [none, original, romanize]
exclude: [{source: portuguese, condition: romanize}]
seeds: [1, 2, 3]
recipe: paper
# The paper's model made small, so that it learns in a minute.
training:
  epochs: 30
  hidden_size: 48
  embedding_size: 48
  dropout: 0
  learning_rate: 2
"""


def write_demo(folder: Path) -> None:
    """Writes only what is missing, so a user's edits stay. No test verb is in the training file."""
    rng = random.Random(0)
    spanish = rng.sample(romance.SPANISH, len(romance.SPANISH))
    slovak = random.Random(0).sample(slavic.SLOVAK, len(slavic.SLOVAK))
    parts = {
        "spanish-train": (romance.conjugate(spanish[50:], romance.SPANISH_ENDINGS), 500),
        "spanish-dev": (romance.conjugate(spanish[:15], romance.SPANISH_ENDINGS), 100),
        "spanish-test": (romance.conjugate(spanish[15:50], romance.SPANISH_ENDINGS), 300),
        "portuguese": (romance.conjugate(romance.PORTUGUESE, romance.PORTUGUESE_ENDINGS), 1500),
        "slovak-train": (slavic.conjugate(slovak[42:], slavic.SLOVAK_ENDINGS), 300),
        "slovak-dev": (slavic.conjugate(slovak[:12], slavic.SLOVAK_ENDINGS), 100),
        "slovak-test": (slavic.conjugate(slovak[12:42], slavic.SLOVAK_ENDINGS), 300),
        "russian": (slavic.conjugate(slavic.RUSSIAN, slavic.RUSSIAN_ENDINGS), 800),
    }
    texts = {records.DEMO_STUDY: _STUDY}
    for name, (rows, size) in parts.items():
        texts[f"data/{name}.tsv"] = "".join("\t".join(row) + "\n" for row in rng.sample(rows, size))
    for name, text in texts.items():
        if not (folder / name).exists():
            write_text(folder / name, text)
