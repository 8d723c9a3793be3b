"""Long studies on a GPU compile their element-wise work. These tests do so on a CPU."""

import importlib.util
import shutil
import sys
from pathlib import Path

import pytest
import torch
from helpers import cli, results, run, trainer_for, weights, write_study

from hf_xfer.inflection.experiment import InflectionExperiment
from hf_xfer.tasks import load_study
from hf_xfer.training.compiling import compiler
from hf_xfer.training.hardware import pays_to_compile, tuned

needs_compiler = pytest.mark.skipif(not shutil.which("g++"), reason="needs a C++ compiler")


def test_only_long_studies_on_a_gpu_wait_for_a_compiler(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: True)
    monkeypatch.setattr(Path, "is_file", lambda path: True)
    monkeypatch.setenv("CC", sys.executable)
    gpu = torch.device("cuda")
    assert pays_to_compile(gpu, 10**9)
    assert not pays_to_compile(gpu, 1000) and not pays_to_compile(torch.device("cpu"), 10**9)
    monkeypatch.setenv("CC", "no-such-compiler")
    assert not pays_to_compile(gpu, 10**9)


@pytest.mark.slow
@needs_compiler
def test_compiled_cells_equal_plain_ones(inflection_study):
    study = load_study(inflection_study, {"training.precision": "float64"})
    experiment = InflectionExperiment(study)
    tasks = [trainer_for(experiment, experiment.runs[1:3]) for _ in range(2)]
    for task, compiled in zip(tasks, (False, True), strict=True):
        with tuned(1, compiled=compiled):
            task.begin_epoch(0)
            for step in range(7):
                task.step(0, step)
            assert compiler.enabled == compiled
    torch.testing.assert_close(*(task.stack.flat for task in tasks))


@pytest.mark.slow
def test_a_broken_compiler_changes_nothing(inflection_study, tmp_path):
    command = ["study", write_study(inflection_study, tmp_path), "--out"]
    cli(*command, tmp_path / "plain")
    eager_to_compile = (
        "from hf_xfer.training import hardware; hardware.pays_to_compile = lambda *_: True\n"
        "from hf_xfer.cli.main import main; main()"
    )
    broken = {"CXX": "false", "TORCHINDUCTOR_CACHE_DIR": str(tmp_path / "cache")}
    result = run([sys.executable, "-c", eager_to_compile, *command, tmp_path / "tried"], env=broken)
    assert "goes on without it" in result.stderr and "Traceback" not in result.stderr
    assert results(tmp_path / "tried") == results(tmp_path / "plain")
    torch.testing.assert_close(weights(tmp_path / "tried"), weights(tmp_path / "plain"))
