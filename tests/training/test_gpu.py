"""CUDA graphs against the plain path on the CPU."""

import pytest
import torch
from helpers import SMALL_BEST, SMALL_FAST, cli, results, write_study


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("kind", ["paper", "best", "lm", "fast"])
def test_a_gpu_learns_what_the_cpu_learns(kind, inflection_study, lm_study, tmp_path):
    study = lm_study if kind in {"lm", "fast"} else inflection_study
    if kind == "fast":
        study |= {"recipe": "fast", "training": SMALL_FAST | {"epochs": 1, "dropout": 0}}
    if kind == "best":
        study |= {"recipe": "best", "training": SMALL_BEST | {"epochs": 1}}
    study["training"] |= {"precision": "float64"} | (
        {"dropout": 0, "learning_rate": 2} if kind == "lm" else {}
    )
    command = ["study", write_study(study, tmp_path), "--out"]
    cli(*command, tmp_path / "gpu")
    cli(*command, tmp_path / "cpu", env={"CUDA_VISIBLE_DEVICES": ""})
    for name, record in results(tmp_path / "gpu").items():
        assert record["device"] == "cuda"
        expected = results(tmp_path / "cpu")[name]["curves"]["loss"]
        assert record["curves"]["loss"] == pytest.approx(expected, rel=1e-3)
