"""Whole studies: their folders, and what must never be mixed or lost."""

import json
import shutil
import sys

import pytest
import torch
from filelock import FileLock
from helpers import SMALL_BEST, results, run, weights

import hf_xfer
from hf_xfer import UserError
from hf_xfer.inflection.experiment import InflectionExperiment
from hf_xfer.inflection.recipes.paper_trainer import PaperTrainer
from hf_xfer.tasks import load_study


def test_a_study_leaves_loadable_runs_and_later_trains_only_what_is_new(inflection_study, tmp_path):
    hf_xfer.study(inflection_study, tmp_path, set={"seeds": [1]})
    model, record = (
        tmp_path / "runs" / "pt-40-l-ciph-seed1",
        results(tmp_path)["pt-40-l-ciph-seed1"],
    )
    scores = hf_xfer.evaluate(model, inflection_study["target"]["test"])
    assert (scores["accuracy"], scores["edit_distance"]) == (
        record["test_accuracy"],
        record["test_edit_distance"],
    )
    assert json.loads((model / "cipher.json").read_text())["letters"]["a"] != "a"
    assert len((model / "predictions.tsv").read_text().splitlines()) == 1 + 20 + 30
    written = (model / "model.safetensors").stat().st_mtime_ns

    more = {"sources.again": inflection_study["sources"]["pt"]}
    plan = hf_xfer.study(inflection_study, tmp_path, set=more, dry_run=True)
    assert (plan.finished, sum(map(len, plan.stacks))) == (3, 7) and plan.seconds > 0
    report = hf_xfer.study(inflection_study, tmp_path, set=more)
    assert len(report.records) == 10
    assert (model / "model.safetensors").stat().st_mtime_ns == written
    assert "again" in report.table
    assert str(tmp_path.parent) not in (tmp_path / "study.json").read_text() + json.dumps(
        report.records
    )


def test_changes_are_never_mixed_with_old_results(inflection_study, words, tmp_path):
    inflection_study |= {"conditions": ["original"], "seeds": [1]}
    hf_xfer.study(inflection_study, tmp_path)
    before = results(tmp_path)
    for change, message in [
        ({"training.epochs": 3, "seeds": [2]}, "training.epochs was 2 and is now 3"),
        ({"target.test": str(words / "dev.tsv")}, "target.test has other contents"),
        ({"sources.pt": str(words / "portuguese.tsv")}, "sources.pt has other contents"),
    ]:
        with pytest.raises(UserError, match=message):
            hf_xfer.study(inflection_study, tmp_path, set=change)
    with FileLock(tmp_path / ".lock"), pytest.raises(UserError, match="Another hf-xfer command"):
        hf_xfer.study(inflection_study, tmp_path, set={"seeds": [2]})
    assert results(tmp_path) == before


def test_a_folder_that_holds_something_else_is_left_alone(
    inflection_study, words, paper_model, tmp_path
):
    (tmp_path / "thesis.txt").write_text("mine")
    for command in (
        lambda: hf_xfer.study(inflection_study, tmp_path),
        lambda: hf_xfer.dataset(inflection_study, tmp_path),
        lambda: hf_xfer.train_inflection(words / "es.tsv", tmp_path),
        lambda: hf_xfer.demo(tmp_path),
        lambda: hf_xfer.study(inflection_study, paper_model),
        lambda: hf_xfer.train_inflection(words / "es.tsv", paper_model),
    ):
        with pytest.raises(UserError, match="--out"):
            command()
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_sizes_beyond_the_data_are_refused_before_any_work(inflection_study, tmp_path):
    for change, message in [
        ({"target_sizes": [61]}, "--set target_sizes: .*60 usable rows"),
        ({"source_size": 101}, "100 rows"),
    ]:
        with pytest.raises(UserError, match=message):
            hf_xfer.study(inflection_study, tmp_path / "out", set=change)
    assert not (tmp_path / "out").exists()


def test_a_sweep_is_one_stack_shows_dev_alone_and_survives_divergence(inflection_study, tmp_path):
    sweep = {"conditions": ["original"], "seeds": [1], "training.learning_rate": [1, 2, 1e38]}
    assert len(hf_xfer.study(inflection_study, set=sweep, dry_run=True).stacks) == 1
    report = hf_xfer.study(inflection_study, tmp_path, set=sweep)
    by_rate = {run["variant"]["learning_rate"]: run for run in report.records}
    assert [by_rate[rate]["status"] for rate in (1, 2, 1e38)] == ["finished", "finished", "failed"]
    assert all(run["test_accuracy"] is None for run in report.records)
    assert by_rate[1]["curves"]["loss"] != by_rate[2]["curves"]["loss"]
    assert by_rate[1e38]["id"] in report.findings[0]


def test_running_out_of_memory_halves_the_stack(inflection_study, tmp_path, monkeypatch):
    inflection_study["training"]["precision"] = "float64"
    hf_xfer.study(inflection_study, tmp_path / "whole")
    step = PaperTrainer.step

    def greedy_step(task, *position):
        if len(task.jobs) > 1:
            torch.empty(2**60, dtype=torch.uint8)
        step(task, *position)

    monkeypatch.setattr(PaperTrainer, "step", greedy_step)
    hf_xfer.study(inflection_study, tmp_path / "halved")
    torch.testing.assert_close(weights(tmp_path / "halved"), weights(tmp_path / "whole"))


def test_controls_get_as_many_updates_as_transfer(inflection_study, tmp_path):
    options = {"conditions": ["none", "original", "matched", "copy"], "seeds": [1]}
    report = hf_xfer.study(inflection_study, tmp_path, set=options)
    updates = {run["condition"]: run["updates"] for run in report.records}
    assert updates == {"none": 4, "original": 14, "matched": 14, "copy": 14}


def test_split_options(inflection_study, words):
    options = {"lemma_disjoint": True, "resample_target": True, "dev_size": 5, "target_sizes": [10]}
    options |= {
        "target.train": str(words / "spanish-train.tsv"),
        "target.test": str(words / "es.tsv"),
    }
    experiment = InflectionExperiment(load_study(inflection_study, options))
    first, second = (experiment.targets["es"].sample(10, seed) for seed in (1, 2))
    assert first != second and len(experiment.targets["es"].dev) == 5
    assert not {row.lemma for row in first + second} & {
        row.lemma for row in experiment.targets["es"].test
    }


def test_best_recipe_in_a_study_with_several_languages_as_one_source(
    inflection_study, words, tmp_path
):
    inflection_study |= {"recipe": "best", "training": SMALL_BEST | {"epochs": 1}, "seeds": [1]}
    inflection_study["sources"] = {"both": [words / "pt.tsv", words / "portuguese.tsv"]}
    (record,) = hf_xfer.study(inflection_study, tmp_path, set={"conditions": ["original"]}).records
    assert record["languages"] == ["es", "pt", "portuguese"]


def test_an_unfinished_study_and_one_without_models_can_be_reported_and_extended(
    inflection_study, tmp_path
):
    whole = hf_xfer.study(inflection_study, tmp_path)
    results_file = (tmp_path / "results.jsonl").rename(tmp_path / "aside")
    shutil.rmtree(tmp_path / "runs" / "pt-40-original-seed2")
    assert "1 of 6 runs are missing" in hf_xfer.report(tmp_path).findings[0]
    results_file.rename(tmp_path / "results.jsonl")
    shutil.rmtree(tmp_path / "runs")
    assert hf_xfer.report(tmp_path).table == whole.table
    extended = hf_xfer.study(inflection_study, tmp_path, set={"seeds": [1, 2, 3]})
    assert len(extended.records) == 9 and len(weights(tmp_path)) == 3


def test_trackers_work_by_name(inflection_study, tmp_path):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    hf_xfer.study(
        inflection_study, tmp_path, set={"conditions": ["none"]}, trackers=["tensorboard"]
    )
    events = EventAccumulator(str(tmp_path / "logs" / "hf-xfer")).Reload()
    logged = [event.value for event in events.Scalars("none-40-none-seed1/loss")]
    assert logged == pytest.approx(
        results(tmp_path)["none-40-none-seed1"]["curves"]["loss"], abs=1e-3
    )


def test_workers_can_be_forked_after_threads_have_been_used(inflection_study, tmp_path):
    code = f"""
import torch, hf_xfer
from hf_xfer.training import hardware
hardware.cores = lambda: 8
torch.set_num_threads(4)
torch.rand(2_000_000).exp()
study = {inflection_study | {"seeds": [1]}!r}
print(len(hf_xfer.study(study, {str(tmp_path)!r}).records))
"""
    assert run([sys.executable, "-c", code], timeout=300).stdout == "3\n"
