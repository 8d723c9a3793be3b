"""Real processes, stopped in every way, against runs that were left alone."""

import os
import random
import resource
import signal
import subprocess
import sys
import time

import pytest
import torch
from helpers import (
    COMMAND,
    SMALL_BEST,
    SMALL_FAST,
    cli,
    free_port,
    results,
    run,
    weights,
    write_study,
)

ENV = {"HF_XFER_CHECKPOINT_SECONDS": "0.05", "OMP_NUM_THREADS": "2"}


@pytest.fixture
def studies(inflection_study, lm_study):
    def longer(study, **training):
        return study | {"training": study["training"] | training}

    best = {"recipe": "best", "training": SMALL_BEST | {"epochs": 2}, "conditions": ["original"]}
    return {
        "paper": longer(inflection_study, epochs=20),
        "best": inflection_study | best,
        "lm": longer(lm_study | {"conditions": ["joint", "pretrain"]}, epochs=4),
        "fast": lm_study | {"recipe": "fast", "training": SMALL_FAST | {"epochs": 3}},
    }


def checkpoints(out):
    found = set()
    for path in out.glob(".checkpoints/*.safetensors"):
        try:
            found.add((path, path.stat().st_mtime_ns))
        except FileNotFoundError:
            continue
    return found


def interrupt(command, out, number, delay=0.0):
    """Send a signal once training has moved on. Returns whether it came before the end."""
    before = checkpoints(out)
    arguments = [str(part) for part in command]
    with subprocess.Popen(
        arguments,
        env=os.environ | ENV,
        stderr=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        text=True,
    ) as process:
        while process.poll() is None and not checkpoints(out) - before:
            time.sleep(0.01)
        time.sleep(delay)
        process.send_signal(number)
        errors = process.communicate()[1]
    assert "Traceback" not in errors or "accelerate.commands.launch" in arguments, errors
    return process.returncode != 0


def assert_same(first, second, tolerance=0):
    torch.testing.assert_close(weights(first), weights(second), rtol=0, atol=tolerance)
    assert results(first).keys() == results(second).keys()


@pytest.mark.parametrize(
    ("kind", "numbers"),
    [
        ("paper", [signal.SIGKILL, signal.SIGINT]),
        ("best", [signal.SIGKILL]),
        ("lm", [signal.SIGKILL, signal.SIGTERM]),
    ],
)
def test_an_interrupted_study_ends_like_an_uninterrupted_one(studies, kind, numbers, tmp_path):
    command = ["study", write_study(studies[kind], tmp_path), "--out"]
    cli(*command, tmp_path / "calm", env=ENV)
    for number in numbers:
        assert interrupt([*COMMAND, *command, tmp_path / "rough"], tmp_path / "rough", number)
    cli(*command, tmp_path / "rough", env=ENV)
    assert_same(tmp_path / "calm", tmp_path / "rough")
    assert results(tmp_path / "calm") == results(tmp_path / "rough")


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["paper", "best", "lm"])
def test_twenty_kills_at_random_moments(studies, kind, tmp_path):
    command = ["study", write_study(studies[kind] | {"seeds": [1, 2, 3]}, tmp_path), "--out"]
    cli(*command, tmp_path / "calm", env=ENV)
    rng, kills, attempt = random.Random(0), 0, 0
    while kills < 20:
        out, attempt = tmp_path / f"rough-{attempt}", attempt + 1
        while kills < 20 and interrupt(
            [*COMMAND, *command, out], out, signal.SIGKILL, rng.uniform(0, 0.8)
        ):
            kills += 1
        cli(*command, out, env=ENV)
        assert_same(tmp_path / "calm", out)
        assert results(tmp_path / "calm") == results(out)


def test_a_full_disk_is_explained_and_the_study_resumes(inflection_study, tmp_path):
    command = ["study", write_study(inflection_study, tmp_path), "--out"]

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))

    assert "again" in cli(*command, tmp_path / "rough", status=2, preexec_fn=limit_files).stderr
    for name in ("calm", "rough"):
        cli(*command, tmp_path / name)
    assert_same(tmp_path / "calm", tmp_path / "rough")


def launcher():
    port = free_port()
    options = ["--multi_gpu", "--num_processes", 2, "--main_process_port", port, "-m", "hf_xfer"]
    return [sys.executable, "-m", "accelerate.commands.launch", *options]


@pytest.mark.parametrize(
    "kind", ["best", "lm", *(pytest.param(k, marks=pytest.mark.slow) for k in ("paper", "fast"))]
)
def test_two_processes_equal_one_also_when_they_take_over_its_work(studies, kind, tmp_path):
    studies[kind]["training"] |= {"precision": "float64"} | (
        {"dropout": 0, "epochs": 2, "learning_rate": 2} if kind == "lm" else {}
    )
    command = ["study", write_study(studies[kind], tmp_path), "--out"]
    cli(*command, tmp_path / "one")
    assert interrupt([*COMMAND, *command, tmp_path / "two"], tmp_path / "two", signal.SIGKILL)
    result = run([*launcher(), *command, tmp_path / "two"], env={"CUDA_VISIBLE_DEVICES": ""})
    assert "Launched processes: 2." in result.stderr
    assert_same(tmp_path / "one", tmp_path / "two", tolerance=1e-6)
    for one, two in zip(
        *(results(tmp_path / name).values() for name in ("one", "two")), strict=True
    ):
        assert one.get("test_outcomes") == two.get("test_outcomes")
