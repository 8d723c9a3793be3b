import numpy as np
import pytest
import torch
import torch.nn.functional as F
from helpers import SMALL_FAST, trainer_for

import hf_xfer
from hf_xfer.tasks import load_study


def trainers(lm_study, conditions, **training):
    changes = {"recipe": "fast", "conditions": conditions, "training": SMALL_FAST | training}
    experiment = load_study(lm_study | changes).experiment()
    return {run.condition: trainer_for(experiment, [run]) for run in experiment.runs}


def test_it_learns_agreement_from_a_sample_of_the_words(texts, tmp_path):
    text = {name: texts / f"{name}.txt" for name in ("it", "fr")}
    record = hf_xfer.train_lm(text, tmp_path, recipe="fast", epochs=8, **SMALL_FAST)
    assert hf_xfer.evaluate(tmp_path, texts / "pairs.tab")["accuracy"] == 1
    assert record["test_perplexity_renormalised"] < 3.2


def test_with_all_words_as_candidates_the_gradients_are_those_of_autograd(lm_study):
    options = {"precision": "float64", "dropout": 0, "negatives": 99, "layers": 2}
    trainer = trainers(lm_study, ["joint"], **options)["joint"]
    trainer.begin_epoch(0)
    ids = trainer.mix.at(np.arange(8 * 13).reshape(8, 13))
    prepared = [*map(torch.from_numpy, trainer._prepare(ids, 0, 0, np.random.default_rng(0)))]
    d_vectors, gradients = trainer._gradients(torch.ones(3, 8, 1, 24), *prepared)
    d_table = torch.zeros_like(trainer.embeddings).index_add_(0, prepared[0], d_vectors)

    model, ids = trainer.model, torch.from_numpy(ids)
    loss = F.cross_entropy(model(ids[:, :-1]).logits.mT, ids[:, 1:])
    wanted = torch.autograd.grad(loss, [model.lm_head.weight, *trainer.layer_weights])
    torch.testing.assert_close((trainer.loss_sum, d_table, *gradients), (loss, *wanted))


def test_the_target_is_sampled_alike_in_every_condition(lm_study):
    conditions = ["none", "matched", "joint", "shuffled", "pretrain"]
    by_condition = trainers(lm_study, conditions)
    alone = by_condition["none"].samplers[0].expected
    assert 0 < alone[alone > 0].min() < 1
    for trainer in by_condition.values():
        assert trainer.samplers[-1].expected[: len(alone)].tolist() == alone.tolist()
    joint, shuffled = (by_condition[name].samplers[0].expected for name in ("joint", "shuffled"))
    assert joint.tolist() == shuffled.tolist()


def test_pretraining_leaves_the_targets_words_and_the_optimiser_fresh(lm_study):
    by_condition = trainers(lm_study, ["none", "pretrain"], epochs=1)
    alone, trainer = by_condition["none"], by_condition["pretrain"]
    own, before = slice(2, len(alone.embeddings)), trainer.embeddings.clone()
    trainer.begin_epoch(0)
    for step in range(trainer.steps_in(0)):
        trainer.step(0, step)
    trainer.history[0] += trainer.end_epoch(0)
    moved = (trainer.embeddings != before).any(1)
    assert not moved[own].any() and moved[own.stop :].all()
    assert not any(tensor.any() for tensor in trainer._optimiser_state().values())
    trainer.begin_epoch(1)
    alone.begin_epoch(0)
    assert trainer.bias[own].tolist() == pytest.approx(alone.bias[own].tolist())
