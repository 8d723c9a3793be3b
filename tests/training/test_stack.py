"""A run's result never depends on its stack-mates."""

import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from helpers import COMMAND, SMALL_BEST, SMALL_PAPER, inflection_job
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from hf_xfer.inflection.prediction import predict
from hf_xfer.inflection.recipes.best import BestSettings
from hf_xfer.inflection.recipes.best_trainer import BestTrainer
from hf_xfer.inflection.recipes.paper import PaperSettings
from hf_xfer.inflection.recipes.paper_trainer import PaperTrainer
from hf_xfer.inflection.word_lists import Reading, read_rows
from hf_xfer.training import batches
from hf_xfer.training.batches import Examples
from hf_xfer.training.loop import train


def rows(words, name, language):
    return [row._replace(language=language) for row in read_rows(words / f"{name}.tsv", Reading())]


def trained(task_class, jobs, folder):
    task = task_class(jobs, torch.device("cpu"))
    folder.mkdir(exist_ok=True)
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
    # One run has the most letters, and another the most tags.
    tagged = [row._replace(tags=(*row.tags, f"X{at % 30}")) for at, row in enumerate(source)]
    wild = settings.model_copy(update={"learning_rate": 1e300, "clip": 1e300})
    jobs = [
        inflection_job(
            target, longer, "l-emb-sep+t-emb", 2, id="other", settings=settings, dev=dev
        ),
        inflection_job(target, source, "l-ciph", 1, id="own", settings=settings, dev=dev),
        inflection_job(target, tagged, "original", 3, id="wild", settings=wild, dev=dev),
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
        forms = (ids for step in range(task.steps_in(epoch)) for ids in task.schedule[step][0][0])
        orders.append([task.tokenizers[0].decode(ids, True) for ids in forms if ids.any()])
        assert sorted(orders[-1]) == sorted(row.form for row in target + source)
    assert orders[0] != orders[1]


def test_words_are_sorted_by_form_within_twelve_batches():
    rng = np.random.default_rng(0)
    lengths, order = rng.poisson(10, 500) + 1, rng.permutation(500)
    examples = Examples([[([1] * length, [1]) for length in lengths]], torch.device("cpu"))
    steps = examples.by_form_length(0, order, 20)
    for start in (0, 12, 24):
        window = steps[start : start + 12].ravel()
        assert sorted(window) == sorted(order[20 * start : 20 * (start + 12)])
        assert lengths[window].tolist() == sorted(lengths[window])


@pytest.mark.parametrize("recipe", ["paper", "best"])
def test_a_batch_in_pieces_learns_what_the_whole_batch_does(recipe, words, tmp_path, monkeypatch):
    options = {"epochs": 1, "precision": "float64"}
    trainer_class, settings = {
        "paper": (PaperTrainer, PaperSettings(**SMALL_PAPER | options)),
        "best": (BestTrainer, BestSettings(**SMALL_BEST | options)),
    }[recipe]
    target = rows(words, "es", "es")[:30]
    target[7] = target[7]._replace(lemma="ar" * 25, form="ra" * 22)
    job = inflection_job(target, [], "none", settings=settings, dev=target)
    split = trained(trainer_class, [job], tmp_path / "split")
    monkeypatch.setattr(batches, "_PAIRS_PER_WORD", 10**9)
    whole = trained(trainer_class, [job], tmp_path / "whole")
    torch.testing.assert_close(split.state(), whole.state(), rtol=0, atol=1e-7)
    assert split.history[0] == [pytest.approx(scores) for scores in whole.history[0]]


def test_a_long_word_pads_no_other():
    examples = [([5] * length, [6] * length) for length in (9, 200, 7, 12)]
    (batch,) = Examples([examples, examples[:1]], torch.device("cpu")).in_order(20)
    found = [(places, tuple(labels.shape)) for places, (labels, _) in batches.pieces(batch)]
    assert found == [([2, 0, 3], (2, 3, 12)), ([1], (2, 1, 200))]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory as Linux reports it")
@pytest.mark.parametrize("recipe", ["paper", "best"])
def test_the_longest_word_allowed_takes_little_more_memory(recipe, words, tmp_path):
    peaks = []
    for word in ("mirar", "mirar" * 40):
        target = tmp_path / f"{len(word)}.tsv"
        target.write_text((words / "es.tsv").read_text("utf-8") + f"{word}\t{word}\tV\n", "utf-8")
        files = ["--target", target, "--dev", target, "--source", words / "pt.tsv"]
        options = ["--recipe", recipe, "--epochs", "1", "--out", tmp_path / str(len(word))]
        process = subprocess.Popen([*COMMAND, "train", "inflection", *files, *options])
        _, process.returncode, usage = os.wait4(process.pid, 0)
        assert process.returncode == 0
        peaks.append(usage.ru_maxrss)
    print(peaks)
    assert peaks[1] < 2 * peaks[0]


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
    stack = trainer.stacks[0] if recipe == "best" else trainer
    step, devices = stack.recorded_step.step, set()

    class Watching(TorchDispatchMode):
        def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
            # Some operations would let a tensor on the host pass, such as an index.
            tensors = [each for each in tree_leaves((args, kwargs)) if torch.is_tensor(each)]
            devices.update(each.device.type for each in tensors)
            return operation(*args, **kwargs or {})

    def watched(*batch):
        with Watching():
            step(*batch)

    stack.recorded_step.step = watched
    trainer.step(0, 0)
    assert devices == {"meta"}
