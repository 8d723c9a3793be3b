"""Inflectors of format 1 give the answers that the release which saved them gave."""

import json
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModelForSeq2SeqLM

import hf_xfer  # noqa: F401

SAVED = Path(__file__).parents[1] / "saved" / "format-1"
PAPER = "study/runs/pt-20-l-ciph-seed1"


def disturbed(name, readout, folder):
    """A saved model whose every weight matters, unlike those of one that has hardly trained."""
    shutil.copytree(SAVED / name, folder)
    weights, config = load_file(folder / "model.safetensors"), folder / "config.json"
    if readout == "tanh":
        weights["weights.output"] = weights["weights.output"].repeat(1, 2, 1)
        config.write_text(json.dumps(json.loads(config.read_text()) | {"readout": "tanh"}))
    for key, weight in weights.items():
        weights[key] = weight + (torch.arange(weight.numel()) * 1.7 + len(key)).sin().view_as(
            weight
        )
    save_file(weights, folder / "model.safetensors")
    return folder


@pytest.mark.parametrize(
    ("name", "readout", "likelihoods", "best_scores"),
    [
        (PAPER, "maxout", [-26.1889, -22.6348], [-6.4645, -6.6039]),
        (PAPER, "tanh", [-15.3786, -14.4289], [-8.8908, -8.5356]),
        ("best", None, [-25.0177, -19.0002], [-1.11, -0.7992]),
    ],
)
def test_the_same_answers_also_once_saved_again(name, readout, likelihoods, best_scores, tmp_path):
    opened = AutoModelForSeq2SeqLM.from_pretrained(disturbed(name, readout, tmp_path / "old"))
    opened.save_pretrained(tmp_path / "new")
    assert json.loads((tmp_path / "new" / "config.json").read_text())["format_version"] == 2
    v = opened.config.vocab_size
    ids = torch.tensor([[1, v, v + 3, v - 1, v - 5, v - 2, 2], [1, v, v + 4, v - 3, 2, 0, 0]])
    labels = torch.tensor([[v - 1, v - 5, v - 7, 2], [v - 3, v - 3, v - 4, 2]])
    for model in (opened, type(opened).from_pretrained(tmp_path / "new")):
        chosen = model(ids, labels=labels).logits.gather(2, labels[..., None])
        assert chosen.sum((1, 2)).tolist() == pytest.approx(likelihoods, abs=2e-4)
        found = model.search(ids, beams=3, limit=5)
        assert found.scores.flatten().tolist() == pytest.approx(best_scores, abs=2e-4)


@pytest.mark.parametrize("name", [PAPER, "best"])
def test_options_apply_and_any_missing_weight_is_an_error(name, tmp_path):
    model = AutoModelForSeq2SeqLM.from_pretrained(SAVED, subfolder=name, dtype=torch.float64)
    assert type(model).from_pretrained(SAVED / name).config.name_or_path == str(SAVED / name)
    assert {weight.dtype for weight in model.parameters()} == {torch.float64}
    folder, weights = (
        shutil.copytree(SAVED / name, tmp_path / "model"),
        load_file(SAVED / name / "model.safetensors"),
    )
    for lost in weights:
        save_file(
            {key: weights[key] for key in weights.keys() - {lost}}, folder / "model.safetensors"
        )
        with pytest.raises(OSError, match="lack"):
            AutoModelForSeq2SeqLM.from_pretrained(folder)
