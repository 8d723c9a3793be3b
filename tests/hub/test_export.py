import json
from pathlib import Path

import pytest
from datasets import load_dataset
from helpers import trainer_for

import hf_xfer
from hf_xfer.hub.cards import dataset_card
from hf_xfer.hub.export import describe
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


@pytest.mark.parametrize("preset", sorted(path.stem for path in PRESETS.glob("*.yaml")))
def test_the_presets_cards_are_current(preset):
    """`scripts/write_dataset_cards.py` renews them."""
    card = (Path(__file__).parents[2] / "dataset_cards" / f"{preset}.md").read_text("utf-8")
    assert card == dataset_card(describe(load_study(preset)), preset)
    assert ("non-commercial" in card) == preset.startswith("dhar")
