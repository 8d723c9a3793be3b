"""CUDA graphs and compiled cells against the plain path on the CPU."""

import pytest
import torch
from helpers import SMALL_BEST, cli, results, write_study

from hf_xfer.studies.execution import make_accelerator
from hf_xfer.studies.inflection import InflectionExperiment
from hf_xfer.studies.study_file import load_study
from hf_xfer.training.hardware import tuned


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("kind", ["paper", "best", "lm"])
def test_a_gpu_learns_what_the_cpu_learns(kind, inflection_study, lm_study, tmp_path):
    study = lm_study if kind == "lm" else inflection_study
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


@pytest.mark.slow
def test_compiled_cells_equal_plain_ones(inflection_study):
    experiment = InflectionExperiment(
        load_study(inflection_study, {"training.precision": "float64"})
    )
    tasks = [experiment.task(experiment.runs[1:3], make_accelerator()) for _ in range(2)]
    for task, compiled in zip(tasks, (False, True), strict=True):
        with tuned(1, compiled=compiled):
            task.begin_epoch(0)
            for step in range(7):
                task.step(0, step)
    torch.testing.assert_close(*(task.stack.flat for task in tasks))
