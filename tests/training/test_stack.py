"""A run's result never depends on its stack-mates."""

import numpy as np
import pytest
import torch
from helpers import SMALL_BEST, SMALL_PAPER, inflection_job
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from hf_xfer.inflection.prediction import predict
from hf_xfer.inflection.recipes.best import BestSettings
from hf_xfer.inflection.recipes.best_trainer import BestTrainer
from hf_xfer.inflection.recipes.paper import PaperSettings
from hf_xfer.inflection.recipes.paper_trainer import PaperTrainer
from hf_xfer.inflection.word_lists import Reading, read_rows
from hf_xfer.training.batches import Examples
from hf_xfer.training.loop import train


def rows(words, name, language):
    return [row._replace(language=language) for row in read_rows(words / f"{name}.tsv", Reading())]


def trained(task_class, jobs, folder):
    task = task_class(jobs, torch.device("cpu"))
    train(task, folder / f"{'-'.join(job.id for job in jobs)}.safetensors", lambda event: None)
    return task


@pytest.mark.parametrize(
    ("task_class", "settings"),
    [
        (PaperTrainer, PaperSettings(epochs=3, precision="float64", **SMALL_PAPER)),
        (
            BestTrainer,
            BestSettings(**SMALL_BEST | {"epochs": 1, "precision": "float64", "batch_size": 4}),
        ),
    ],
)
def test_a_run_in_a_stack_equals_the_run_alone(task_class, settings, words, tmp_path):
    target, source, dev = (
        rows(words, "es", "es")[:47],
        rows(words, "pt", "pt"),
        rows(words, "dev", "es"),
    )
    longer = [row._replace(lemma=f"xyzþ{row.lemma}", form=f"{row.form}ßðæ") for row in source]
    wild = settings.model_copy(update={"learning_rate": 1e300, "clip": 1e300})
    jobs = [
        inflection_job(
            target, longer, "l-emb-sep+t-emb", 2, id="other", settings=settings, dev=dev
        ),
        inflection_job(target, source, "l-ciph", 1, id="own", settings=settings, dev=dev),
        inflection_job(target, source, "original", 3, id="wild", settings=wild, dev=dev),
    ]
    together, alone = trained(task_class, jobs, tmp_path), trained(task_class, jobs[1:2], tmp_path)
    assert [together.has_diverged(index) for index in range(3)] == [False, False, True]
    ours, theirs = together.trained(1), alone.trained(0)
    torch.testing.assert_close(
        ours.model.state_dict(), theirs.model.state_dict(), rtol=0, atol=1e-7
    )
    assert together.history[1] == [pytest.approx(scores) for scores in alone.history[0]]


def test_the_best_dev_epoch_is_kept_and_its_score_is_greedy_accuracy(words, tmp_path):
    target = rows(words, "spanish-train", "es")
    options = {"precision": "float32", "learning_rate": 3, "dropout": 0.1}
    settings = PaperSettings(epochs=12, **SMALL_PAPER | options)
    dev = target[:80]
    task = trained(
        PaperTrainer,
        [inflection_job(target, [], "none", 1, id="a", settings=settings, dev=dev)],
        tmp_path,
    )
    model, tokenizer, facts, _ = task.trained(0)
    scores = [epoch["dev_accuracy"] for epoch in task.history[0]]
    guesses = predict(model, tokenizer, dev, beams=1)
    accuracy = sum(best.form == row.form for (best,), row in zip(guesses, dev, strict=True)) / 80
    assert 0 < accuracy == max(scores) == scores[facts["best_epoch"] - 1]


def test_an_epoch_visits_every_example_once(words):
    target, source = rows(words, "es", "es")[:47], rows(words, "portuguese", "pt")
    job = inflection_job(target, source, settings=PaperSettings(**SMALL_PAPER))
    task = PaperTrainer([job], torch.device("cpu"))
    orders = []
    for epoch in range(2):
        task.begin_epoch(epoch)
        orders.append([index for index in task.schedule.batches.flatten().tolist() if index >= 0])
        assert sorted(orders[-1]) == list(range(1547))
    assert orders[0] != orders[1]


def test_words_are_sorted_by_form_within_twelve_batches():
    rng = np.random.default_rng(0)
    lengths, order = rng.poisson(10, 500) + 1, rng.permutation(500)
    examples = Examples([[([1] * length, [1]) for length in lengths]], torch.device("cpu"))
    batches = examples.by_form_length(0, order, 20)
    for start in (0, 12, 24):
        window = batches[start : start + 12].ravel()
        assert sorted(window) == sorted(order[20 * start : 20 * (start + 12)])
        assert lengths[window].tolist() == sorted(lengths[window])


@pytest.mark.parametrize("recipe", ["paper", "best"])
def test_a_step_reads_nothing_back_and_keeps_to_one_device(recipe, words):
    """Either would stop a CUDA graph. Tensors on `meta` have no values, and mix with no others."""
    trainer_class, settings = {
        "paper": (PaperTrainer, PaperSettings(**SMALL_PAPER)),
        "best": (BestTrainer, BestSettings(**SMALL_BEST)),
    }[recipe]
    job = inflection_job(rows(words, "es", "es"), rows(words, "pt", "pt"), settings=settings)
    trainer = trainer_class([job], torch.device("meta"))
    trainer.begin_epoch(0)
    step, devices = trainer.replayed.step, set()

    class Watching(TorchDispatchMode):
        def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
            # Some operations would let a tensor on the host pass, such as an index.
            tensors = [each for each in tree_leaves((args, kwargs)) if torch.is_tensor(each)]
            devices.update(each.device.type for each in tensors)
            return operation(*args, **kwargs or {})

    def watched(*batch):
        with Watching():
            step(*batch)

    trainer.replayed.step = watched
    trainer.step(0, 0)
    assert devices == {"meta"}
