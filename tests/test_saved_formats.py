"""What a release saved must open in every later one. Never regenerate `saved/`; add to it.

The examples were trained on model-written data, and are kept without their copies of the code.
"""

import json
import shutil
from pathlib import Path

import pytest
from datasets import load_dataset

import hf_xfer
from hf_xfer.hub.artefacts import dataset_files
from hf_xfer.page.workspace import Workspace

SAVED = Path(__file__).parent / "saved" / "format-1"
SECOND = SAVED.with_name("format-2")
ANSWERS = json.loads((SECOND / "answers.json").read_bytes())


@pytest.mark.parametrize(
    ("folder", "form", "probability"),
    [("best", "habla", 0.177401), ("study/runs/pt-20-l-ciph-seed1", "", 0.043489)],
)
def test_inflectors(folder, form, probability):
    (found,) = hf_xfer.inflect(SAVED / folder, [("hablar", "V;IND;PRS;1;PL")])
    assert (found.form, found.probability) == (form, pytest.approx(probability, rel=1e-3))
    assert hf_xfer.paradigm(SAVED / folder, "discutir")[0].lemma == "discutir"


@pytest.mark.parametrize("folder", ANSWERS["inflectors"])
def test_inflectors_of_format_2(folder):
    (found,) = hf_xfer.inflect(SECOND / folder, [("hablar", "V;IND;PRS;1;PL")])
    form, probability = ANSWERS["inflectors"][folder]
    assert (found.form, found.probability) == (form, pytest.approx(probability, rel=1e-3))


def test_an_inflector_with_a_model_of_spelling():
    (found,) = hf_xfer.inflect(SECOND / "best-with-words", [("badoki", "N;PL")])
    assert (found.form, found.probability) == ("badokinu", pytest.approx(0.872886, rel=1e-3))


def test_the_other_folders_of_format_2(tmp_path):
    folder = shutil.copytree(SECOND, tmp_path / "saved")
    total = sum(each.surprisal for each in hf_xfer.surprisal(folder / "lm", ["il gatto dorme."]))
    assert total == pytest.approx(ANSWERS["surprisal"], rel=1e-3)
    assert len(hf_xfer.report(folder / "study").records) == 2
    assert load_dataset(str(folder / "dataset"), "pt-20-l-ciph")["train"].num_rows == 40
    assert Workspace(folder / "page", None, {}).known() == [("ser", "somos", "V;IND;PRS;1;PL")]


def test_language_model(tmp_path):
    (tmp_path / "text.txt").write_text("le chat dort.\n")
    scores = hf_xfer.evaluate(SAVED / "lm", tmp_path / "text.txt", language="fr")
    assert scores["perplexity"] == pytest.approx(42.7703, rel=1e-3)


def test_data_set():
    assert load_dataset(str(SAVED / "dataset"), "pt-20-l-ciph").num_rows == {
        "train": 40,
        "validation": 10,
    }
    assert len(dataset_files(SAVED / "dataset")) == 5


@pytest.mark.parametrize("name", ["study.json", "runs/pt-20-l-ciph-seed1/record.json"])
def test_a_study_opens_and_a_newer_one_is_refused(tmp_path, name):
    folder = shutil.copytree(SAVED / "study", tmp_path / "study")
    assert "l-ciph" in hf_xfer.report(folder).table
    (folder / name).write_text(
        json.dumps(json.loads((folder / name).read_text()) | {"format_version": 99})
    )
    with pytest.raises(hf_xfer.UserError, match=r"version 99.*Upgrade"):
        hf_xfer.report(folder)
