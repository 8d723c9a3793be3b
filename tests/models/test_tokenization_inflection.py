import numpy as np
import pytest
import torch
from helpers import inflection_job
from hypothesis import given
from hypothesis import strategies as st

from hf_xfer.inflection.vocabulary import build_tokenizer
from hf_xfer.inflection.word_lists import Row

WHOLE = "<s> <lang:es> [V] c a n t a r </s>"


@pytest.fixture(scope="module")
def tokenizer():
    rows = [Row("cantar", "canto", ("V", "1", "SG"), "es")]
    return build_tokenizer(inflection_job(rows, [], "none").training, byte_fallback=True)


@given(
    st.text(st.characters(categories=["L", "P", "S"]), max_size=8)
    | st.sampled_from(["</s>", "[V]"])
)
def test_any_word_stays_text(tokenizer, word):
    ids = tokenizer(text_target=word)["input_ids"]
    assert ids.count(tokenizer.eos_token_id) == 1
    assert max(ids) < tokenizer.ids["<lang:es>"]
    normalised = tokenizer.backend_tokenizer.normalizer.normalize_str(word)
    assert tokenizer.decode(ids, skip_special_tokens=True) == normalised


def test_encode_and_tokenize_agree_with_a_call(tokenizer):
    ids = tokenizer("cata", "SG;V")["input_ids"]
    assert tokenizer.encode("cata", "SG;V") == tokenizer.encode("cata", tags="SG;V") == ids
    assert tokenizer.encode("cata", text_pair="SG;V", return_tensors="pt").tolist() == [ids]
    assert tokenizer.encode("cata", "SG;V", False) == ids[1:-1]
    assert tokenizer.tokenize("cata", "SG;V") == ["<lang:es>", "[V]", "[SG]", *"cata"]
    assert tokenizer.tokenize("cata") == [*"cata"]


@pytest.mark.parametrize(
    ("side", "options", "kept", "label"),
    [
        ("right", {"truncation": True}, "<s> <lang:es> [V] c </s>", "c a n t </s>"),
        ("right", {}, "<s> <lang:es> [V] c </s>", "c a n t </s>"),
        ("left", {"truncation": True}, "<s> t a r </s>", "a n t o </s>"),
        ("right", {"padding": "max_length"}, WHOLE, "c a n t o </s>"),
    ],
)
def test_truncation(tokenizer, monkeypatch, side, options, kept, label):
    monkeypatch.setattr(tokenizer, "truncation_side", side)
    found = tokenizer("cantar", "V", "canto", max_length=5, **options)
    assert tokenizer.convert_ids_to_tokens(found["input_ids"]) == kept.split()
    assert tokenizer.convert_ids_to_tokens(found["labels"]) == label.split()
    assert found["attention_mask"] == [1] * len(kept.split())


def test_padding_options(tokenizer):
    found = tokenizer(["ca", "cantar"], "V", padding=True, pad_to_multiple_of=8)
    assert [(len(mask), sum(mask)) for mask in found["attention_mask"]] == [(16, 6), (16, 10)]


@pytest.mark.parametrize("kind", [list, np.array, torch.tensor])
def test_the_filling_of_collators_decodes_as_padding(tokenizer, kind):
    ids = tokenizer(text_target="canto")["input_ids"]
    labels = kind([[*ids, -100], [*ids[:3], *[-100] * 4]])
    assert tokenizer.batch_decode(labels, skip_special_tokens=True) == ["canto", "can"]
    assert tokenizer.decode(labels[0]) == "canto</s><pad>"
