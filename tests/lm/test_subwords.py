"""Every score on causal models that are not ours, with sub-words and a short context."""

import math

import pytest
import torch
from minicons.scorer import IncrementalLMScorer
from tokenizers import ByteLevelBPETokenizer
from transformers import AutoConfig, AutoModelForCausalLM, ByT5Tokenizer, TokenizersBackend

import hf_xfer
from hf_xfer.lm.job import TrainedLanguageModel
from hf_xfer.lm.likelihood import likelihood
from hf_xfer.lm.outputs import score_run
from hf_xfer.lm.states import hidden_states
from hf_xfer.lm.surprisal import word_surprisals
from hf_xfer.tasks import load_study

CONTEXT, END = 24, "<|endoftext|>"


def tiny(kind, vocab_size, **settings):
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    sizes |= {"max_position_embeddings": CONTEXT, "initializer_range": 0.5}
    config = AutoConfig.for_model(kind, vocab_size=vocab_size, **sizes, **settings)
    return AutoModelForCausalLM.from_config(config).eval()


@pytest.fixture(scope="module")
def gpt2(texts, tmp_path_factory):
    backend, folder = ByteLevelBPETokenizer(), tmp_path_factory.mktemp("gpt2")
    lines = [*(texts / "it.txt").read_text().splitlines(), *['."'] * 500]
    backend.train_from_iterator(lines, 275, special_tokens=[END], show_progress=False)
    tokenizer = TokenizersBackend(
        tokenizer_object=backend._tokenizer, bos_token=END, eos_token=END, unk_token=END
    )
    model = tiny("gpt2", len(tokenizer), bos_token_id=0, eos_token_id=0)
    TrainedLanguageModel(model, {"it": tokenizer, "fr": tokenizer}, {}).save(folder)
    assert not any(path.is_dir() for path in folder.iterdir())
    return model, tokenizer, folder


def by_hand(model, ids):
    with torch.no_grad():
        log_probabilities = model(torch.tensor([ids[:-1]])).logits[0].log_softmax(-1)
    return log_probabilities[range(len(ids) - 1), ids[1:]].tolist()


@pytest.mark.parametrize("kind", ["gpt2", "far apart", "scaled"])
def test_log_probabilities_are_those_of_the_models_logits(kind):
    scaled = {"logits_scaling": 3.0, "intermediate_size": 8}
    model = tiny("granite", 1300, **scaled) if kind == "scaled" else tiny("gpt2", 1300)
    if kind == "far apart":  # late words whose exponentials would overflow
        model.lm_head.weight.data[1000:] *= 100
    sequences = [[5, 1200, 7, 600], [5, 1200, 9], [5, 1200, 7, 600], [3, 4]]
    for ids, scores in zip(sequences, likelihood(model, sequences).by_sequence(), strict=True):
        assert scores == pytest.approx(by_hand(model, ids), rel=1e-4, abs=1e-4)


def test_a_sequence_beyond_the_context_is_read_in_overlapping_windows(gpt2):
    model, ids = gpt2[0], list(range(100, 148))
    (scores,) = likelihood(model, [ids]).by_sequence()
    later = [score for start in (12, 24) for score in by_hand(model, ids[start:][:24])[11:]]
    assert scores == pytest.approx(by_hand(model, ids[:24]) + later, abs=1e-4)
    (states,) = hidden_states(model, [ids])
    last = model(torch.tensor([ids[24:]]), output_hidden_states=True).hidden_states[-1][0]
    assert len(states) == 48 and torch.allclose(states[36:], last[12:], atol=1e-5)


def test_perplexity_is_for_each_word(gpt2, tmp_path):
    model, tokenizer, folder = gpt2
    (tmp_path / "text").write_text("L'amico vola.\n")
    ids, scores = tokenizer("L'amico vola.").input_ids, hf_xfer.evaluate(folder, tmp_path / "text")
    assert len(ids) > 6 and (scores["n"], scores["coverage"]) == (5, 1)
    assert scores["loss"] == pytest.approx(-sum(by_hand(model, [0, *ids, 0])) / 5, rel=1e-5)


def test_surprisal_sums_the_sub_words_that_minicons_scores(gpt2):
    model, tokenizer, folder = gpt2
    words = hf_xfer.surprisal(folder, ['gli amici è qui."', END])
    assert [word[:3] for word in words if word.sentence == 1] == [
        (1, position, word) for position, word in enumerate(["gli", "amici", "è", "qui", '."'], 1)
    ]
    assert "".join(word.word for word in words[5:]) == END  # it stays text
    peer = IncrementalLMScorer(model, "cpu", tokenizer=tokenizer)
    totals = peer.sequence_score(
        ["gli", "gli amici", "gli amici è", "gli amici è qui", 'gli amici è qui."'],
        reduction=lambda scores: -scores.sum().item() / math.log(2),
        bos_token=True,
    )
    theirs = [total - before for before, total in zip([0, *totals], totals, strict=False)]
    assert [word.surprisal for word in words[:5]] == pytest.approx(theirs, abs=1e-3)


def test_a_tokenizer_in_plain_python_gives_words_too():
    model, tokenizer = tiny("gpt2", 384), ByT5Tokenizer()
    first, second = word_surprisals(model, tokenizer, ["sì no"])
    nats = by_hand(model, [1, *tokenizer("sì no").input_ids[:-1]])
    assert (first.word, second.word) == ("sì", "no")
    assert second.surprisal == pytest.approx(-sum(nats[3:]) / math.log(2), rel=1e-5)


def test_a_run_is_scored_from_its_model_and_tokenizer_alone(gpt2, lm_study, texts, tmp_path):
    model, tokenizer, folder = gpt2
    sides = [(name, texts / f"{name}.conllu") for name in ("fr", "it")]
    experiment = load_study(lm_study | {"treebanks": dict(sides)}).experiment()
    job = experiment.job(next(run for run in experiment.runs if run.condition == "joint"))
    trained = TrainedLanguageModel(model, {"it": tokenizer, "fr": tokenizer}, {})
    results = score_run(job, trained, experiment.pairs["it"], experiment.treebanks, tmp_path)
    assert results.has_subwords and results.test_leak is None
    assert sum(results.test_blocks.words) == len(job.corpora["it"].tokens("test"))
    assert results.benchmarks["agreement"].n == 24
    assert results.probe.accuracy == hf_xfer.probe(folder, *sides)["accuracy"]


def test_the_probe_finds_each_words_last_sub_word(gpt2, texts):
    scores = hf_xfer.probe(gpt2[2], *[("it", texts / "it.conllu")] * 2)
    assert scores["accuracy"] > 0.7 > 0.4 > scores["majority_baseline"]


def test_a_language_that_cannot_apply_is_refused(gpt2, texts):
    with pytest.raises(hf_xfer.UserError, match="Remove --language"):
        hf_xfer.evaluate(gpt2[2], texts / "pairs.tab", language="it")
    with pytest.raises(hf_xfer.UserError, match="Remove --language"):
        hf_xfer.surprisal(gpt2[2], ["il gatto dorme"], language="it")
