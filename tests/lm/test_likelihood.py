import json
import math
import sys

import pytest
import torch
from helpers import SMALL_LM, run
from minicons.scorer import IncrementalLMScorer
from transformers import (
    AutoModelForCausalLM,
    AutoTokenizer,
    GPT2Config,
    GPT2LMHeadModel,
)

import hf_xfer
from hf_xfer.lm.agreement import score_pairs
from hf_xfer.lm.minimal_pairs import Pair, read_pairs
from hf_xfer.lm.treebanks import read_treebank


@pytest.fixture
def loaded(language_model):
    return AutoModelForCausalLM.from_pretrained(language_model), AutoTokenizer.from_pretrained(
        language_model
    )


def test_it_learns_agreement_and_leaves_out_unknown_forms(language_model, texts):
    scores = hf_xfer.evaluate(language_model, texts / "pairs.tab")
    assert (scores["n"], scores["coverage"]) == (18, 0.75) and scores["accuracy"] > 0.9
    assert (scores["by_kind"]["original"]["n"], len(scores["by_construction"])) == (6, 3)
    with pytest.raises(hf_xfer.UserError, match="None of the 24 pairs"):
        hf_xfer.evaluate(language_model, texts / "pairs.tab", language="fr")


@pytest.mark.parametrize("architecture", ["lstm", "gpt2"])
def test_scores_equal_minicons_in_any_batch_and_order(loaded, texts, architecture):
    model, tokenizer = loaded
    if architecture == "gpt2":
        model = GPT2LMHeadModel(
            GPT2Config(vocab_size=len(tokenizer), n_embd=8, n_layer=1, n_head=1)
        ).eval()
    pairs = [pair for pair in read_pairs(texts / "pairs.tab") if "vol" not in pair.good]
    pairs.append(Pair("il gatto", "non dorme", "non cadono oggi"))
    good, bad = score_pairs(model, tokenizer, pairs)
    peer = IncrementalLMScorer(model, "cpu", tokenizer=tokenizer)
    for ours, forms in ((good, [pair.good for pair in pairs]), (bad, [pair.bad for pair in pairs])):
        theirs = peer.conditional_score(
            [p.prefix for p in pairs], forms, reduction=lambda x: x.sum().item()
        )
        assert ours == pytest.approx(theirs, abs=1e-4)
    assert score_pairs(model, tokenizer, pairs[::-3])[0] == pytest.approx(good[::-3], abs=1e-5)
    (whole,), _ = score_pairs(model, tokenizer, [Pair("", "i gatti cadono .", "i gatti cade .")])
    assert [whole] == pytest.approx(
        peer.sequence_score(["i gatti cadono ."], lambda x: x.sum().item()), abs=1e-4
    )


@pytest.mark.slow
def test_scores_equal_minicons_for_distilgpt2(real_data):
    code = """
from minicons.scorer import IncrementalLMScorer
from hf_xfer.lm.minimal_pairs import read_pairs
from hf_xfer.lm import agreement
import hf_xfer
from hf_xfer.api import loading
model, tokenizer, _ = loading.load("distilbert/distilgpt2")
pairs = read_pairs("gulordava:english")[::5]
ours = agreement.score_pairs(model, tokenizer, pairs)
peer, gap = IncrementalLMScorer(model, "cpu", tokenizer=tokenizer), 0
for start in range(0, len(pairs), 10):
    some = pairs[start : start + 10]
    for side in (0, 1):
        forms = [pair[1 + side] for pair in some]
        prefixes = [pair.prefix for pair in some]
        theirs = peer.conditional_score(prefixes, forms, reduction=lambda x: x.sum().item())
        gap = max(gap, *(abs(a - b) for a, b in zip(ours[side][start:], theirs)))
for sentence in ("The keys to the cabinet aren't here.", 'Zoë said, "Unbelievable."'):
    words = hf_xfer.surprisal("distilbert/distilgpt2", [sentence])
    assert "".join(word.word for word in words) == sentence.replace(" ", "")
    (tokens,) = peer.token_score([sentence], surprisal=True, base_two=True, bos_token=True)
    gap = max(gap, abs(sum(w.surprisal for w in words) - sum(bits for _, bits in tokens)))
long = hf_xfer.surprisal("distilbert/distilgpt2", ["one two " * 600])
assert len(long) == 1200 and max(word.surprisal for word in long[1000:]) < 1
print(len(pairs), gap)
"""
    count, gap = run([sys.executable, "-c", code], env={"HF_HUB_OFFLINE": "0"}).stdout.split()[-2:]
    assert int(count) == 82 and float(gap) < 1e-3


def test_perplexities_equal_those_computed_by_hand(loaded, language_model, tmp_path):
    model, tokenizer = loaded
    (tmp_path / "text.txt").write_text("il gatto vola.\n")
    scores = hf_xfer.evaluate(language_model, tmp_path / "text.txt")
    ids = torch.tensor([*tokenizer("il gatto vola.").input_ids, tokenizer.eos_token_id])
    probabilities = model(ids[None, :-1]).logits[0].detach().softmax(-1)
    right = probabilities[range(5), ids[1:]]
    leak = probabilities[
        :, [i for word, i in tokenizer.get_vocab().items() if word.startswith("fr:")]
    ].sum(1)
    expected = {
        "perplexity": math.exp(-right.log().mean()),
        "perplexity_without_unk": math.exp(-right[[0, 1, 3, 4]].log().mean()),
        "perplexity_renormalised": math.exp(-(right / (1 - leak)).log().mean()),
        "leak": leak.mean().item(),
        "coverage": 0.8,
    }
    assert {key: scores[key] for key in expected} == pytest.approx(expected, rel=1e-4)


def test_a_study_with_every_regime_an_axis_and_the_probe(lm_study, texts, tmp_path):
    lm_study["conditions"] = ["none", "joint", "pretrain", "matched", "shuffled"]
    lm_study["treebanks"] = {name: texts / f"{name}.conllu" for name in ("it", "fr")}
    report = hf_xfer.study(lm_study, tmp_path, set={"training.vocabulary": ["disjoint", "shared"]})
    runs = {
        run["condition"]: run
        for run in report.records
        if run["variant"]["vocabulary"] == "disjoint"
    }
    assert len(report.records) == 10 and "unigram" in report.table
    assert (
        runs["joint"]["updates"]
        == runs["shuffled"]["updates"]
        > runs["matched"]["updates"]
        > runs["none"]["updates"]
    )
    assert len(runs["pretrain"]["curves"]["dev_loss"]) == 2
    blocks, alone = runs["joint"]["test_blocks"], runs["none"]["test_blocks"]
    assert blocks["words"] == alone["words"] and 10 < len(blocks["words"]) <= 100
    for name, loss, words in [
        ("", "loss", "words"),
        ("_without_unk", "known_loss", "known_words"),
        ("_renormalised", "renormalised_loss", "words"),
    ]:
        assert math.exp(sum(blocks[loss]) / sum(blocks[words])) == pytest.approx(
            runs["joint"][f"test_perplexity{name}"], rel=1e-4
        )
    assert sum(runs["joint"]["probe"]["blocks"]["total"]) == runs["joint"]["probe"]["n"]
    assert "gatt" not in json.dumps(report.records)
    assert "test_leak" in runs["joint"] and "test_leak" not in runs["none"]
    assert (
        "Parts of speech" in report.page.read_text()
        and 0 < runs["joint"]["probe"]["majority_baseline"] < 0.5
    )


def test_the_probe_reads_parts_of_speech_within_a_language(language_model, texts):
    side = ("it", texts / "it.conllu")
    scores = hf_xfer.probe(language_model, side, side)
    assert scores["accuracy"] > 0.9 > 0.4 > scores["majority_baseline"]
    words = sum(map(len, read_treebank(texts / "it.conllu")))
    assert 0 < scores["n"] < words / 4  # one treebank is split
    with pytest.raises(hf_xfer.UserError, match="same sentences"):
        hf_xfer.probe(language_model, ("fr", texts / "it.conllu"), side)


def test_a_study_refuses_one_treebank_for_both_languages(lm_study, texts, tmp_path):
    lm_study["treebanks"] = dict.fromkeys(("it", "fr"), texts / "it.conllu")
    with pytest.raises(hf_xfer.UserError, match="same sentences"):
        hf_xfer.study(lm_study, tmp_path)


def test_three_languages_in_one_model(texts, tmp_path):
    text = {"it": texts / "it.txt", "fr": texts / "fr.txt", "xx": texts / "it.txt"}
    record = hf_xfer.train_lm(text, tmp_path, epochs=1, **SMALL_LM)
    assert record["languages"] == list(text) and record["test_leak"] > 0
    assert hf_xfer.evaluate(tmp_path, texts / "pairs.tab", language="xx")["n"] == 18
