import contextlib
from types import SimpleNamespace

import pytest
import torch
from helpers import SMALL_FAST, trainer_for
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

import hf_xfer
from hf_xfer.tasks import load_study
from hf_xfer.training import execution
from hf_xfer.training.loop import CHECKPOINT_SECONDS, train


@pytest.fixture(params=["lstm", "fast"])
def study(request, lm_study):
    training = lm_study["training"] if request.param == "lstm" else SMALL_FAST
    changes = {"conditions": ["pretrain"], "training": training | {"epochs": 2}}
    return lm_study | changes | {"recipe": request.param, "source_size": 1000}


class OnlyOnMeta(TorchDispatchMode):
    """Fails on any tensor of the host. Reading a value back fails too, as `meta` has none."""

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        tensors = [each for each in tree_leaves((args, kwargs)) if isinstance(each, torch.Tensor)]
        assert all(tensor.is_meta for tensor in tensors), function
        return function(*args, **kwargs or {})


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_a_step_stays_on_its_device(study, dtype, monkeypatch):
    # `meta` has neither random generators nor autocast.
    generator = torch.Generator()
    monkeypatch.setattr("hf_xfer.lm.recipes.recurrent_trainer.working_dtype", lambda *_: dtype)
    study["training"]["bptt"] = 2
    experiment = load_study(study).experiment()
    (run,) = experiment.runs
    accelerator = SimpleNamespace(
        device=torch.device("meta"), num_processes=1, process_index=0, is_main_process=True
    )
    with monkeypatch.context() as patch:
        patch.setattr(torch, "Generator", lambda _: generator)
        trainer = experiment.recipe(run).trainer([experiment.job(run)], accelerator)
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: contextlib.nullcontext())
    trainer.begin_epoch(0)
    trainer.replayed, updates = lambda *tensors: updates.append(tensors), []
    trainer.step(0, 0)
    with OnlyOnMeta():
        trainer._update(*updates[0])


def test_training_resumes_exactly_from_any_checkpoint(study, tmp_path, monkeypatch):
    experiment = load_study(study).experiment()
    calm = trainer_for(experiment, experiment.runs)
    train(calm, tmp_path / "calm", lambda _: None)

    def stop_after(steps):
        def listen(event):
            if event.work and not event.resumed and next(steps, None) is None:
                raise InterruptedError

        return listen

    monkeypatch.setenv(CHECKPOINT_SECONDS, "0")
    attempts = 0
    while True:
        rough, attempts = trainer_for(experiment, experiment.runs), attempts + 1
        with contextlib.suppress(InterruptedError):
            train(rough, tmp_path / "rough", stop_after(iter(range(7))))
            break
    assert attempts > 4 and rough.history == calm.history
    torch.testing.assert_close(rough.state(), calm.state(), rtol=0, atol=0)


def test_slow_training_names_the_fast_recipe_before_it_starts(texts, tmp_path, monkeypatch, caplog):
    def stop(*_):
        raise InterruptedError

    monkeypatch.setattr(execution, "run_all", stop)
    for epochs, is_slow in [(1, False), (100_000, True)]:
        with pytest.raises(InterruptedError):
            options = {"epochs": epochs, "batch_size": 1, "bptt": 1, "hidden_size": 4}
            hf_xfer.train_lm({"it": texts / "it.txt"}, tmp_path / str(epochs), **options)
        assert ("days here" in caplog.text and "--recipe fast" in caplog.text) == is_slow
