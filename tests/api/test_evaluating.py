"""`evaluate` and `surprisal` as users call them."""

import csv
import math
import shutil
from pathlib import Path

import pytest
from datasets import ClassLabel, Dataset, List
from helpers import SMALL_FAST, SMALL_LM, cli
from tiny_models import SMALL_TRANSFORMER, tiny_gpt2

import hf_xfer
from hf_xfer import UserError
from hf_xfer.cli.app import app
from hf_xfer.lm.minimal_pairs import read_pairs
from hf_xfer.lm.treebanks import read_treebank

GOOD, BAD = "i gatti cadono", "i gatti cade"
RIGHT = {"accuracy": 1, "n": 1, "coverage": 1}


def table(text):
    return list(csv.DictReader(text.splitlines(), delimiter="\t"))


def test_every_command_is_a_public_function():
    names = {command.callback.__name__ for command in app.registered_commands}
    assert "surprisal" in names and all(callable(getattr(hf_xfer, name)) for name in names)


@pytest.mark.parametrize("recipe", ["fast", "transformer", "hf"])
def test_the_commands_give_each_recipes_recorded_scores(recipe, lm_study, texts, tmp_path):
    test, sides = tmp_path / "test.txt", [(n, texts / f"{n}.conllu") for n in ("fr", "it")]
    test.write_text("Ecco il dott. Rossi. I gatti cadono.")  # two sentences only in Italian
    lm_study["target"]["test"] = str(test)
    settings = {"fast": SMALL_FAST, "transformer": SMALL_TRANSFORMER, "hf": {}}[recipe]
    changes = {
        "recipe": f"hf:{tiny_gpt2(tmp_path / 'base', positions=32)}" if recipe == "hf" else recipe,
        "training": settings | {"epochs": 1},
        "conditions": ["joint"],
        "treebanks": dict(sides),
        "source_size": 1000,
        "held_out_size": 50,
    }
    (record,) = hf_xfer.study(lm_study | changes, tmp_path / "out").records
    model = tmp_path / "out" / "runs" / record["id"]
    scores, words = hf_xfer.evaluate(model, test), hf_xfer.surprisal(model, test)
    assert scores["n"] == 12 and (len(words), words[-1].sentence) == (10, 2)
    assert scores["perplexity"] == pytest.approx(record["test_perplexity"], rel=1e-4)
    agreement = hf_xfer.evaluate(model, texts / "pairs.tab", language="it")
    assert agreement["accuracy"] == record["benchmarks"]["agreement"]["accuracy"]
    assert hf_xfer.probe(model, *sides)["accuracy"] == record["probe"]["accuracy"]


def test_a_folder_of_benchmarks_has_a_score_for_each_file(language_model, tmp_path):
    folder = tmp_path / "clams"
    folder.mkdir()
    (folder / "easy.txt").write_text(f"True\t{GOOD}\nFalse\t{BAD}\n" * 3)
    (folder / "reversed.txt").write_text(f"True\t{BAD}\nFalse\t{GOOD}\n")
    (folder / "unknown.txt").write_text('True\t=1+1 vola\nFalse\t"volano\n')
    (folder / "LICENSE").write_text("Apache License\n")
    (folder / "notes.txt").write_text("Made in May.\n")
    scores = hf_xfer.evaluate(language_model, folder, items=tmp_path / "items.tsv")
    assert (scores["accuracy"], scores["mean_of_files"], scores["coverage"]) == (0.75, 0.5, 0.8)
    by_file = {name: each["accuracy"] for name, each in scores["by_file"].items()}
    assert by_file == {"easy.txt": 1, "reversed.txt": 0, "unknown.txt": None}
    items = table((tmp_path / "items.tsv").read_text())
    assert [item["correct"] for item in items] == ["true", "true", "true", "false", ""]
    assert (items[4]["good"], items[4]["bad"]) == ("'=1+1 vola", '"volano')
    assert {pair.construction for pair in read_pairs(folder)} == set(by_file)
    assert len({pair.cluster for pair in read_pairs(folder)}) == 5


@pytest.mark.parametrize(
    ("name", "text", "columns"),
    [
        ("jblimp.jsonl", f'{{"ID":0,"good_sentence":"{GOOD}","bad_sentence":"{BAD}"}}', None),
        ("rublimp.csv", f"id,source_sentence,target_sentence\n1,{GOOD},{BAD}", None),
        ("own.txt", f"No\tYes please\n{BAD}\t{GOOD}", "good=yes please, bad=No"),
        ("own.jsonl", f'{{"a":"{GOOD}","b":"{BAD}"}}', "a,b"),
        ("own.csv", "start,x,y\ni gatti,cadono,cade", "prefix=start,good=x,bad=y"),
        ("bare.tsv", f"7\t{BAD}\t{GOOD}", "_,bad,good"),
    ],
)
def test_columns_of_minimal_pairs(language_model, tmp_path, name, text, columns):
    (tmp_path / name).write_text(text)
    assert hf_xfer.evaluate(language_model, tmp_path / name, columns=columns) == RIGHT


def test_tables_in_memory(language_model):
    pairs = Dataset.from_dict({"sentence_good": [GOOD], "sentence_bad": [BAD]})
    text = Dataset.from_dict({"text": [GOOD, BAD]})
    assert hf_xfer.evaluate(language_model, pairs.to_pandas()) == RIGHT
    assert hf_xfer.evaluate(language_model, text)["n"] == 8
    assert hf_xfer.surprisal(language_model, text.to_pandas()) == hf_xfer.surprisal(
        language_model, [GOOD, BAD]
    )


def test_treebanks_in_memory(language_model, texts):
    path = texts / "it.conllu"
    words, tags = zip(*(zip(*each, strict=True) for each in read_treebank(path)), strict=True)
    named = Dataset.from_dict({"tokens": words, "upos": tags})
    numbered = named.cast_column("upos", List(ClassLabel(names=["VERB", "NOUN", "ADV", "DET"])))
    scores = hf_xfer.probe(language_model, ("it", numbered), ("it", named.to_pandas()))
    assert scores == hf_xfer.probe(language_model, ("it", path), ("it", path))
    with pytest.raises(UserError, match="Dataset 2, row 1: `tokens` and `upos`"):
        hf_xfer.probe(language_model, ("it", path), ("it", named.remove_columns("upos")))


def test_a_table_is_text_unless_it_has_pairs(language_model, tmp_path):
    (tmp_path / "text.csv").write_text(f"id,Text\n1,{GOOD}\n")
    (tmp_path / "pairs.csv").write_text(f"text,good,bad\nx,{GOOD},{BAD}\n")
    assert hf_xfer.evaluate(language_model, tmp_path / "text.csv")["n"] == 4
    assert hf_xfer.evaluate(language_model, tmp_path / "pairs.csv") == RIGHT


def test_an_empty_sentence_keeps_its_number(language_model):
    assert [w.sentence for w in hf_xfer.surprisal(language_model, ["", "oggi", " "])] == [2]
    assert hf_xfer.surprisal(language_model, [""]) == []


@pytest.mark.parametrize(
    ("model", "file", "options", "message"),
    [
        (None, "pairs.tab", {"beams": 2}, "--beams is for inflectors"),
        (None, "pairs.tab", {"columns": "good=from,bad=type"}, "Did you mean 'form'"),
        (None, "pairs.tab", {"columns": "lemma,form,tags"}, "good=HEADING"),
        (None, "it.txt", {"items": "items.tsv"}, "Use `surprisal`"),
        (None, "it.txt", {"columns": "a,b"}, "no column 'a'"),
        ("unigram", "pairs.tab", {"language": "it"}, "takes no"),
        ("unigram", "pairs.tab", {"beams": 1}, "takes no"),
        ("unigram", "pairs.tab", {"items": "pairs.tab"}, "would change"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(
    language_model, texts, monkeypatch, model, file, options, message
):
    monkeypatch.chdir(texts)
    with pytest.raises(UserError, match=message):
        hf_xfer.evaluate(model or language_model, file, **options)


def test_chinese_is_scored_by_character_and_never_as_nothing(language_model, tmp_path):
    text, pairs = tmp_path / "zh.txt", tmp_path / "zh.jsonl"
    text.write_text("我吃了鱼。\n他昨天买了书。\n" * 60, "utf-8")
    pairs.write_text('{"sentence_good": "我吃了鱼。", "sentence_bad": "我了吃鱼。"}', "utf-8")
    hf_xfer.train_lm({"zh": text}, tmp_path / "model", epochs=8, **SMALL_LM)
    assert hf_xfer.evaluate(tmp_path / "model", pairs) == RIGHT
    for file, message in ((pairs, "None of the 1 pairs"), (text, "knows no word")):
        with pytest.raises(UserError, match=message):
            hf_xfer.evaluate(language_model, file)


def test_a_saved_model_splits_words_as_it_was_trained_to(language_model):
    saved = Path(__file__).parents[1] / "saved" / "format-1" / "lm"
    old, new = (
        [w.word for w in hf_xfer.surprisal(m, ["doesn't 吃鱼"])] for m in (saved, language_model)
    )
    assert (old, new) == (["doesn'", "t", "吃鱼"], ["does", "n't", "吃", "鱼"])


def test_the_surprisal_command(language_model, tmp_path):
    text = 'l\u2019amico vola.\n"le case cadono"\n'
    lines = table(cli("surprisal", language_model, "-", input=text).stdout)
    assert list(lines[0]) == ["sentence", "position", "word", "surprisal", "unknown"]
    assert [(*list(line.values())[:3], line["unknown"]) for line in lines[1:5]] == [
        ("1", "2", "amico", "false"),
        ("1", "3", "vola", "true"),
        ("1", "4", ".", "false"),
        ("2", "1", '"', "true"),
    ]
    (tmp_path / "pair.tsv").write_text("good\tbad\nl'amico\tl'gatto\n")
    hf_xfer.evaluate(language_model, tmp_path / "pair.tsv", items=tmp_path / "items.tsv")
    (item,) = table((tmp_path / "items.tsv").read_text())
    bits = sum(float(line["surprisal"]) for line in lines[:2])
    assert bits * math.log(2) == pytest.approx(-float(item["good_log_probability"]), rel=1e-4)


def test_rows_that_an_inflector_trained_on_are_left_out(best_model, words, tmp_path):
    old, new = ((words / name).read_text("utf-8") for name in ("es.tsv", "test.tsv"))
    (tmp_path / "both.tsv").write_text(old + new, "utf-8")
    mixed = hf_xfer.evaluate(best_model, tmp_path / "both.tsv", items=tmp_path / "items.tsv")
    alone = hf_xfer.evaluate(best_model, words / "test.tsv")
    assert (mixed["accuracy"], mixed["n"], mixed["training_rows"]) == (alone["accuracy"], 30, 60)
    items = table((tmp_path / "items.tsv").read_text("utf-8"))
    right = [item["correct"] == "true" for item in items if item["trained_on"] == "false"]
    assert len(items) == 90 and sum(right) / 30 == mixed["accuracy"]
    trained = hf_xfer.evaluate(best_model, words / "es.tsv")
    assert "accuracy" not in trained and trained["accuracy_on_training_rows"] > 0.5
    bare = shutil.copytree(best_model, tmp_path / "bare", ignore=shutil.ignore_patterns("lexicon*"))
    assert hf_xfer.evaluate(bare, tmp_path / "both.tsv")["n"] == 90
