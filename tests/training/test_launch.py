"""hf-xfer as a guest in its caller's process, and under a launcher's settings."""

import multiprocessing
import os
import random

import numpy as np
import pytest
import torch
from accelerate import Accelerator
from accelerate.state import AcceleratorState
from helpers import SMALL_BEST, SMALL_LM, SMALL_PAPER, weights
from huggingface_hub.utils import are_progress_bars_disabled
from tqdm import tqdm
from transformers.utils.logging import is_progress_bar_enabled

import hf_xfer
from hf_xfer import UserError


def train(words, out, **options):
    options = {"recipe": "paper", "epochs": 1, **SMALL_PAPER, **options}
    return hf_xfer.train_inflection(words / "es.tsv", out, dev=words / "dev.tsv", **options)


@pytest.fixture
def fresh_accelerate():
    AcceleratorState._reset_state(True)
    yield
    AcceleratorState._reset_state(True)


def test_the_callers_own_accelerator_works_before_and_after(words, tmp_path, fresh_accelerate):
    train(words, tmp_path / "before")
    own = Accelerator(mixed_precision="bf16")
    train(words, tmp_path / "after")
    assert own.mixed_precision == "bf16"
    assert own.prepare(torch.nn.Linear(2, 2))(torch.ones(2)).shape == (2,)
    torch.testing.assert_close(weights(tmp_path / "before"), weights(tmp_path / "after"))


@pytest.mark.parametrize(
    "mode", [torch.no_grad, torch.inference_mode, lambda: torch.autocast("cpu", torch.bfloat16)]
)
def test_the_callers_torch_modes_change_nothing(words, tmp_path, mode):
    def work(out):
        train(words, out, precision="float32")
        return hf_xfer.inflect(out, words / "dev.tsv")

    expected = work(tmp_path / "plain")
    with mode():
        assert work(tmp_path / "within") == expected


def count_runs(study, out):
    os.environ["OMP_NUM_THREADS"] = "2"  # so that it would fork workers if it could
    return len(hf_xfer.study(study, out).records)


def test_a_study_runs_in_a_worker_of_a_pool(inflection_study, tmp_path):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(count_runs, (inflection_study | {"seeds": [1]}, tmp_path)) == 3


def process_state():
    return {
        "torch": torch.random.get_rng_state().tolist(),
        "numpy": np.random.get_state()[1].tolist(),
        "python": random.getstate(),
        "bars": (is_progress_bar_enabled(), are_progress_bars_disabled(), tqdm.monitor_interval),
        "threads": torch.get_num_threads(),
        "denormals": float(torch.tensor(1e-40) * 1.0),
        "modes": (torch.is_grad_enabled(), torch.get_default_dtype()),
        "accelerate": dict(AcceleratorState._shared_state),
        "environment": {
            k: v for k, v in os.environ.items() if k.startswith(("ACCEL", "OMP", "HF"))
        },
    }


def test_the_callers_process_is_left_as_it_was(words, texts, tmp_path):
    treebanks = [(language, texts / f"{language}.conllu") for language in ("fr", "it")]
    both = {language: texts / f"{language}.txt" for language in ("it", "fr")}
    best = {"recipe": "best", "epochs": 1, **SMALL_BEST, "batch_size": 2}
    before = process_state()
    for call in (
        lambda: hf_xfer.train_inflection(words / "es.tsv", tmp_path / "es", **best),
        lambda: hf_xfer.inflect(tmp_path / "es", words / "dev.tsv"),
        lambda: hf_xfer.paradigm(tmp_path / "es", "hablar"),
        lambda: hf_xfer.evaluate(tmp_path / "es", words / "dev.tsv"),
        lambda: hf_xfer.train_lm(both, tmp_path / "it", epochs=1, **SMALL_LM),
        lambda: hf_xfer.evaluate(tmp_path / "it", texts / "pairs.tab"),
        lambda: hf_xfer.probe(tmp_path / "it", *treebanks),
    ):
        call()
        assert process_state() == before


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ACCELERATE_MIXED_PRECISION", "fp8"),
        ("ACCELERATE_MIXED_PRECISION", "fp16"),
        ("ACCELERATE_USE_DEEPSPEED", "true"),
        ("ACCELERATE_USE_FSDP", "true"),
        ("ACCELERATE_GRADIENT_ACCUMULATION_STEPS", "4"),
        ("OMPI_COMM_WORLD_SIZE", "4"),
        ("PMI_SIZE", "2"),
    ],
)
def test_a_setting_that_cannot_be_honoured_is_named(words, tmp_path, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(UserError, match=name):
        train(words, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_the_launchers_precision_never_loses_silently(words, tmp_path, monkeypatch):
    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", "bf16")
    with pytest.raises(UserError, match=r"--mixed_precision.*`precision` is float32"):
        train(words, tmp_path, precision="float32")
