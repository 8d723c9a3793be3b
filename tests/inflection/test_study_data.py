"""Rows that a run has trained on never count towards its score."""

import shutil

import pytest

import hf_xfer
from hf_xfer import UserError
from hf_xfer.tasks import load_study


def test_trained_rows_are_left_out_of_each_runs_score(inflection_study, words, tmp_path):
    changes = {"target.dev": words / "es.tsv", "target.test": words / "es.tsv", "seeds": [1]}
    changes |= {"target_sizes": [20, 40], "conditions": ["none"]}
    experiment = load_study(inflection_study, changes).experiment()
    assert [len(experiment.job(run).dev) for run in experiment.runs] == [40, 20]
    for record in hf_xfer.study(inflection_study, tmp_path, set=changes).records:
        size, outcomes = record["target_size"], record["test_outcomes"]
        assert outcomes[:size] == "-" * size and "-" not in outcomes[size:]
    # The rule baseline gets nearly all of its own training rows right.
    for baseline in experiment.summary("es", experiment.runs).baselines:
        right = baseline.test_outcomes.count("1")
        assert baseline.test_accuracy == right / (60 - baseline.target_size) < 0.9


def test_a_split_of_nothing_but_training_rows_gets_no_score(inflection_study, words, tmp_path):
    changes = {"target.test": words / "es.tsv", "target_sizes": [60], "conditions": ["none"]}
    record, _ = hf_xfer.study(inflection_study, tmp_path / "a", set=changes).records
    assert record["test_accuracy"] is None and record["dev_accuracy"] is not None
    with pytest.raises(UserError, match=r"nothing to score.*training rows include all"):
        hf_xfer.study(inflection_study, tmp_path / "b", set=changes | {"target.dev": None})


def test_single_words_drops_the_targets_phrases_before_any_cut(inflection_study, tmp_path):
    (tmp_path / "list.tsv").write_text("ir\tno vayas\tV;NEG;IMP\nir\tvoy\tV;1;SG\n")
    changes = {"target.train": tmp_path / "list.tsv", "target_sizes": [1], "single_words": True}
    experiment = load_study(inflection_study, changes).experiment()
    assert [row.form for row in experiment.job(experiment.runs[0]).target] == ["voy"]


def test_a_copy_of_the_target_is_no_source(inflection_study, words, tmp_path):
    inflection_study["sources"] = {"other": str(shutil.copy(words / "es.tsv", tmp_path))}
    with pytest.raises(UserError, match="cannot be its own source"):
        load_study(inflection_study).experiment()
