import re

import pytest
from helpers import SMALL_PAPER, python_blocks
from hub_rules import card_errors
from huggingface_hub import ModelCard

import hf_xfer
from hf_xfer.hub.cards import hub_slug, model_card
from hf_xfer.studies.records import Record, read_record

NAMES = ["Old Spanish", "español", "K'iche'", "русский", "हिन्दी", "a/b/c", "!", "<b>`x`|"]


def changed(folder, **fields):
    return Record.model_validate(read_record(folder, Record).as_json() | fields)


def test_a_local_card_loads_its_folder_and_lists_its_results(best_model, monkeypatch, capsys):
    card, record = ModelCard.load(best_model / "README.md"), read_record(best_model, Record)
    assert card.data.eval_results[0].metric_value == pytest.approx(record.dev_accuracy, abs=1e-4)
    assert record.descriptions.condition in card.text
    monkeypatch.chdir(best_model.parent)
    exec(python_blocks(card.text)[0])
    assert capsys.readouterr().out.strip() == hf_xfer.inflect(best_model, [record.example])[0].form


@pytest.mark.parametrize("name", NAMES)
def test_the_hub_takes_a_card_for_any_language(format_1, name):
    text = model_card(changed(format_1 / "best", target=name, languages=[name]), "model")
    assert not card_errors(text)
    card = ModelCard(text)
    assert card.data.eval_results[0].dataset_name == name and "<b>" not in card.text


def test_slugs_are_readable_and_distinct():
    slugs = list(map(hub_slug, NAMES))
    assert slugs[:3] == ["Old-Spanish", "espanol", "K-iche"] and len(set(slugs)) == len(NAMES)


def test_a_card_in_format_1_is_put_right_on_its_way_up(hub, format_1):
    path = format_1 / "best" / "README.md"
    path.write_text(path.read_text().replace("type: es", "type: Old Spanish") + "Mine.\n")
    assert card_errors(path.read_text())
    hf_xfer.push(format_1 / "best", "me/model")
    card = hub.files("me/model")["README.md"].decode()
    assert "type: Old-Spanish" in card and card.endswith("Mine.\n") and "lexicon" not in card


def test_the_hub_s_refusal_of_a_card_is_passed_on(hub, format_1):
    path = format_1 / "best" / "README.md"
    path.write_text(path.read_text().replace("---\n", "---\nlicense: do as you like\n", 1))
    with pytest.raises(hf_xfer.UserError, match=r"Invalid metadata.*do as you like"):
        hf_xfer.push(format_1 / "best", "me/model")


def test_credits_give_each_origin_its_own_licence(format_1):
    origins = ["hf:wikimedia/wikipedia:20231101.it", "hf:wikimedia/wikipedia-x", "hf:folder"]
    card = ModelCard(model_card(changed(format_1 / "lm", origins=origins), "model"))
    licences = dict(re.findall(r"^\| (hf:\S+) .*\| (.*) \|$", card.text, re.MULTILINE))
    assert [licences[each] for each in origins] == ["cc-by-sa-3.0, gfdl", "unknown", "unknown"]
    assert "shared tasks" not in card.text
    assert card.data.datasets == ["wikimedia/wikipedia", "wikimedia/wikipedia-x"]


def test_a_fine_tuned_model_names_its_base_and_needs_no_code(format_1):
    facts = {"base_model": "google/byt5-small", "prompt": "{language}: {lemma} {tags} ="}
    record = changed(format_1 / "best", model_files=["config.json"], **facts)
    card = ModelCard(model_card(record, "model"))
    assert card.data.base_model == "google/byt5-small"
    assert "custom_code" not in card.data.tags and "trust" not in card.text


def test_edits_outlive_training_again(words, tmp_path):
    options = {"dev": words / "dev.tsv", "recipe": "paper", "epochs": 1, **SMALL_PAPER}
    rows = (words / "es.tsv").read_text().splitlines(keepends=True)
    path, own = tmp_path / "out" / "README.md", tmp_path / "es.tsv"
    own.write_text("".join(rows[:50]))
    hf_xfer.train_inflection(own, path.parent, **options)
    path.write_text(path.read_text().replace("## Results", "Thanks.\n\n## Results"))
    own.write_text("".join(rows))
    record = hf_xfer.train_inflection(own, path.parent, **options)
    card = ModelCard.load(path)
    assert "Thanks." in card.text and "60 target rows" in card.text and "50 t" not in card.text
    scores = [each.metric_value for each in card.data.eval_results]
    assert scores == pytest.approx([record["dev_accuracy"], record["dev_edit_distance"]], abs=1e-4)
