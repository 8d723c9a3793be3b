"""Trained inflectors, through the commands and through transformers."""

import pytest

import hf_xfer

WE = "V;IND;PRS;1;PL"


@pytest.fixture(params=["paper_model", "best_model"])
def model(request):
    return request.getfixturevalue(request.param)


def test_evaluate_modules_load_offline():
    forms = {"predictions": ["a", "bc"], "references": [["x", "a"], ["b"]]}
    assert hf_xfer.load_metric("inflection_accuracy").compute(**forms) == {"accuracy": 0.5}
    distance = hf_xfer.load_metric("inflection_edit_distance")
    assert distance.compute(predictions=["abc"], references=["a"]) == {"edit_distance": 2}
    scores = hf_xfer.load_metric("agreement").compute(good=[-1, -2, None, 0], bad=[-2, -2, -1, -1])
    assert scores == {"accuracy": 2 / 3, "n": 3, "coverage": 0.75}
