"""Fine-tuning published models. These tests download them."""

import json

import pytest
from helpers import cli

pytestmark = pytest.mark.slow
ONLINE = {"HF_HUB_OFFLINE": "0"}
# Model-written.
ROWS = (
    "walk\twalked\tV;PST\njump\tjumped\tV;PST\ntalk\ttalks\tV;PRS;3;SG\nsing\tsings\tV;PRS;3;SG\n"
)


@pytest.mark.parametrize("base", ["google-t5/t5-small", "distilbert/distilgpt2"])
def test_a_published_model_learns_a_few_forms(base, tmp_path):
    words, out = tmp_path / "english.tsv", tmp_path / "model"
    words.write_text(ROWS)
    options = ["--recipe", f"hf:{base}", "--epochs", 16, "--out", out]
    cli(
        "train",
        "inflection",
        "--target",
        words,
        "--set",
        "learning_rate=0.001",
        *options,
        env=ONLINE,
    )
    record = json.loads((out / "record.json").read_text())
    assert record["base_model"] == base and len(record["base_model_version"]) == 40
    written = [line.split("\t")[1] for line in cli("inflect", out, words).stdout.splitlines()]
    assert written == [line.split("\t")[1] for line in ROWS.splitlines()]


def test_t5_cannot_write_spanish(words, tmp_path):
    options = ["--recipe", "hf:google-t5/t5-small", "--out", tmp_path / "model"]
    result = cli(
        "train", "inflection", "--target", words / "es.tsv", *options, status=2, env=ONLINE
    )
    assert "cannot write" in result.stderr and "í" in result.stderr


def test_a_published_causal_model_learns_a_language(texts, tmp_path):
    study = {"task": "lm", "target": {"name": "it", "text": str(texts / "it.txt")}}
    study |= {"recipe": "hf:distilbert/distilgpt2", "target_sizes": [200], "held_out_size": 100}
    (tmp_path / "study.yaml").write_text(json.dumps(study | {"training": {"batch_size": 16}}))
    cli("study", tmp_path / "study.yaml", "--out", tmp_path / "out", env=ONLINE)
    losses = json.loads((tmp_path / "out" / "results.jsonl").read_text())["curves"]["dev_loss"]
    assert losses[-1] < losses[0]
