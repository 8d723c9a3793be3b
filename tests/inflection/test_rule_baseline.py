"""Trained inflectors, through the commands and through transformers."""

import pytest

from hf_xfer.inflection.rule_baseline import RuleBaseline
from hf_xfer.inflection.word_lists import Row

WE = "V;IND;PRS;1;PL"


@pytest.fixture(params=["paper_model", "best_model"])
def model(request):
    return request.getfixturevalue(request.param)


def test_rule_baseline_uses_the_longest_ending_and_prefixes():
    rows = [
        Row("walk", "walked", ("PST",)),
        Row("try", "tried", ("PST",)),
        Row("do", "undo", ("NEG",)),
    ]
    cases = [("cry", ("PST",)), ("jump", ("PST",)), ("tie", ("NEG",)), ("go", ("FUT",))]
    assert [RuleBaseline(rows).inflect(*case) for case in cases] == [
        "cried",
        "jumped",
        "untie",
        "go",
    ]
