"""What the `best` recipe promises and records."""

import json
import multiprocessing
import random

import pytest
import torch
from helpers import SMALL_BEST, inflection_job

import hf_xfer
from hf_xfer.inflection.expectation import expectation
from hf_xfer.inflection.recipes.best import Best, BestSettings
from hf_xfer.inflection.recipes.best_trainer import BestTrainer
from hf_xfer.inflection.records import InflectionRecord
from hf_xfer.inflection.word_lists import Reading, Row, read_rows
from hf_xfer.tasks import load_study
from hf_xfer.training.hardware import tuned
from hf_xfer.training.workers import CAN_FORK

ENDINGS = {f"V;{p};{n}": f"{v}{c}" for p, v in zip("123", "aei", strict=True) for n, c in
           (("SG", "m"), ("DU", "k"), ("PL", "t"), ("PAUC", "s"))}  # fmt: skip


def write(path, rows):
    path.write_text("".join("\t".join(row) + "\n" for row in rows))
    return path


def stems(count, seed):
    rng = random.Random(seed)
    return ["".join(rng.choice(kind) for kind in ["bdgl", "ou"] * 3) for _ in range(count)]


def test_whole_tables_promise_no_more_for_new_lemmas_than_they_can_keep(tmp_path):
    """Each lemma has a prefix of its own, which its other cells show and nothing else does."""
    rows = [
        (stem, prefix + stem + ending, tags)
        for stem, prefix in zip(stems(6, 0), "fhjvwz", strict=True)
        for tags, ending in ENDINGS.items()
    ]
    settings = SMALL_BEST | {"members": 2, "epochs": 3, "hallucination": 0.1}
    record = hf_xfer.train_inflection(write(tmp_path / "six.tsv", rows), tmp_path / "m", **settings)
    assert record["held_out_accuracy"] == 0 and record["held_out_lemmas"] == 4
    assert record["held_out_range"] == [0, pytest.approx(0.6, abs=0.01)]
    assert record["known_lemma_accuracy"] > 0.5
    said = expectation(InflectionRecord.model_validate(record))
    assert "about 0% on new lemmas (0% to 60%, from 48 held-out rows of 4 lemmas)" in said
    assert "On new cells of the lemmas in your list" in said
    assert max(cell.confidence for cell in hf_xfer.paradigm(tmp_path / "m", "lodugu")) < 0.2


def test_a_harmful_source_gets_no_weight_and_its_harm_is_recorded(tmp_path):
    """The source has the target's endings in the wrong cells, and fills most of each batch."""
    wrong = dict(zip(ENDINGS, reversed(ENDINGS.values()), strict=True))
    files = {
        name: write(
            tmp_path / f"{name}.tsv",
            [(stem, stem + endings[tags], tags) for stem in stems(10, name) for tags in endings],
        )
        for name, endings in (("own", ENDINGS), ("dev", ENDINGS), ("other", wrong))
    }
    settings = SMALL_BEST | {"epochs": 1, "source_share": 0.99}
    record = hf_xfer.train_inflection(
        files["own"], tmp_path / "m", source=files["other"], dev=files["dev"], **settings
    )
    assert record["source_weight"] == 0
    assert record["dev_accuracy"] == hf_xfer.evaluate(tmp_path / "m", files["dev"])["accuracy"]
    compared = InflectionRecord.model_validate(record).for_comparison()
    assert compared.dev_accuracy < record["dev_accuracy"] - 0.3
    assert compared.dev_outcomes.count("1") == round(120 * compared.dev_accuracy)


def test_the_example_and_the_cells_hold_none_of_the_users_words(best_model, words):
    lemma, _ = json.loads((best_model / "record.json").read_text("utf-8"))["example"]
    lines = (words / "es.tsv").read_text("utf-8").splitlines()
    own = {word for line in lines for word in line.split("\t")[:2]}
    cells = (best_model / "cells.json").read_text("utf-8")
    assert not any(word in cells or word in lemma for word in own if len(word) > 3)


def test_a_gradient_that_overflows_does_not_end_the_run():
    job = inflection_job([Row("ab", "abc", ("V",), "own")], [], settings=BestSettings(**SMALL_BEST))
    trainer = BestTrainer([job], torch.device("cpu"))
    weight, *_ = trainer.stacks[0].stack.weights.values()
    weight.register_hook(lambda gradient: gradient * torch.nan)
    trainer.begin_epoch(0)
    trainer.step(0, 0)
    assert not trainer.has_diverged(0)


def fitted(rows, lemmas, **settings):
    target = [Row(f"l{at % lemmas}", "f", (f"T{at}",), "own") for at in range(rows)]
    return Best().fitted_to_data(inflection_job(target, [], settings=BestSettings(**settings)))


def test_settings_follow_the_data_unless_they_are_given():
    small, middle, large = (fitted(rows, rows).settings for rows in (100, 1000, 10_000))
    assert small.model_dump() == BestSettings().model_dump()
    assert small.hidden_size < middle.hidden_size < large.hidden_size
    assert small.hallucination > middle.hallucination > large.hallucination
    assert BestSettings.model_validate(middle.model_dump(), strict=True).epochs > small.epochs
    assert fitted(1000, 6).settings.hallucination == small.hallucination
    given = fitted(10_000, 10_000, hidden_size=64, epochs=5).settings
    assert (given.hidden_size, given.epochs, given.joint_size) == (64, 5, large.joint_size)


def test_a_given_setting_never_shares_a_folder_with_one_that_follows_the_data(inflection_study):
    def identity(**training):
        study = inflection_study | {"recipe": "best", "training": training}
        return load_study(study).experiment().identity

    (change,) = identity().changes(identity(epochs=5))
    assert change == "training.epochs was from the data and is now 5"


@pytest.mark.skipif(not CAN_FORK, reason="members share one process where none can be forked")
def test_members_on_several_cores_learn_what_they_do_on_one(words):
    target, source = (
        [row._replace(language=name) for row in read_rows(words / f"{name}.tsv", Reading())]
        for name in ("es", "pt")
    )
    settings = BestSettings(**SMALL_BEST | {"members": 2, "source_pace": 2}, precision="float64")

    def after_some_steps(cores):
        with tuned(cores):
            job = inflection_job(target, source, settings=settings)
            trainer = BestTrainer([job], torch.device("cpu"))
            for step in range(5):
                trainer.step(0, step)
        assert len(multiprocessing.active_children()) == (cores if cores > 1 else 0)
        trainer.end_epoch(settings.epochs - 1)
        assert not multiprocessing.active_children()
        return trainer.state()

    torch.testing.assert_close(after_some_steps(2), after_some_steps(1), rtol=0, atol=1e-9)
