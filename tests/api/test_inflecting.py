"""Trained inflectors, through the commands and through transformers."""

import json
import shutil

import pandas as pd
import pytest
from datasets import Dataset
from helpers import SMALL_BEST, cli

import hf_xfer
from hf_xfer.inflection.word_lists import Reading, read_rows

WE = "V;IND;PRS;1;PL"


@pytest.fixture(params=["paper_model", "best_model"])
def model(request):
    return request.getfixturevalue(request.param)


def test_the_best_recipe_learns_from_few_examples(best_model, words):
    assert hf_xfer.evaluate(best_model, words / "spanish-test.tsv")["accuracy"] > 0.5


def test_inflect_prints_rows_in_order_and_names_unseen_symbols(best_model):
    before = {path: path.stat().st_mtime_ns for path in best_model.iterdir()}
    rows = f"Çantar\t{WE}\nhablar\tpl; 1;v;ind;prs\nhablar\t{WE};EVID\n"
    result = cli("inflect", best_model, "-", "--n-best", 2, input=rows)
    table = [line.split("\t") for line in result.stdout.splitlines()]
    assert [row[:3] for row in table[:4:2]] == [
        ["Çantar", "Çantamos", WE],
        ["hablar", "hablamos", "pl; 1;v;ind;prs"],
    ]
    assert len(table) == 6 and 1 >= float(table[0][3]) > float(table[1][3]) > 0
    assert (
        "line 1: 'Çantar'" in result.stderr
        and "'EVID'" in result.stderr
        and "line 2" not in result.stderr
    )
    assert before == {path: path.stat().st_mtime_ns for path in best_model.iterdir()}


def test_any_listed_form_counts(best_model, tmp_path):
    (tmp_path / "gold.tsv").write_text(f"hablar\thablemos\t{WE}\nhablar\thablamos\t{WE}\n")
    scores = json.loads(cli("evaluate", best_model, tmp_path / "gold.tsv", "--json").stdout)
    assert (scores["accuracy"], scores["n"], scores["coverage"]) == (1, 2, 1)


def test_paradigm_marks_completes_and_asks(best_model, words, tmp_path):
    trained = read_rows(words / "es.tsv", Reading())
    table = hf_xfer.paradigm(best_model, trained[0].lemma, pos="v")
    assert {cell.tags for cell in table} == {row.typed_tags for row in trained}
    marked = {cell[:3] for cell in table if cell.origin == "training"}
    assert marked == {
        (r.lemma, r.form, r.typed_tags) for r in trained if r.lemma == trained[0].lemma
    }

    (tmp_path / "known.tsv").write_text(f"ser\tsomos\t{WE}\nser\t\tV;IND;FUT;1;SG\n")
    (tmp_path / "cells.txt").write_text(f"{WE}\nV;IND;FUT;1;SG\nV;IND;PRS;2;SG\n")
    files = {"known": tmp_path / "known.tsv", "cells": tmp_path / "cells.txt"}
    given_cell, *predicted = hf_xfer.paradigm(best_model, **files)
    assert given_cell == ("ser", "somos", WE, 1, "given") and len(predicted) == 2
    assert sorted(hf_xfer.paradigm(best_model, "ser", ask=5, **files)) == sorted(predicted)


def test_without_dev_it_says_what_to_expect(words, tmp_path):
    settings = [f"--set={key}={value}" for key, value in (SMALL_BEST | {"members": 2}).items()]
    result = cli(
        "train",
        "inflection",
        "--target",
        words / "es.tsv",
        "--epochs",
        1,
        "--out",
        tmp_path,
        *settings,
    )
    assert "fixed schedule" in result.stderr and "on new lemmas" in result.stderr
    assert len(hf_xfer.inflect(tmp_path, [("hablar", WE)])) == 1


def test_one_row_is_enough_for_a_loadable_model(tmp_path):
    (tmp_path / "one.tsv").write_text("a\tb\tV;SG\n")
    hf_xfer.train_inflection(tmp_path / "one.tsv", tmp_path / "m", epochs=1, **SMALL_BEST)
    assert hf_xfer.inflect(tmp_path / "m", [("a", "V;SG")])[0].form == "b"


def test_no_confidence_is_claimed_for_a_tag_never_seen(best_model, tmp_path):
    (tmp_path / "cells.txt").write_text(f"{WE}\n{WE};EVID\n")
    seen, unseen = hf_xfer.paradigm(best_model, "hablar", cells=tmp_path / "cells.txt")
    assert seen.confidence > 0.3 and unseen.confidence == 0


def test_known_lemmas_have_a_calibration_of_their_own(best_model):
    inflector = hf_xfer.open_inflector(best_model)
    inflector.model.config.calibration = [0, 0, 0.4]
    inflector.model.config.known_lemma_calibration = [0, 0, 0.8]
    for lemma, confidence in (("zampar", 0.2), (inflector.lexicon[0].lemma, 0.4)):
        table = hf_xfer.paradigm(inflector, lemma)
        assert max(cell.confidence for cell in table if cell.origin == "predicted") == confidence


@pytest.mark.parametrize(
    "container",
    [
        list,
        iter,
        lambda pairs: ({"lemma": lemma, "tags": tags} for lemma, tags in pairs),
        lambda pairs: pd.DataFrame(pairs, columns=["lemma", "tags"]),
        lambda pairs: Dataset.from_list([{"lemma": lemma, "tags": tags} for lemma, tags in pairs]),
    ],
)
def test_each_pair_gets_one_result_whatever_its_text(best_model, container):
    pairs = [("# a", WE), ("lemma", "tags"), ("#", WE), ("--", WE), ("a/b", WE), ("a/b", WE)]
    assert [
        (each.lemma, each.tags) for each in hf_xfer.inflect(best_model, container(pairs))
    ] == pairs


@pytest.mark.parametrize("pair", [("", ""), (" ", WE), "ab", ("hablar",), None])
def test_a_bad_pair_is_named_rather_than_dropped(best_model, pair):
    with pytest.raises(hf_xfer.UserError, match=r"The words, \w+ 2"):
        hf_xfer.inflect(best_model, [("hablar", WE), pair])


def test_a_model_without_its_lexicon_makes_the_same_table(best_model, tmp_path):
    folder = shutil.copytree(best_model, tmp_path / "shared")
    (folder / "lexicon.json").unlink()
    assert hf_xfer.paradigm(folder, "zampar") == hf_xfer.paradigm(best_model, "zampar")


def test_rows_in_place_of_a_word_list_are_refused_with_advice(tmp_path):
    with pytest.raises(hf_xfer.UserError, match=r"got a tuple\. Put your rows in a DataFrame"):
        hf_xfer.train_inflection([("cantar", "canto", "V;PRS;1;SG")], tmp_path)
