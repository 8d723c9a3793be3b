"""No option silently loses a value."""

import json

import pytest
from helpers import SMALL_PAPER

from hf_xfer import UserError
from hf_xfer.cli.app import app


def call(*arguments):
    return app([str(each) for each in arguments], standalone_mode=False)


def test_repeated_lists_are_all_learnt(words, tmp_path):
    settings = [part for key, value in SMALL_PAPER.items() for part in ("--set", f"{key}={value}")]
    lists = ["--target", words / "es.tsv", "--target", words / "test.tsv"]
    call(
        "train", "inflection", *lists, "--recipe=paper", "--epochs=1", *settings, "--out", tmp_path
    )
    assert json.loads((tmp_path / "record.json").read_text())["target_size"] == 60 + 30


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train inflection --target a --out b --out c", "--out is given 2 times"),
        ("train inflection --target a --out b --seed 1 --seed=2", "--seed is given 2 times"),
        ("train inflection --target a --out b --epochs 1 --set epochs=2", "epochs is given twice"),
        ("train inflection --target a --out b --set seed=2", "not a setting"),
        ("study jin-kann-2017 --set seeds=1 --set seeds=2", "seeds is given twice"),
        ("study jin-kann-2017 --dry-run --public", "Give --push-to-hub"),
        ("probe model --train a=b --train c=d --test e=f", "--train is given 2 times"),
    ],
)
def test_an_option_that_would_be_lost_is_refused(line, message):
    with pytest.raises(UserError, match=message):
        call(*line.split())
