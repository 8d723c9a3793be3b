from pathlib import Path

import pytest
from helpers import inflection_job

from hf_xfer.inflection.segments import Segments, is_segmented
from hf_xfer.inflection.vocabulary import build_tokenizer
from hf_xfer.inflection.word_lists import Reading, read_rows

ROWS = [
    row._replace(language="x")
    for row in read_rows(Path(__file__).with_name("cases") / "paralex.csv", Reading())
]


@pytest.mark.parametrize("forms", [["has walked", "will have gone"], ["o li a vist"], ["kasi"], []])
def test_phrases_are_not_phonemes(forms):
    assert not is_segmented(forms)


def test_a_packed_word_has_one_character_for_each_phoneme():
    segments = Segments(ROWS)
    assert len(segments.pack("t͡ʃ o k uː")) == len(segments.pack("t͡ʃokuː")) == 4
    assert segments.unpack(segments.pack("t͡ʃokʰuː")) == "t͡ʃ o kʰ uː"


@pytest.mark.parametrize("byte_fallback", [False, True])
def test_each_phoneme_is_one_token_also_after_saving(tmp_path, byte_fallback):
    training = inflection_job(ROWS, [], "none").training
    built = build_tokenizer(training, byte_fallback=byte_fallback)
    built.save_pretrained(tmp_path)
    for tokenizer in (built, type(built).from_pretrained(tmp_path)):
        assert {" ", "t", "ʃ", "ː"}.isdisjoint(tokenizer.ids)
        tokens = ["[FUT]", "[1]", "[SG]", "t͡ʃ", "o", "k", "u"]
        assert tokenizer.tokenize("t͡ʃoku", "fut.1sg")[1:] == tokens
        ids = tokenizer(text_target="t͡ʃ o s uː")["input_ids"]
        assert len(ids) == 5
        assert tokenizer.decode(ids, skip_special_tokens=True) == "t͡ʃ o s uː"
