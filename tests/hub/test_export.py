import json
import os
from pathlib import Path

import pyarrow.parquet
import pytest
from datasets import load_dataset
from helpers import trainer_for
from hub_rules import card_errors
from tiny_models import tiny_gpt2

import hf_xfer
from hf_xfer.hub.card_edits import Card
from hf_xfer.hub.cards import dataset_card
from hf_xfer.hub.export import describe
from hf_xfer.hub.format_1 import current_card
from hf_xfer.inflection.experiment import InflectionExperiment
from hf_xfer.lm.experiment import LanguageModelExperiment
from hf_xfer.lm.minimal_pairs import read_pairs
from hf_xfer.studies.study_file import PRESETS
from hf_xfer.tasks import load_study


def test_configs_hold_exactly_what_the_study_trains_on(inflection_study, tmp_path):
    inflection_study["conditions"] = ["l-ciph", "l-emb-sep"]
    names = hf_xfer.dataset(inflection_study, tmp_path)
    assert names == ["pt-40-l-ciph", "pt-40-l-ciph-seed1", "pt-40-l-ciph-seed2", "pt-40-l-emb-sep"]
    experiment = InflectionExperiment(load_study(inflection_study))
    task = trainer_for(experiment, experiment.runs[2:])

    ciphered = load_dataset(str(tmp_path), "pt-40-l-ciph-seed2")
    assert list(ciphered) == ["train", "validation", "test"]
    assert ciphered["train"].to_list() == [
        {"language": row.language, "lemma": row.lemma, "form": row.form, "tags": ";".join(row.tags)}
        for row in task.jobs[0].training.rows
    ]
    assert (
        json.loads((tmp_path / "pt-40-l-ciph-seed2/cipher.json").read_text())
        == task.jobs[0].training.cipher
    )
    last = load_dataset(str(tmp_path), "pt-40-l-emb-sep", split="train")[-1]
    seen = next(task.examples.in_order(140))[1][1, 139]
    assert last["input_symbols"] == task.tokenizers[1].convert_ids_to_tokens(
        seen[seen > 0].tolist()
    )
    assert "<sep>" in last["input_symbols"] and last["output_symbols"][0].endswith("@pt")


def test_a_rewritten_folder_never_gives_stale_rows_and_can_feed_a_study(inflection_study, tmp_path):
    for size in (100, 70):
        hf_xfer.dataset(inflection_study, tmp_path, set={"source_size": size})
        assert len(load_dataset(str(tmp_path), "pt-40-original", split="train")) == 40 + size
    original = InflectionExperiment(load_study(inflection_study, {"source_size": 70}))
    config = f"hf:{tmp_path}:pt-40-original"
    inputs = {"target.train": config, "target.dev": f"{config}:validation", "sources.pt": config}
    again = InflectionExperiment(load_study(inflection_study, inputs))
    assert again.target_digests["es"]["dev"] == original.target_digests["es"]["dev"]
    rows = [each.job(each.runs[1]).training.rows for each in (again, original)]
    assert [row[:4] for row in rows[0]] == [row[:4] for row in rows[1]]


def test_language_model_mixes_and_benchmarks(lm_study, texts, tmp_path):
    hf_xfer.dataset(lm_study, tmp_path)
    experiment = LanguageModelExperiment(load_study(lm_study))
    task = trainer_for(experiment, experiment.runs[1:])
    task.begin_epoch(0)
    tokens = task.vocabulary.tokens("it")
    expected = [tokens[token] for _, ids in task.mix.sentences() for token in ids]
    rows = load_dataset(str(tmp_path), "fr-1000-joint", split="train")
    assert [word for text in rows["text"] for word in [*text.split(), "<eos>"]] == expected
    assert read_pairs(f"hf:{tmp_path}:benchmark-agreement:test") == read_pairs(texts / "pairs.tab")


def test_one_config_never_overwrites_another(lm_study, texts, tmp_path):
    lm_study["benchmarks"] = dict.fromkeys(["long range", "Long_range"], str(texts / "pairs.tab"))
    with pytest.raises(hf_xfer.UserError, match="both be called benchmark-Long_range"):
        hf_xfer.dataset(lm_study, tmp_path)


def rows_of(folder, config, split="train"):
    """Quicker than `load_dataset`, by the same card."""
    configs = Card.parse((folder / "README.md").read_text()).metadata["configs"]
    (files,) = (each["data_files"] for each in configs if each["config_name"] == config)
    (path,) = (each["path"] for each in files if each["split"] == split)
    return pyarrow.parquet.read_table(folder / path).to_pylist()


def test_a_matrix_with_sizes_strengths_and_a_user_s_function(inflection_study, words, tmp_path):
    (tmp_path / "mine.py").write_text(
        "def shout(rows, rng):\n    return [r | {'form': r['form'].upper()} for r in rows]"
    )
    (tmp_path / "ru.tsv").write_text(
        "".join(f"дом{'а' * n}\tдом{'у' * n}\tN;SG\n" for n in range(9))
    )
    target = {key: value for key, value in inflection_study.pop("target").items() if key != "name"}
    study = inflection_study | {
        "targets": {"Old Spanish": target, "pt": {"train": str(words / "pt.tsv")}},
        "sources": {"pt": str(words / "pt.tsv"), "ru": str(tmp_path / "ru.tsv")},
        "source_size": [4, 8],
        "conditions": ["none", "original", "romanize", "l-ciph:0.5", "loud", "l-emb:0.5"],
        "perturbations": {"loud": f"{tmp_path / 'mine.py'}:shout"},
        "seeds": [1],
    }
    folder = tmp_path / "data"
    names = hf_xfer.dataset(study, folder)
    assert len(names) == 2 + 3 * 2 * 5 and not any(name.startswith("pt-pt") for name in names)

    def source(condition, size=8):
        rows = rows_of(folder, f"Old_Spanish-ru-40-{condition}-{size}")
        assert [row["language"] for row in rows] == ["Old Spanish"] * 40 + ["ru"] * size
        return rows[40:]

    forms = [row["form"] for row in source("original")]
    assert [row["form"] for row in source("loud")] == [form.upper() for form in forms]
    assert all(row["form"].startswith("dom") for row in source("romanize", 4))
    cipher = json.loads((folder / "Old_Spanish-ru-40-l-ciph_0.5-8/cipher.json").read_text())
    table = str.maketrans(cipher["letters"])
    assert [row["form"] for row in source("l-ciph_0.5")] == [f.translate(table) for f in forms]
    rows = rows_of(folder, "Old_Spanish-pt-40-l-emb_0.5-8")[40:]
    symbols = {each for row in rows for each in row["output_symbols"] if each[0].isalpha()}
    assert {symbol.endswith("@pt") for symbol in symbols} == {True, False}

    card = (folder / "README.md").read_text()
    assert not card_errors(card) and str(tmp_path) not in card
    for words_of_the_card in (
        "Targets: Old Spanish, pt",
        "source: 4, 8",
        "50%",
        "shout",
        "romanis",
    ):
        assert words_of_the_card in card
    example = json.loads((folder / "dataset.json").read_text())["example"]
    assert example in card and len(load_dataset(str(folder), example, split="train")) == 48


def test_recipes_with_and_without_a_word_list_get_their_own_text(lm_study, tmp_path_factory):
    recipes = ["lstm", f"hf:{tiny_gpt2(tmp_path_factory.mktemp('models') / 'gpt2')}"]
    lm_study |= {
        "recipe": recipes,
        "conditions": ["joint"],
        "training": {"lstm": {"vocab_size": 5}},
    }
    folder = tmp_path_factory.mktemp("data")
    assert hf_xfer.dataset(lm_study, folder)[:3] == [
        "fr-1000-joint",
        "fr-1000-joint-recipe_lstm",
        "fr-1000-joint-recipe_hf_gpt2",
    ]
    closed, whole = (
        [word for row in rows_of(folder, name) for word in row["text"].split()]
        for name in ("fr-1000-joint", "fr-1000-joint-recipe_hf_gpt2")
    )
    assert len(closed) == len(whole) and {"<unk>", "fr:<unk>"} <= {*closed}
    assert {"gatto", "chat"} <= {*whole} and not any(":" in w or "<" in w for w in whole)


@pytest.mark.parametrize("is_old", [False, True])
def test_edits_to_the_card_survive_writing_again_and_pushing(
    hub, inflection_study, words, format_1, tmp_path, monkeypatch, is_old
):
    folder = format_1 / "dataset" if is_old else tmp_path / "data"
    if not is_old:
        hf_xfer.dataset(inflection_study, folder)
    hf_xfer.push(folder, "me/data")
    path = folder / "README.md"
    text = path.read_text().replace("- unknown", "- mit").replace("## Fields", "Mine.\n\n## Fields")
    path.write_text(text)
    inflection_study |= {"sources": {"gl": str(words / "portuguese.tsv")}, "conditions": ["t-ciph"]}
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("hf_xfer.hub.export._write_parquet", lambda path, rows: 1 / 0)
        hf_xfer.dataset(inflection_study, folder)
    assert not path.exists()
    hf_xfer.dataset(inflection_study, folder)
    hf_xfer.push(folder, "me/data")
    files = hub.files("me/data", "dataset")
    card = files["README.md"].decode()
    assert "- mit" in card and "Mine." in card and '("me/data", "gl-40-t-ciph")' in card
    assert "portuguese.tsv" in card and "pt.tsv" not in card and "`l-ciph`" not in card
    assert not [name for name in (*files, *os.listdir(folder)) if name.startswith("pt-")]


def test_an_unedited_card_in_format_1_leaves_no_trace(inflection_study, format_1, tmp_path):
    inflection_study["target"]["name"] = "spanish"
    for parent in (format_1, tmp_path):
        hf_xfer.dataset(inflection_study, parent / "dataset")
    renewed, new = (parent / "dataset" / "README.md" for parent in (format_1, tmp_path))
    assert renewed.read_text() == new.read_text()


def test_wikipedia_s_licence_is_put_right_in_a_card_in_format_1():
    row = "| hf:wikimedia/wikipedia:20231101.it | Wikipedia's contributors | {} |\n"
    old = Card({"license": ["cc-by-nc-4.0", "cc-by-sa-4.0"]}, row.format("cc-by-sa-4.0"))
    licences = ["cc-by-nc-4.0", "cc-by-sa-3.0", "gfdl"]
    new = Card({"license": licences}, row.format("cc-by-sa-3.0, gfdl"))
    assert current_card(str(old)) == str(new)
    own = str(Card({"license": ["cc-by-sa-4.0"]}, "My own rows.\n"))
    assert current_card(own) == own


@pytest.mark.parametrize("preset", sorted(path.stem for path in PRESETS.glob("*.yaml")))
def test_the_presets_cards_are_current(preset):
    """`scripts/write_dataset_cards.py` renews them."""
    card = (Path(__file__).parents[2] / "dataset_cards" / f"{preset}.md").read_text("utf-8")
    assert card == dataset_card(describe(load_study(preset)), preset)
    assert ("non-commercial" in card) == preset.startswith("dhar")
