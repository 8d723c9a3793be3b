"""The cache of corpora, and held-out text that a study gives."""

import shutil

import pytest

from hf_xfer import UserError
from hf_xfer.lm import preparation
from hf_xfer.tasks import load_study


def prepare(path):
    return preparation.prepare_corpus([str(path)], "it", None, 77, "utf-8")


@pytest.mark.parametrize("name", ["train.bin", "test.bin", "words.json", "shuffled-1.bin"])
def test_a_damaged_cache_is_rebuilt(texts, name):
    corpus = prepare(texts / "it.txt")
    corpus.shuffled(1)
    path = corpus.folder / name
    whole = path.read_bytes()
    for damage in (lambda: path.write_bytes(whole[: len(whole) // 8 * 4]), path.unlink):
        damage()
        prepare(texts / "it.txt").shuffled(1)
        assert path.read_bytes() == whole


@pytest.mark.parametrize("rule", ["READING_REVISION", "WORD_PATTERN"])
def test_other_reading_rules_have_another_cache(texts, monkeypatch, rule):
    before = prepare(texts / "it.txt").folder
    monkeypatch.setattr(preparation, rule, "other")
    assert prepare(texts / "it.txt").folder != before


@pytest.mark.parametrize("split", ["dev", "test"])
def test_given_held_out_text_is_used_whole(lm_study, tmp_path, split):
    before = load_study(lm_study).experiment()
    (tmp_path / "own.txt").write_text("Il cane abbaia. L'oca no.\n")
    lm_study["target"][split] = str(tmp_path / "own.txt")
    experiment = load_study(lm_study).experiment()
    corpus = experiment.targets["it"]
    assert list(corpus.sentences(corpus.tokens(split))) == ["Il cane abbaia.", "L'oca no."]
    assert len(corpus.tokens({"dev": "test", "test": "dev"}[split])) > 100
    assert "cane" not in corpus.frequent_words(None, 1000)
    assert experiment.target_digests != before.target_digests


def test_training_text_is_refused_as_test_text(lm_study, tmp_path):
    lm_study["target"]["test"] = str(shutil.copy(lm_study["target"]["text"], tmp_path))
    with pytest.raises(UserError, match="training text too"):
        load_study(lm_study).experiment()
