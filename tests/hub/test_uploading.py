"""Pushing and loading by id, with the real clients against a loopback server."""

import json

import pytest
from helpers import cli, python_blocks, run_without_package
from hub_server import READ_TOKEN

import hf_xfer
from hf_xfer.hub.uploading import check_can_push, send


def card_code(hub, name, kind="model"):
    return python_blocks(hub.files(name, kind)["README.md"].decode())[0]


def test_what_is_pushed_loads_by_id_without_the_package(
    hub, paper_model, best_model, language_model, inflection_study, tmp_path
):
    models = {"me/best": best_model, "me/paper": paper_model, "me/lm": language_model}
    for name, model in models.items():
        assert hf_xfer.push(model, name.removeprefix("me/")) == f"{hub.url}/{name}"
    hf_xfer.dataset(inflection_study, tmp_path / "data")
    hf_xfer.push(tmp_path / "data", "me/data", public=True)
    assert [each.private for each in hub.repositories.values()] == [True, True, True, False]

    blocks = [card_code(hub, name) for name in models]
    assert all(len(block.splitlines()) <= 5 for block in blocks)
    best, paper, _ = (json.loads(hub.files(name)["record.json"]) for name in models)
    blocks += [
        "from transformers import pipeline",
        "inflect = pipeline('inflection', 'me/best', trust_remote_code=True)",
        f"print(inflect(*{best['example']})['form'])",
        "import datasets; datasets.config.USE_PARQUET_EXPORT = False",
        card_code(hub, "me/data", "dataset") + "print(*splits.num_rows.values())",
    ]
    lines = run_without_package("\n".join(blocks), env=hub.env).splitlines()
    assert lines[0] == lines[3] == hf_xfer.inflect(best_model, [best["example"]])[0].form
    assert lines[1] == hf_xfer.inflect(paper_model, [paper["example"]])[0].form
    assert lines[2].endswith(".") and lines[4] == "140 20 30"


def test_the_command_takes_both_flags(hub, format_1):
    result = cli("push", format_1 / "best", "me/model", "--public", "--with-data", env=hub.env)
    assert result.stdout == f"{hub.url}/me/model\n"
    assert "lexicon.json" in hub.files("me/model")
    assert not hub.repositories["model", "me/model"].private


@pytest.mark.parametrize(("name", "kind"), [("best", "model"), ("dataset", "dataset")])
@pytest.mark.parametrize("repo_id", ["me/there", "there"])
@pytest.mark.parametrize("is_public", [True, False])
def test_an_existing_repository_must_be_what_the_user_expects(
    hub, format_1, name, kind, repo_id, is_public
):
    repository = hub.create("me/there", kind=kind, private=not is_public)
    with pytest.raises(hf_xfer.UserError, match=f"is {'public' if is_public else 'private'}"):
        hf_xfer.push(format_1 / name, repo_id, public=not is_public)
    assert not any(b"/preupload/" in piece for piece in hub.received)
    hf_xfer.push(format_1 / name, repo_id, public=is_public)
    assert "README.md" in repository.files


@pytest.mark.parametrize(
    ("token", "repo_id", "message"),
    [
        ("", "me/new", "needs a Hub token"),
        ("hf_expired", "me/new", "does not accept"),
        (READ_TOKEN, "me/new", "only read"),
        (None, "me/a/b", "not a Hub id"),
        (None, "me/open", "is public"),
    ],
)
def test_a_refusal_comes_before_training(
    hub, inflection_study, words, tmp_path, monkeypatch, token, repo_id, message
):
    hub.create("me/open", private=False)
    if token is not None:
        monkeypatch.setenv("HF_TOKEN", token)
    with pytest.raises(hf_xfer.UserError, match=message):
        hf_xfer.study(inflection_study, tmp_path / "out", push_to_hub=repo_id)
    with pytest.raises(hf_xfer.UserError, match=message):
        hf_xfer.train_inflection(words / "es.tsv", tmp_path / "out", push_to_hub=repo_id)
    assert not (tmp_path / "out").exists()


def test_a_space_is_made_and_kept_up_to_date(hub):
    name, card = check_can_push("page", public=False, repo_type="space"), {"README.md": b"Hello."}
    for file in ("old.py", "app.py"):
        url = send(card | {file: b"code"}, name, public=False, repo_type="space")
    assert url == f"{hub.url}/spaces/me/page" and hub.repositories["space", name].private
    assert [path for path in hub.files(name, "space") if path.endswith(".py")] == ["app.py"]
