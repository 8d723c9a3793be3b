"""The --out of `train`."""

import pytest
from helpers import SMALL_PAPER, interrupt

import hf_xfer
from hf_xfer import UserError
from hf_xfer.inflection.recipes.paper_trainer import PaperTrainer
from hf_xfer.studies.folder import StudyFolder

PAIR = [("hablar", "V;IND;PRS;1;PL")]


def train(words, out, **options):
    return hf_xfer.train_inflection(words, out, recipe="paper", epochs=1, **SMALL_PAPER | options)


@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json", "config.json"])
def test_a_model_that_lacks_a_file_is_trained_again(words, tmp_path, name):
    train(words / "es.tsv", tmp_path)
    before = hf_xfer.inflect(tmp_path, PAIR)
    (tmp_path / name).unlink()
    train(words / "es.tsv", tmp_path)
    assert hf_xfer.inflect(tmp_path, PAIR) == before


def test_a_longer_list_replaces_the_model_only_once_the_new_one_is_whole(
    words, tmp_path, monkeypatch
):
    longer = words / "spanish-train.tsv"
    train(words / "es.tsv", tmp_path, dev=words / "dev.tsv")
    (tmp_path / "notes.txt").write_text("mine")
    old = hf_xfer.inflect(tmp_path, PAIR)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(PaperTrainer, "trained", interrupt)
        train(longer, tmp_path)
    assert hf_xfer.inflect(tmp_path, PAIR) == old
    with monkeypatch.context() as patch, pytest.raises(UserError, match="diverged"):
        patch.setattr(PaperTrainer, "has_diverged", lambda *_: True)
        train(longer, tmp_path)
    assert hf_xfer.inflect(tmp_path, PAIR) == old
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(StudyFolder, "install", interrupt)  # between the two models
        train(longer, tmp_path)

    assert train(longer, tmp_path)["target_size"] == 500
    assert (
        hf_xfer.inflect(tmp_path / "previous-model", PAIR) == old != hf_xfer.inflect(tmp_path, PAIR)
    )
    assert (tmp_path / "notes.txt").exists() and not (tmp_path / "predictions.tsv").exists()
    written = (tmp_path / "model.safetensors").stat().st_mtime_ns
    train(longer, tmp_path)
    assert (tmp_path / "model.safetensors").stat().st_mtime_ns == written


def test_another_list_or_other_settings_never_replace_a_model(words, tmp_path):
    record = train(words / "es.tsv", tmp_path)
    for target, options in [
        ("pt.tsv", {}),
        ("pt.tsv", {"language": "es"}),
        ("spanish-train.tsv", {"batch_size": 7}),
        ("spanish-train.tsv", {"seed": 2}),
    ]:
        with pytest.raises(UserError, match="another --out"):
            train(words / target, tmp_path, **options)
    with pytest.raises(UserError, match="batch_size was 20 and is now 7"):
        train(words / "spanish-train.tsv", tmp_path, language="es", batch_size=7)
    assert train(words / "es.tsv", tmp_path) == record


def test_a_folder_takes_another_attempt_after_divergence(words, tmp_path):
    with pytest.raises(UserError, match="diverged"):
        train(words / "es.tsv", tmp_path, learning_rate=1e38)
    assert train(words / "es.tsv", tmp_path)["status"] == "finished"
