"""Every way to name a model, with the real clients against a loopback server."""

import json
from pathlib import Path

import pytest
from hub_server import files_of
from huggingface_hub import constants

import hf_xfer
from hf_xfer.hub.locations import Place, find_model, locate

SAVED = Path(__file__).parents[1] / "saved" / "format-1"
RUN = "runs/pt-20-l-ciph-seed1"


@pytest.fixture(autouse=True)
def beside_a_folder_named_like_the_owner(tmp_path, monkeypatch):
    (tmp_path / "me" / "local").mkdir(parents=True)
    (tmp_path / "odd@name").mkdir()
    (tmp_path / "file").touch()
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("gpt2", Place("gpt2")),
        ("me/model/", Place("me/model")),
        ("me/model@refs/pr/1", Place("me/model", "", "refs/pr/1")),
        ("me/study/runs/a@v2", Place("me/study", "runs/a", "v2")),
        ("me/study@v2/runs/a", Place("me/study", "runs/a", "v2")),
        ("odd@name", Place("odd@name")),
    ],
)
def test_what_a_name_means(name, place):
    assert locate(name) == place


@pytest.mark.parametrize(
    ("name", "message"),
    [
        *(
            (name, "does not exist. Give")
            for name in ("", "./a", "/a/b", "a/b/../c", r"C:\a", "a@")
        ),
        ("me/local/runs/typo", "does not exist. Give"),
        ("me/local@v2", "has no revisions"),
        ("me/local", "holds no model"),
        ("file", "is a file"),
        ("me/typo", "as a folder or on the Hub"),
        ("me/study@v9", "no branch, tag or commit v9"),
        ("me/study", "is a study.*me/study/runs/RUN_ID"),
        ("me/study/runs/typo", "holds no model"),
    ],
)
def test_a_wrong_name_is_explained(hub, name, message):
    hub.create("me/study", {"study.json": b"{}"})
    with pytest.raises(hf_xfer.UserError, match=message):
        find_model(name)


def test_a_model_and_its_lexicon_come_from_the_same_place(hub):
    best, run = SAVED / "best", SAVED / "study" / RUN
    hub.create("solo", files_of(run))
    hub.create("me/study", files_of(SAVED / "study") | files_of(best, "runs/other/"))
    repository = hub.create("me/model", files_of(run))
    repository.tags["v1"] = repository.tags["main"]
    repository.add(files_of(best) | {"lexicon.json": b"damaged"})
    lemma = json.loads((run / "lexicon.json").read_text("utf-8"))["rows"][0][0]
    expected = hf_xfer.paradigm(run, lemma)
    assert "training" in {cell.origin for cell in expected}
    for name in ("solo", f"me/study/{RUN}", "me/model@v1"):
        assert hf_xfer.paradigm(name, lemma) == expected
    assert not any(path.startswith("runs/other") for path in hub.downloaded)


def test_a_language_model_in_a_study_finds_its_second_tokenizer(hub, tmp_path):
    hub.create("me/study", files_of(SAVED / "lm", "runs/a/"))
    (tmp_path / "text.txt").write_text("le chat dort.\n")
    scores = hf_xfer.evaluate("me/study/runs/a", tmp_path / "text.txt", language="fr")
    assert scores == hf_xfer.evaluate(SAVED / "lm", tmp_path / "text.txt", language="fr")


def test_offline_a_file_is_absent_only_if_the_cache_knows_so(hub):
    hub.create("me/model", {"here": b"1", "unasked": b"2"})
    place = locate("me/model")
    assert place.file("here") and place.file("absent") is None
    constants.HF_HUB_OFFLINE = True  # the fixture puts it back
    assert place.file("here").read_bytes() == b"1" and place.file("absent") is None
    with pytest.raises(hf_xfer.UserError, match="could not be fetched"):
        place.file("unasked")
