"""Pushing and loading by id, with the real clients against a loopback server."""

import json
import shutil

import pytest
from helpers import cli, python_blocks, run_without_package, write_study
from huggingface_hub import ModelCard

import hf_xfer


def card_code(hub, kind, name, path="README.md"):
    return python_blocks(hub.files(name, kind)[path].decode())[0]


def test_pushed_models_load_by_id_without_the_package(
    hub, paper_model, best_model, language_model, tmp_path
):
    folder = shutil.copytree(best_model, tmp_path / "copy")
    (folder / "secret.py").write_text("stray")
    models = {"me/best": folder, "me/paper": paper_model, "me/lm": language_model}
    for name, model in models.items():
        cli("push", model, name, *["--public"] * (name == "me/lm"), env=hub.env)
    assert [each.private for each in hub.repositories.values()] == [True, True, False]
    files = hub.files("me/best")
    assert not {"secret.py", "training.json", ".lock"} & files.keys()
    assert not any(str(tmp_path.parent).encode() in content for content in files.values())

    blocks = [card_code(hub, "model", name) for name in models]
    assert all(len(block.splitlines()) <= 5 for block in blocks)
    example = json.loads(files["record.json"])["example"]
    blocks.append(
        "from transformers import pipeline\n"
        f"print(pipeline('inflection', 'me/best', trust_remote_code=True)(*{example})['form'])"
    )
    best, paper, text, piped = run_without_package("\n".join(blocks), env=hub.env).splitlines()
    assert best == piped == hf_xfer.inflect(best_model, [example])[0].form
    assert paper == hf_xfer.inflect(paper_model, [example])[0].form
    assert text.endswith(".")
    assert "training" in cli("paradigm", "me/best", example[0], env=hub.env).stdout


def test_a_local_card_loads_its_folder_and_lists_its_results(best_model):
    card = ModelCard.load(best_model / "README.md")
    record = json.loads((best_model / "record.json").read_text())
    assert card.data.eval_results[0].metric_value == pytest.approx(record["dev_accuracy"])
    output = run_without_package(python_blocks(card.text)[0], cwd=best_model.parent)
    assert output.strip() == hf_xfer.inflect(best_model, [record["example"]])[0].form


def test_a_pushed_data_set_loads_by_id_without_the_package(hub, inflection_study, tmp_path):
    hf_xfer.dataset(inflection_study, tmp_path / "data")
    cli("push", tmp_path / "data", "me/data", env=hub.env)
    code = "import datasets; datasets.config.USE_PARQUET_EXPORT = False\n"
    code += card_code(hub, "dataset", "me/data") + "print(*splits.num_rows.values())"
    assert run_without_package(code, env=hub.env) == "140 20 30\n"


def test_a_study_needs_a_token_first_and_survives_a_failed_upload(hub, inflection_study, tmp_path):
    study = write_study(inflection_study | {"conditions": ["original"], "seeds": [1]}, tmp_path)
    command = ["study", study, "--out", tmp_path / "out", "--push-to-hub", "me/study"]
    assert "token" in cli(*command, env=hub.env | {"HF_TOKEN": ""}, status=2).stderr
    assert not (tmp_path / "out").exists()
    hub.commits_left = 0
    assert "hf-xfer push" in cli(*command, env=hub.env, status=2).stderr
    hub.commits_left = 9
    cli("push", tmp_path / "out", "me/study", env=hub.env)
    assert {"report.html", "results.jsonl", "report/table-accuracy.tex"} <= hub.files(
        "me/study"
    ).keys()
    code = card_code(hub, "model", "me/study", "runs/pt-40-original-seed1/README.md")
    assert run_without_package(code, env=hub.env).endswith("\n")
