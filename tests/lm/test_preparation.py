"""The cache of corpora, and held-out text that a study gives."""

import random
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


@pytest.mark.parametrize(("name", "use"), [("it", "training"), ("fr", "training"), ("own", "dev")])
def test_text_with_another_use_is_refused_as_test_text(lm_study, texts, tmp_path, name, use):
    (tmp_path / "dev.txt").write_text("Il cane abbaia.\n")
    used = tmp_path / "dev.txt" if name == "own" else texts / f"{name}.txt"
    copy = shutil.copy(used, tmp_path / "test.txt")
    lm_study["target"] |= {"dev": str(tmp_path / "dev.txt"), "test": str(copy)}
    with pytest.raises(UserError, match=f"{use} text too"):
        load_study(lm_study).experiment()


@pytest.mark.parametrize("is_given", [False, True])
def test_no_long_held_out_sentence_is_trained_on(tmp_path, is_given):
    lines = [f"La frase n{n} ha tante parole che non torna mai per caso.\n" for n in range(300)]
    (tmp_path / "text").write_text("".join(random.Random(0).choices([*lines, "Sì.\n"], k=2000)))
    (tmp_path / "test").write_text("".join([*lines[:20], "Sì.\n"]))
    given = {"test": [str(tmp_path / "test")]} if is_given else {}

    def splits(size):
        corpus = preparation.prepare_corpus(
            [str(tmp_path / "text")], "it", size, 300, "utf-8", given
        )
        return [set(corpus.sentences(corpus.tokens(split))) for split in ("train", "dev", "test")]

    train, *held_out = splits(None)
    assert train & set.union(*held_out) <= {"Sì."} <= train and len(train) > 200
    assert splits(100)[1:] == held_out


def test_the_vocabulary_does_not_spell_out_a_sentence(tmp_path):
    (tmp_path / "text").write_text("Rossi owes Bianchi money\n" + "Sì.\n" * 50)
    words = prepare(tmp_path / "text").frequent_words(None, 10)
    assert words == [".", "Sì", "Bianchi", "Rossi", "money", "owes"]


def test_a_treebank_that_no_probe_would_use_is_refused(lm_study, texts):
    with pytest.raises(UserError, match="source's treebank"):
        load_study(lm_study | {"treebanks": {"it": texts / "it.conllu"}})
