from pathlib import Path

import pytest

from hf_xfer.inflection.word_lists import Reading, read_rows


@pytest.fixture
def cases():
    return Path(__file__).parents[1] / "cases"


@pytest.fixture
def read(tmp_path, cases):
    """The rows of a file in `cases`, of a path, or of a text, each as "lemma form tags"."""

    def read(source, columns=None):
        if isinstance(source, str) and "\n" in source:
            (tmp_path / "words.txt").write_text(source, "utf-8")
            source = tmp_path / "words.txt"
        rows = read_rows(cases / source, Reading(columns=columns))
        return [f"{row.lemma} {row.form} {';'.join(row.tags)}" for row in rows]

    return read
