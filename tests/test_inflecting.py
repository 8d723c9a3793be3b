"""Trained inflectors, through the commands and through transformers."""

import json
import random
import shutil

import numpy as np
import pytest
import torch
from helpers import SMALL_BEST, cli
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file, save_file
from transformers import (
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    DataCollatorForSeq2Seq,
    Seq2SeqTrainer,
    Seq2SeqTrainingArguments,
    pipeline,
)

import hf_xfer
from hf_xfer import UserError
from hf_xfer.inflection.calibration import calibrated, fit_calibration, source_weight
from hf_xfer.inflection.rule_baseline import RuleBaseline
from hf_xfer.inflection.word_lists import Reading, Row, read_rows

WE = "V;IND;PRS;1;PL"


@pytest.fixture(params=["paper_model", "best_model"])
def model(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def tokenizer(best_model):
    return AutoTokenizer.from_pretrained(best_model)


def test_the_best_recipe_learns_from_few_examples(best_model, words):
    assert hf_xfer.evaluate(best_model, words / "spanish-test.tsv")["accuracy"] > 0.5


def test_inflect_prints_rows_in_order_and_names_unseen_symbols(best_model):
    before = {path: path.stat().st_mtime_ns for path in best_model.iterdir()}
    rows = f"Çantar\t{WE}\nhablar\tpl; 1;v;ind;prs\nhablar\t{WE};DU\n"
    result = cli("inflect", best_model, "-", "--n-best", 2, input=rows)
    table = [line.split("\t") for line in result.stdout.splitlines()]
    assert [row[:3] for row in table[:4:2]] == [
        ["Çantar", "Çantamos", WE],
        ["hablar", "hablamos", "pl; 1;v;ind;prs"],
    ]
    assert len(table) == 6 and 1 >= float(table[0][3]) > float(table[1][3]) > 0
    assert (
        "line 1: 'Çantar'" in result.stderr
        and "'DU'" in result.stderr
        and "line 2" not in result.stderr
    )
    assert before == {path: path.stat().st_mtime_ns for path in best_model.iterdir()}


def test_any_listed_form_counts(best_model, tmp_path):
    (tmp_path / "gold.tsv").write_text(f"hablar\thablemos\t{WE}\nhablar\thablamos\t{WE}\n")
    scores = json.loads(cli("evaluate", best_model, tmp_path / "gold.tsv", "--json").stdout)
    assert (scores["accuracy"], scores["n"], scores["coverage"]) == (1, 2, 1)


@given(
    st.text(st.characters(categories=["L", "P", "S"]), max_size=8)
    | st.sampled_from(["</s>", "[V]"])
)
def test_any_word_stays_text(tokenizer, word):
    ids = tokenizer(text_target=word)["input_ids"]
    assert ids.count(tokenizer.eos_token_id) == 1
    assert max(ids) < tokenizer.ids["<lang:es>"]
    normalised = tokenizer.backend_tokenizer.normalizer.normalize_str(word)
    assert tokenizer.decode(ids, skip_special_tokens=True) == normalised


def test_the_vocabulary_comes_from_training_data_alone(words, tmp_path):
    (tmp_path / "dev.tsv").write_text("þar\tþo\tV;DU\n", "utf-8")
    options = {"recipe": "paper", "epochs": 1, "hidden_size": 4, "dev": tmp_path / "dev.tsv"}
    hf_xfer.train("inflection", target=words / "es.tsv", out=tmp_path / "m", **options)
    assert not {"þ", "[DU]"} & AutoTokenizer.from_pretrained(tmp_path / "m").get_vocab().keys()


def test_generate_pipeline_and_inflect_agree_after_saving_again(model, words, tmp_path):
    pairs = [(row.lemma, row.typed_tags) for row in read_rows(words / "es.tsv", Reading())]
    expected = hf_xfer.inflect(model, pairs)
    pipeline("inflection", model).save_pretrained(tmp_path)
    network, tokenizer = (
        AutoModelForSeq2SeqLM.from_pretrained(tmp_path),
        AutoTokenizer.from_pretrained(tmp_path),
    )
    torch.testing.assert_close(
        network.state_dict(), load_file(model / "model.safetensors"), rtol=0, atol=0
    )
    inputs = tokenizer(*zip(*pairs, strict=True), return_tensors="pt", padding_side="left")
    forms = tokenizer.batch_decode(network.generate(**inputs), skip_special_tokens=True)
    piped = pipeline("inflection", tmp_path)(pairs)
    assert forms == [each["form"] for each in piped] == [each.form for each in expected]
    assert piped[0]["score"] == pytest.approx(expected[0].probability)


def test_damaged_missing_and_newer_weights_are_errors(paper_model, tmp_path):
    folder = shutil.copytree(paper_model, tmp_path / "model")
    file, tensors = folder / "model.safetensors", load_file(paper_model / "model.safetensors")
    config = json.loads((folder / "config.json").read_text())
    for damage, message in [
        (lambda: save_file(dict(list(tensors.items())[1:]), file), "lack"),
        (lambda: file.write_bytes(file.read_bytes()[:-9]), "Could not load"),
        (lambda: (file.unlink(), torch.save(tensors, folder / "pytorch_model.bin")), "safetensors"),
        (lambda: save_file(tensors, file), None),
        (
            lambda: (folder / "config.json").write_text(json.dumps(config | {"format_version": 2})),
            "Upgrade",
        ),
    ]:
        damage()
        if message:
            with pytest.raises(UserError, match=message):
                hf_xfer.inflect(folder, [("hablar", WE)])


def test_seq2seq_trainer_fine_tunes(model, tmp_path):
    network, tokenizer = (
        AutoModelForSeq2SeqLM.from_pretrained(model),
        AutoTokenizer.from_pretrained(model),
    )
    data = [
        dict(tokenizer(lemma, WE, text_target=f"{lemma}i")) for lemma in ("mirar", "bailar") * 4
    ]
    arguments = Seq2SeqTrainingArguments(
        tmp_path,
        max_steps=30,
        learning_rate=0.03,
        predict_with_generate=True,
        report_to=[],
        use_cpu=True,
    )
    collator = DataCollatorForSeq2Seq(tokenizer, network)
    trainer = Seq2SeqTrainer(network, arguments, collator, data, processing_class=tokenizer)
    trainer.train()
    predictions = trainer.predict(data[:2]).predictions.clip(min=0)
    assert tokenizer.batch_decode(predictions, skip_special_tokens=True) == ["mirari", "bailari"]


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
    assert hf_xfer.paradigm(best_model, ask=1, **files) == [
        min(predicted, key=lambda c: c.confidence)
    ]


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
    assert "fixed schedule" in result.stderr and "of the 30 rows" in result.stderr
    assert len(hf_xfer.inflect(tmp_path, [("hablar", WE)])) == 1


def test_one_row_is_enough_for_a_loadable_model(tmp_path):
    (tmp_path / "one.tsv").write_text("a\tb\tV;SG\n")
    hf_xfer.train_inflection(tmp_path / "one.tsv", tmp_path / "m", epochs=1, **SMALL_BEST)
    assert hf_xfer.inflect(tmp_path / "m", [("a", "V;SG")])[0].form == "b"


def test_a_source_that_does_not_help_gets_no_weight():
    good, poor = np.log([0.9, 0.8, 0.01, 0.7]), np.log([0.3, 0.2, 0.01, 0.4])
    assert (source_weight(good, poor), source_weight(poor, good)) == (0, 1)


def test_calibration_corrects_overconfidence():
    rng = random.Random(0)
    chances = [rng.uniform(0.05, 0.95) for _ in range(3000)]
    stated = [p**3 / (p**3 + (1 - p) ** 3) for p in chances]
    line, error = fit_calibration(stated, [rng.random() < p for p in chances])
    assert calibrated(stated, line) == pytest.approx(chances, abs=0.04)
    assert error < 0.03


def test_rule_baseline_uses_the_longest_ending_and_prefixes():
    rows = [
        Row("walk", "walked", ("PST",)),
        Row("try", "tried", ("PST",)),
        Row("do", "undo", ("NEG",)),
    ]
    cases = [("cry", ("PST",)), ("jump", ("PST",)), ("tie", ("NEG",)), ("go", ("FUT",))]
    assert [RuleBaseline(rows).inflect(*case) for case in cases] == [
        "cried",
        "jumped",
        "untie",
        "go",
    ]


def test_evaluate_modules_load_offline():
    forms = {"predictions": ["a", "bc"], "references": [["x", "a"], ["b"]]}
    assert hf_xfer.load_metric("inflection_accuracy").compute(**forms) == {"accuracy": 0.5}
    distance = hf_xfer.load_metric("inflection_edit_distance")
    assert distance.compute(predictions=["abc"], references=["a"]) == {"edit_distance": 2}
    scores = hf_xfer.load_metric("agreement").compute(good=[-1, -2, None, 0], bad=[-2, -2, -1, -1])
    assert scores == {"accuracy": 2 / 3, "n": 3, "coverage": 0.75}
