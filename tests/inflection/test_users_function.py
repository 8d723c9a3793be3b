"""Perturbations that users write."""

import dataclasses
import re

import pandas as pd
import pytest
from datasets import Dataset
from helpers import write_study

import hf_xfer
from hf_xfer import UserError
from hf_xfer.tasks import load_study

MINE = """\
from pathlib import Path

Path(__file__).with_name("imported").touch()


def drop_vowels(rows, rng):
    for row in rng.sample(rows, 30):
        yield row | {key: row[key].translate(dict.fromkeys(b"aeiou")) for key in ("lemma", "form")}
"""


@pytest.fixture
def study(inflection_study, tmp_path):
    (tmp_path / "mine.py").write_text(MINE)
    own = {"perturbations": {"no-vowels": "mine.py:drop_vowels"}, "conditions": ["no-vowels"]}
    return write_study(inflection_study | own, tmp_path)


def test_a_function_perturbs_the_source_and_its_text_guards_the_folder(study, tmp_path):
    experiment = load_study(study).experiment()
    assert experiment.identity and not (tmp_path / "imported").exists()
    first, again, second = (experiment.job(experiment.runs[i]).training for i in (0, 0, 1))
    assert first == again != second and first.target == second.target
    assert not re.search("[aeiou]", "".join(row.lemma + row.form for row in first.source))

    records = hf_xfer.study(study, tmp_path / "out").records
    assert [run["updates"] for run in records] == [2 * 4] * 2  # 40 + 30 rows in batches of 20
    (tmp_path / "imported").unlink()
    assert "no-vowels" in hf_xfer.report(tmp_path / "out").table
    hf_xfer.inflect(tmp_path / "out" / "runs" / records[0]["id"], [("hablar", "V")])
    (tmp_path / "mine.py").write_text(MINE.replace("aeiou", "aei"))
    with pytest.raises(UserError, match=r"perturbations\.no-vowels has other contents"):
        hf_xfer.study(study, tmp_path / "out", set={"seeds": [3]})
    assert not (tmp_path / "imported").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("def drop_vowels(rows, rng):\n    1 / 0", r"mine.py, line 2: ZeroDivisionError"),
        ("def drop_vowels(rows, rng):\n    pass", "returned no rows"),
        ("def drop_vowels(rows, rng):\n    return ['a']", "returned 'a'. Each row is a dict"),
        ("def other(rows, rng):\n    pass", "mine.py has no function drop_vowels"),
        ("def (", "SyntaxError"),
    ],
)
def test_a_faulty_function_is_explained_before_any_work(study, tmp_path, text, message):
    (tmp_path / "mine.py").write_text(text)
    with pytest.raises(UserError, match=message):
        hf_xfer.study(study, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_functions_classes_and_tables_can_be_given_from_python(inflection_study, words):
    def backwards(rows, rng):
        return [row | {"form": row["form"][::-1]} for row in rows]

    class Backwards(hf_xfer.Perturbation):
        name, description = "reversed", "the source's forms backwards"

        def apply(self, training, run):
            source = [row._replace(form=row.form[::-1]) for row in training.source]
            return dataclasses.replace(training, source=source)

    hf_xfer.register_perturbation(Backwards())
    from_files = load_study(inflection_study).experiment()
    frame = pd.read_csv(words / "pt.tsv", sep="\t", names=["lemma", "form", "tags"])
    changes = {"perturbations.own": backwards, "conditions": ["own", "reversed", "original"]}
    changes |= {"sources.pt": frame, "target.dev": hf_xfer.read_word_list(words / "dev.tsv")}
    assert isinstance(changes["target.dev"], Dataset)
    experiment = load_study(inflection_study, changes).experiment()
    own, registered, original = (
        [row.form for row in experiment.job(run).training.source] for run in experiment.runs[:3]
    )
    assert own == registered == [form[::-1] for form in original]
    assert experiment.source_digests == from_files.source_digests
    assert experiment.target_digests == from_files.target_digests
