"""What a study folder must never lose or mix."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import interrupt, results, weights

import hf_xfer
from hf_xfer import UserError
from hf_xfer.inflection.recipes.paper import Paper
from hf_xfer.inflection.recipes.paper_trainer import PaperTrainer

SAVED = Path(__file__).parents[1] / "saved" / "format-1"
ONE_RUN = {"conditions": ["original"], "seeds": [1]}


@pytest.mark.parametrize(
    "deleted", ["runs/*", "runs/*seed1", "runs/*/record.json", "results.jsonl"]
)
def test_finished_results_outlive_any_of_their_files(inflection_study, words, tmp_path, deleted):
    inflection_study["conditions"] = ["original"]
    table, before = hf_xfer.study(inflection_study, tmp_path).table, results(tmp_path)
    for path in list(tmp_path.glob(deleted)):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    assert hf_xfer.report(tmp_path).table == table
    with pytest.raises(UserError, match="has other contents"):
        hf_xfer.study(inflection_study, tmp_path, set={"target.test": words / "dev.tsv"})
    assert hf_xfer.study(inflection_study, tmp_path, set={"seeds": [3]}, dry_run=True).stacks == [
        ["pt-40-original-seed3"]
    ]
    hf_xfer.study(inflection_study, tmp_path, set={"seeds": [3]})
    assert len(results(tmp_path)) == 3 and results(tmp_path).items() >= before.items()


def test_two_revisions_of_a_recipe_never_share_a_folder(inflection_study, tmp_path, monkeypatch):
    inflection_study |= ONE_RUN
    (old,) = hf_xfer.study(inflection_study, tmp_path / "old").records
    monkeypatch.setattr(Paper, "revision", Paper.revision + 1)
    with pytest.raises(UserError, match=f"revision {old['revision']} of the recipe paper"):
        hf_xfer.study(inflection_study, tmp_path / "old", set={"seeds": [1, 2]})
    assert hf_xfer.study(inflection_study, tmp_path / "old").records == [old]
    with pytest.raises(UserError, match="revision"):  # the repeat has not relabelled the folder
        hf_xfer.study(inflection_study, tmp_path / "old", set={"seeds": [2]})
    (new,) = hf_xfer.study(inflection_study, tmp_path / "new").records
    assert new["revision"] == old["revision"] + 1 and new["signature"] != old["signature"]


def test_a_checkpoint_is_not_resumed_by_another_revision(inflection_study, tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(PaperTrainer, "trained", interrupt)
        hf_xfer.study(inflection_study | ONE_RUN, tmp_path)
    monkeypatch.setattr(Paper, "revision", Paper.revision + 1)
    with pytest.raises(UserError, match="revision"):
        hf_xfer.study(inflection_study | ONE_RUN, tmp_path)


def test_a_study_grows_along_every_axis_and_its_runs_keep_their_names(
    inflection_study, words, tmp_path
):
    study = inflection_study | ONE_RUN | {"source_size": 40}
    study["training"] |= {"precision": "float64", "epochs": 1}
    hf_xfer.study(study, tmp_path / "grown")
    first = results(tmp_path / "grown")
    spanish = {key: value for key, value in study.pop("target").items() if key != "name"}
    portuguese = {"train": words / "pt.tsv", "dev": words / "test.tsv"}
    study |= {"targets": {"es": spanish, "pt": portuguese}, "source_size": [20, 40]}
    study["sources"]["es"] = words / "es.tsv"
    hf_xfer.study(study, tmp_path / "grown")
    grown = results(tmp_path / "grown")
    assert grown.items() >= first.items()
    assert grown.keys() == {
        "pt-40-original-seed1",
        "es-pt-40-original-20-seed1",
        "pt-es-40-original-20-seed1",
        "pt-es-40-original-40-seed1",
    }
    places = {(run["target"], run["source"], run["source_size"]) for run in grown.values()}
    assert places == {("es", "pt", 20), ("es", "pt", 40), ("pt", "es", 20), ("pt", "es", 40)}
    assert len(weights(tmp_path / "grown")) == 4
    # Runs of different targets share a stack.
    plan = hf_xfer.study(study, dry_run=True)
    assert sorted(map(len, plan.stacks)) == [2, 2]
    signatures = {run["signature"] for run in hf_xfer.study(study, tmp_path / "at-once").records}
    assert signatures == {run["signature"] for run in grown.values()}


def test_baselines_of_earlier_sizes_stay(inflection_study, tmp_path):
    for size in (20, 40):
        hf_xfer.study(inflection_study | ONE_RUN | {"target_sizes": [size]}, tmp_path)
    summary = json.loads((tmp_path / "study.json").read_text())["summaries"]["es"]
    assert [baseline["target_size"] for baseline in summary["baselines"]] == [20, 40]


def test_a_study_of_format_1_is_never_extended_or_rewritten(inflection_study, tmp_path):
    folder = shutil.copytree(SAVED / "study", tmp_path / "study")
    with pytest.raises(UserError, match="another --out"):
        hf_xfer.study(inflection_study, folder)
    for name in ("study.json", "results.jsonl"):
        assert (folder / name).read_bytes() == (SAVED / "study" / name).read_bytes()
