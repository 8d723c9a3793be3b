"""The language-model recipes `transformer` and `hf:`."""

import json
import string

import pytest
from helpers import results
from tiny_models import SMALL_TRANSFORMER, tiny_gpt2, tiny_t5
from tokenizers import Tokenizer, models
from transformers import AutoModelForCausalLM, AutoTokenizer, TokenizersBackend

import hf_xfer
from hf_xfer.api.loading import load
from hf_xfer.lm.conditions import CONDITIONS


def tagging(model, texts):
    treebank = ("it", texts / "it.conllu")
    return hf_xfer.probe(model, treebank, treebank)["accuracy"]


def test_a_transformer_learns_agreement_and_loads_with_the_auto_classes(texts, tmp_path):
    text = {"it": texts / "it.txt", "fr": texts / "fr.txt"}
    settings = SMALL_TRANSFORMER | {"epochs": 4, "batch_size": 32, "learning_rate": 0.02}
    record = hf_xfer.train_lm(text, tmp_path, recipe="transformer", dropout=0, **settings)
    assert record["test_perplexity"] < 3.5
    assert hf_xfer.evaluate(tmp_path, texts / "pairs.tab")["accuracy"] > 0.9
    italian, french = AutoTokenizer.from_pretrained(tmp_path), load(tmp_path, "fr").tokenizer
    assert italian.tokenize("l'amico dort") == ["l'", "amico", "<unk>"]
    assert french.tokenize("l'amico dort") == ["l'", "<unk>", "dort"]
    ids = AutoModelForCausalLM.from_pretrained(tmp_path).generate(
        **italian("i gatti", return_tensors="pt"), max_new_tokens=4
    )
    assert italian.decode(ids[0], skip_special_tokens=True).endswith("no .")
    right, wrong = (
        hf_xfer.surprisal(tmp_path, [f"i gatti {verb} xyz"]) for verb in ("cadono", "cade")
    )
    assert right[2].surprisal < wrong[2].surprisal - 1
    assert [word.unknown for word in right] == [False, False, False, True]
    assert tagging(tmp_path, texts) > 0.9


def test_fine_tuning_works_under_every_condition(lm_study, texts, tmp_path):
    base = tiny_gpt2(tmp_path / "private-place" / "gpt2", positions=32)
    study = lm_study | {"recipe": f"hf:{base}", "conditions": list(CONDITIONS.items)}
    study |= {"source_size": 600, "target_sizes": [300], "held_out_size": 100}
    hf_xfer.study(study | {"training": {"epochs": 1, "learning_rate": 0.02}}, tmp_path / "out")
    records = {record["condition"]: record for record in results(tmp_path / "out").values()}
    assert len({record["test_perplexity"] for record in records.values()}) == len(CONDITIONS.items)
    assert len(records["pretrain"]["curves"]["loss"]) == 2
    assert records["matched"]["dev_perplexity"] < records["none"]["dev_perplexity"]
    folder = tmp_path / "out" / "runs" / records["joint"]["id"]
    scores = hf_xfer.evaluate(folder, texts / "pairs.tab")
    assert scores["accuracy"] == records["joint"]["benchmarks"]["agreement"]["accuracy"]
    before, after = (hf_xfer.evaluate(each, texts / "it.txt") for each in (base, folder))
    assert after["perplexity"] < before["perplexity"] / 10
    words = hf_xfer.surprisal(folder, ["i gatti volano"])
    assert [word.word for word in words if not word.unknown] == ["i", "gatti", "volano"]
    assert words[2].surprisal > words[1].surprisal
    assert tagging(folder, texts) > 0.8
    assert "do_sample" not in json.loads((folder / "generation_config.json").read_text())
    for path in (tmp_path / "out").rglob("*.*"):
        assert b"private-place" not in path.read_bytes(), path


def test_models_that_cannot_learn_the_text_are_refused(texts, tmp_path):
    narrow = tiny_gpt2(tmp_path / "narrow")
    vocabulary = {
        token: i for i, token in enumerate(["<unk>", "</s>", *string.ascii_lowercase[1:]])
    }
    TokenizersBackend(
        tokenizer_object=Tokenizer(models.BPE(vocabulary, [], unk_token="<unk>")),
        unk_token="<unk>",
        eos_token="</s>",
    ).save_pretrained(narrow)
    for base, reason in [
        (narrow, "cannot write the letters"),
        (tiny_t5(tmp_path / "t5"), "causal"),
    ]:
        with pytest.raises(hf_xfer.UserError, match=reason):
            hf_xfer.train_lm({"it": texts / "it.txt"}, tmp_path / "out", recipe=f"hf:{base}")
        assert not (tmp_path / "out").exists()
