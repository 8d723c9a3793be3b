import copy
import gc
import signal
import socket
import subprocess
import sys
import time
import weakref

import pytest
import torch
from helpers import COMMAND, cli, results, run, weights, write_study
from tiny_models import SMALL_TRANSFORMER, tiny_gpt2

import hf_xfer
from hf_xfer.inflection.recipes.transformer import TransformerSettings
from hf_xfer.tasks import check_study
from hf_xfer.training.launch import launched
from hf_xfer.training.loop import CHECKPOINT_SECONDS, train
from hf_xfer.training.stock.dropout import CheapDropout

EXACT = {"precision": "float64", "dropout": 0}


@pytest.fixture
def studies(inflection_study, lm_study):
    training = SMALL_TRANSFORMER | {"epochs": 2, "learning_rate": 0.01}
    common = {"recipe": "transformer", "seeds": [1]}
    short = {"updates_per_epoch": 7, "batch_size": 23}
    return {
        "inflection": inflection_study
        | common
        | {"conditions": ["original"], "training": training | short},
        "lm": lm_study
        | common
        | {"conditions": ["pretrain"], "training": training | {"batch_size": 37}},
    }


def changed(study, **training):
    return study | {"training": study["training"] | training}


def trainer_of(study, accelerator):
    experiment = check_study(study).experiment()
    (first,) = experiment.runs
    return experiment.recipe(first).trainer([experiment.job(first)], accelerator)


def test_the_standard_schedule_is_that_of_the_paper():
    rate_at = TransformerSettings().rate_at
    rates = [rate_at(update, 20_000) for update in (2_000, 4_000, 16_000)]
    assert rates == pytest.approx([0.0005, 0.001, 0.0005])


@pytest.mark.parametrize("kind", ["inflection", "lm"])
def test_accumulated_steps_equal_a_plain_loop_on_the_models_own_loss(studies, kind, monkeypatch):
    monkeypatch.setenv("ACCELERATE_GRADIENT_ACCUMULATION_STEPS", "3")
    plain = {"label_smoothing": 0, "weight_decay": 0, "adam_beta2": 0.999, "clip": 0.9}
    with launched() as accelerator:
        trainer = trainer_of(changed(studies[kind], **EXACT, **plain), accelerator)
        model = copy.deepcopy(trainer.model)
        adam = torch.optim.Adam(model.parameters())
        trainer.begin_epoch(0)
        for step in range(3):
            batch = trainer.batch(0, step)
            for prompt, answer in batch:
                ids, labels = ([*prompt, *answer],) * 2 if kind == "lm" else (prompt, answer)
                loss = model(torch.tensor([ids]), labels=torch.tensor([labels])).loss
                (loss * len(answer) / sum(len(each.answer) for each in batch)).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 0.9)
            adam.param_groups[0]["lr"] = trainer.settings.rate_at(step + 1, 2 * trainer.steps_in(0))
            adam.step()
            expected = {name: adam.state[w]["exp_avg"] for name, w in model.named_parameters()}
            adam.zero_grad()
            trainer.step(0, step)
    # Adam's step hardly depends on the scale of a gradient, but its first moment does.
    state = trainer.optimizer.state
    moments = {name: state[w]["exp_avg"] for name, w in trainer.model.named_parameters()}
    torch.testing.assert_close(moments, expected, rtol=0, atol=1e-6)
    torch.testing.assert_close(trainer.model.state_dict(), model.state_dict(), rtol=0, atol=1e-4)


class Stop(Exception):
    pass


@pytest.mark.parametrize("kind", ["inflection", "lm"])
def test_resuming_gives_the_same_weights_and_frees_earlier_runs(
    studies, kind, tmp_path, monkeypatch
):
    def stop_soon(event):
        steps.append(event)
        if len(steps) % 11 == 0:
            raise Stop

    with launched() as accelerator:
        calm, steps = trainer_of(studies[kind], accelerator), []
        train(calm, tmp_path / "calm", lambda event: None)
        expected, history = calm.model.state_dict(), calm.history
        first_model = weakref.ref(calm.model)
        monkeypatch.setenv(CHECKPOINT_SECONDS, "0")
        for _ in range(2 if kind == "lm" else 1):
            with pytest.raises(Stop):
                train(trainer_of(studies[kind], accelerator), tmp_path / "rough", stop_soon)
        rough = trainer_of(studies[kind], accelerator)
        train(rough, tmp_path / "rough", steps.append)
        del calm
        gc.collect()
        assert first_model() is None
    assert any(event.resumed for event in steps)
    assert rough.history == history
    torch.testing.assert_close(rough.model.state_dict(), expected, rtol=0, atol=0)


def test_a_phase_ends_at_its_best_epoch_on_dev_data(studies):
    with launched() as accelerator:
        trainer = trainer_of(changed(studies["lm"], epochs=3), accelerator)
        kept = []
        for epoch, loss in enumerate([2.0, 1.0, 3.0]):
            trainer.begin_epoch(epoch)
            trainer.step(epoch, 0)
            kept.append(copy.deepcopy(trainer.model.state_dict()))
            trainer.dev_scores = lambda epoch, loss=loss: {"dev_loss": loss}
            trainer.history[0] += trainer.end_epoch(epoch)
    torch.testing.assert_close(trainer.model.state_dict(), kept[1], rtol=0, atol=0)
    assert not trainer.optimizer.state


def test_a_run_that_blows_up_is_marked_as_failed(studies, tmp_path):
    hf_xfer.study(changed(studies["inflection"], learning_rate=1000, warmup=0), tmp_path)
    assert [record["status"] for record in results(tmp_path).values()] == ["failed"]


def test_fp16_on_a_cpu_is_refused_rather_than_ignored(studies, monkeypatch):
    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", "fp16")
    monkeypatch.setenv("ACCELERATE_USE_CPU", "true")
    with launched() as accelerator, pytest.raises(hf_xfer.UserError, match="Use bf16"):
        trainer_of(studies["inflection"], accelerator)


def test_cheap_dropout_drops_its_share_independently_and_keeps_the_mean():
    torch.manual_seed(0)
    ones, layer = torch.ones(100_001, 3, requires_grad=True), torch.nn.Dropout(0.3)
    with CheapDropout():
        dropped, unchanged = layer(ones), layer.eval()(ones)
    dropped.sum().backward()
    assert dropped.unique().tolist() == pytest.approx([0, 1 / 0.7], abs=1e-4)
    assert (dropped == 0).float().mean().item() == pytest.approx(0.3, abs=0.003)
    assert (dropped == 0).all(1).float().mean().item() == pytest.approx(0.3**3, abs=0.002)
    assert torch.equal(ones.grad, dropped) and torch.equal(unchanged, ones)


def on_two_processes(study, folder, *options):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    launch = [sys.executable, "-m", "accelerate.commands.launch", "--multi_gpu", *options]
    launch += ["--num_processes", 2, "--main_process_port", port, "-m", "hf_xfer"]
    command = ["study", write_study(study, folder), "--out", folder / "two"]
    result = run([*launch, *command], env={"CUDA_VISIBLE_DEVICES": ""})
    assert "Launched processes: 2." in result.stderr
    return folder / "two"


def test_two_processes_with_accumulation_and_bf16_learn_as_one_does(studies, tmp_path):
    study = changed(studies["inflection"], dropout=0) | {"seeds": [1, 2]}
    hf_xfer.study(changed(study, precision="float32"), tmp_path / "one")
    options = ["--mixed_precision", "bf16", "--gradient_accumulation_steps", 2]
    two = results(on_two_processes(study, tmp_path, *options))
    for run_id, one in results(tmp_path / "one").items():
        for curve in ("loss", "dev_loss"):
            assert two[run_id]["curves"][curve] == pytest.approx(one["curves"][curve], rel=0.01)
    assert {w.dtype for each in weights(tmp_path / "two").values() for w in each.values()} == {
        torch.float32
    }


@pytest.mark.slow
def test_two_processes_equal_one_even_with_fewer_examples_than_pieces(studies, tmp_path):
    study = changed(studies["lm"], **EXACT, batch_size=3, epochs=1, learning_rate=0.001)
    study |= {"source_size": 300, "target_sizes": [200]}
    hf_xfer.study(study, tmp_path / "one")
    two = on_two_processes(study, tmp_path, "--gradient_accumulation_steps", 3)
    torch.testing.assert_close(weights(tmp_path / "one"), weights(two), rtol=0, atol=1e-8)


@pytest.mark.slow
def test_a_killed_fine_tuning_ends_like_an_uninterrupted_one(studies, tmp_path, monkeypatch):
    study = studies["inflection"] | {"recipe": f"hf:{tiny_gpt2(tmp_path / 'gpt2')}"}
    study["training"] = {"epochs": 30}
    hf_xfer.study(study, tmp_path / "calm")
    monkeypatch.setenv(CHECKPOINT_SECONDS, "0.3")
    command = ["study", str(write_study(study, tmp_path)), "--out", str(tmp_path / "rough")]
    with subprocess.Popen([*COMMAND, *command], stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not any(tmp_path.glob("rough/.checkpoints/*.safetensors")):
            time.sleep(0.01)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    cli(*command)
    torch.testing.assert_close(
        weights(tmp_path / "calm"), weights(tmp_path / "rough"), rtol=0, atol=0
    )
    assert results(tmp_path / "calm") == results(tmp_path / "rough")
