import pytest
import torch
from helpers import SMALL_LM, interrupt, trainer_for

import hf_xfer
from hf_xfer.lm.experiment import LanguageModelExperiment
from hf_xfer.tasks import load_study
from hf_xfer.training import execution


def test_training_steps_equal_the_plain_recipe(lm_study):
    lm_study["training"] |= {"precision": "float64", "dropout": 0}
    experiment = LanguageModelExperiment(load_study(lm_study))
    task, plain = (trainer_for(experiment, experiment.runs[1:]) for _ in range(2))
    task.begin_epoch(0)
    stream = torch.tensor([token for _, ids in task.mix.sentences() for token in ids])
    streams, state = stream[: len(stream) // 8 * 8].view(8, -1), None
    optimiser = torch.optim.SGD(plain.model.parameters(), SMALL_LM["learning_rate"])
    for step in range(4):
        task.step(0, step)
        ids = streams[:, 12 * step : 12 * step + 13]
        outputs, state = plain.body.recur(plain.body.embed_tokens(ids[:, :-1]), state)
        optimiser.zero_grad()
        logits = plain.model.lm_head(outputs[-1])
        torch.nn.functional.cross_entropy(logits.mT, ids[:, 1:]).backward()
        torch.nn.utils.clip_grad_norm_(plain.model.parameters(), 0.25)
        optimiser.step()
        state = tuple(part.detach() for part in state)
    torch.testing.assert_close(task.model.state_dict(), plain.model.state_dict(), rtol=0, atol=1e-5)
    task.history = [[{"dev_loss": loss} for loss in (5, 4, 4.5, 3, 3)]]
    task.settings = task.settings.model_copy(update={"epochs": 9})
    task.begin_epoch(5)
    assert task.rate == SMALL_LM["learning_rate"] / 16


@pytest.mark.parametrize(("epochs", "is_slow"), [(600, False), (100_000, True)])
def test_training_of_over_a_day_names_fast_before_it_starts(
    texts, tmp_path, monkeypatch, caplog, epochs, is_slow
):
    monkeypatch.setattr(execution, "train", interrupt)
    settings = SMALL_LM | ({"batch_size": 1, "bptt": 1} if is_slow else {})
    with pytest.raises(KeyboardInterrupt):
        hf_xfer.train_lm({"it": texts / "it.txt"}, tmp_path, epochs=epochs, **settings)
    assert ("Training will take" in caplog.text, "--recipe fast" in caplog.text) == (is_slow,) * 2
