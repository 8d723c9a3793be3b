"""Training and test rows for the measurements of inflectors, from the 2017 shared task's data."""

import argparse
import functools
import json
import random
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from spanish_tables import spanish_tables

import hf_xfer
from hf_xfer.inflection.word_lists import Reading, Row, read_rows
from hf_xfer.io.files import write_json, write_text

LANGUAGES = """albanian arabic basque catalan czech danish dutch english french german hindi
hungarian irish italian latin northern-sami polish portuguese quechua russian slovak spanish swedish
turkish ukrainian urdu""".split()
_MOST_CELLS, _TEST_ROWS = 200, 1000


class Sample(NamedTuple):
    language: str
    name: str
    train: list[Row]
    test: list[Row]


def task_rows(name: str) -> list[Row]:
    return read_rows(f"conll2017:{name}", Reading())


@functools.cache
def _all_tables(language: str) -> list[list[Row]]:
    by_lemma = defaultdict(list)
    for row in task_rows(language):
        by_lemma[row.lemma].append(row)
    return spanish_tables(by_lemma) if language == "spanish" else list(by_lemma.values())


def tables(language: str, seed: str, fewest_forms: int = 25) -> list[list[Row]]:
    """The task's 12,000 rows by lemma, with the tables and their rows in a random order."""
    rng = random.Random(f"{language} {seed}")
    full = [table for table in _all_tables(language) if len(table) >= fewest_forms]
    return [rng.sample(each, min(len(each), _MOST_CELLS)) for each in rng.sample(full, len(full))]


def whole_tables(language: str, seed: str, lemmas: int = 6, fewest_forms: int = 25) -> Sample:
    """A few tables less a sixth of their cells. Those cells and other lemmas are the test."""
    every = tables(language, seed, fewest_forms)
    train = [row for table in every[:lemmas] for row in table[len(table) // 6 :]]
    gaps = [row for table in every[:lemmas] for row in table[: len(table) // 6]]
    others = [row for table in every[lemmas:] for row in table]
    test = gaps + random.Random(seed).sample(others, _TEST_ROWS)
    return Sample(language, f"{language}-{lemmas}-tables-{seed}", train, test)


def scattered(language: str, size: str, split: str) -> Sample:
    """The task's own files. `size` is low (100 rows) or medium (1,000)."""
    train, test = task_rows(f"{language}-train-{size}"), task_rows(f"{language}-{split}")
    return Sample(language, f"{language}-{size}", train, test)


def trained(sample: Sample, out: Path, **settings: Any) -> Path:
    """The folder of a `best` model of the sample. One that is there already is kept."""
    words, folder = out / "lists" / f"{sample.name}.tsv", out / "models" / sample.name
    if not (folder / "record.json").is_file():
        write_text(words, "".join(f"{r.lemma}\t{r.form}\t{r.typed_tags}\n" for r in sample.train))
        hf_xfer.train_inflection(words, folder, **settings)
    return folder


def remembered(path: Path, measure: Callable[..., Any], *arguments: Any) -> Any:
    """The result of `measure`, which is saved so that a script can resume."""
    if not path.is_file():
        write_json(path, measure(*arguments))
    return json.loads(path.read_bytes())


def command_line(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("out", type=Path, help="a folder for models and results, or one to resume")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    return parser.parse_args()
