import pytest
import torch
from tiny_inflectors import tiny_inflector
from transformers import BartConfig, BartForConditionalGeneration, ByT5Tokenizer

from hf_xfer.inflection.analysis import attention_map, twins
from hf_xfer.inflection.training_rows import TrainingRows
from hf_xfer.inflection.vocabulary import build_tokenizer, vocabulary_sizes
from hf_xfer.inflection.word_lists import Row

TARGET, SOURCE = (Row("ab", "abc", ("V",), language=name) for name in ("es", "pt"))
SEPARATE_LETTERS = TrainingRows([TARGET], [SOURCE], shared_letters=frozenset())


@pytest.fixture(scope="module")
def tokenizer():
    return build_tokenizer(SEPARATE_LETTERS, byte_fallback=False)


def bart(vocab_size):
    layers = {"encoder_layers": 1, "decoder_layers": 1, "encoder_ffn_dim": 4, "decoder_ffn_dim": 4}
    return BartForConditionalGeneration(BartConfig(vocab_size=vocab_size, d_model=16, **layers))


def test_attention_is_a_distribution_over_the_input_for_each_letter(tokenizer):
    model = tiny_inflector("paper", **vocabulary_sizes(tokenizer))
    found = attention_map(model, tokenizer, TARGET, "abc")
    assert found["input"] == ["<s>", "<lang:es>", "[V]", "a", "b", "</s>"]
    assert found["output"] == [*"abc", "</s>"]
    assert list(map(sum, found["weights"])) == pytest.approx([1] * 4, abs=0.03)


@pytest.mark.parametrize("is_ours", [True, False])
def test_twins_are_ranked_in_any_model_with_a_token_for_each_letter(tokenizer, is_ours):
    sizes = vocabulary_sizes(tokenizer)
    model = tiny_inflector("paper", **sizes) if is_ours else bart(sizes["input_vocab_size"])
    table = model.get_input_embeddings().weight.data
    # The source's a is the target's, and its b and c have changed places.
    ids = tokenizer.convert_tokens_to_ids(["a", "b", "c", "a@pt", "c@pt", "b@pt"])
    table[ids] = torch.eye(3, table.shape[1]).repeat(2, 1).to(table)
    found = twins(model, tokenizer, SEPARATE_LETTERS)
    assert list(found) == ["letters"]  # the tags are shared, and so have no twins
    ranked = [(pair["symbol"], pair["cosine"], pair["rank"]) for pair in found["letters"]]
    assert ranked == [("a", 1, 1), ("b", 0, 2), ("c", 0, 2)]


def test_a_model_with_its_own_tokenizer_has_no_analysis():
    tokenizer = ByT5Tokenizer()
    model = bart(len(tokenizer))
    assert attention_map(model, tokenizer, TARGET, "abc") is None
    assert twins(model, tokenizer, SEPARATE_LETTERS) == {}
