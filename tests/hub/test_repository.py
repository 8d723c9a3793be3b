"""Pushing to a repository that already holds something."""

import json
import shutil

import huggingface_hub
import pytest
from helpers import python_blocks
from hub_server import files_of

import hf_xfer

RUN = "runs/pt-20-l-ciph-seed1"


def change(hub, name, files, kind="model"):
    """A commit from the Hub's own pages."""
    hub.repositories[kind, name].add(hub.files(name, kind) | files)


def append(path, text):
    path.write_text(path.read_text() + text)


@pytest.fixture
def no_report(monkeypatch):
    monkeypatch.setattr("hf_xfer.api.pushing.report_without_data", lambda folder, out: None)


def test_our_stale_files_are_removed_and_no_others(hub, format_1, caplog):
    hf_xfer.push(format_1 / "best", "me/model", with_data=True)
    change(hub, "me/model", {"notes.txt": b"mine", "cipher.json": b"mine too"})
    (format_1 / "best" / "predictions.tsv").unlink()
    before = hub.files("me/model").keys()
    hf_xfer.push(format_1 / "best", "me/model", with_data=True)
    assert before - hub.files("me/model").keys() == {"predictions.tsv"}
    assert "history of me/model still has" in caplog.text


def test_the_rows_that_the_first_release_pushed_are_removed(hub, format_1, no_report):
    files = files_of(format_1 / "study")
    others = {"report/table-errors.csv": b"rows", f"{RUN}/gru.py": b"", "README.md": b"Old."}
    hub.create("me/study", files | others | {"notes.txt": b"mine", "plot.py": b"mine"})
    hf_xfer.push(format_1 / "study", "me/study")
    rows = {f"{RUN}/{name}" for name in ("lexicon.json", "predictions.tsv", "analysis.json")}
    (before, *_) = hub.repositories["model", "me/study"].commits.values()
    gone = before.keys() - hub.files("me/study").keys()
    assert gone == rows | {"report/table-errors.csv", f"{RUN}/gru.py"}
    assert b"Old." not in hub.files("me/study")["README.md"]


def test_a_model_does_not_replace_a_study(hub, format_1):
    hub.create("me/study", {"study.json": b"{}"})
    with pytest.raises(hf_xfer.UserError, match="holds a study"):
        hf_xfer.push(format_1 / "best", "me/study")


def test_a_large_study_goes_in_small_commits_and_carries_on(hub, format_1, no_report):
    folder = format_1 / "study"
    record = json.loads((folder / RUN / "record.json").read_text())
    for seed in range(2, 25):
        copy = shutil.copytree(folder / RUN, folder / "runs" / f"seed{seed}")
        (copy / "record.json").write_text(json.dumps(record | {"id": copy.name, "seed": seed}))
    hub.commits_left = 2
    with pytest.raises(hf_xfer.UserError, match=r"429.*hf-xfer push"):
        hf_xfer.push(folder, "me/study")
    arrived = hub.files("me/study").keys() - {".hf-xfer.json"}
    assert len(arrived) > 100 and "README.md" not in arrived

    hub.commits_left = 1
    hf_xfer.push(folder, "me/study")
    hub.received = []
    hf_xfer.push(folder, "me/study")  # with no commit left, so nothing may have changed
    assert sum(name.endswith(".safetensors") for name in hub.files("me/study")) == 24
    assert not any(b"/preupload/" in piece for piece in hub.received)


def test_rows_from_a_push_that_broke_off_are_removed_too(hub, format_1, no_report, monkeypatch):
    monkeypatch.setattr("hf_xfer.hub.repository._FILES_IN_A_COMMIT", 2)
    hf_xfer.push(format_1 / "best", "me/model")
    clean, hub.commits_left = hub.files("me/model").keys(), 2
    with pytest.raises(hf_xfer.UserError, match="429"):
        hf_xfer.push(format_1 / "best", "me/model", with_data=True)
    assert "lexicon.json" in hub.files("me/model") or "analysis.json" in hub.files("me/model")
    hub.commits_left = 9
    hf_xfer.push(format_1 / "best", "me/model")
    assert hub.files("me/model").keys() == clean


def test_a_study_card_downloads_no_model_and_a_download_pushes_again(
    hub, format_1, tmp_path, monkeypatch, capsys
):
    (format_1 / "study" / RUN / "gru.py").write_text("# code")
    hf_xfer.push(format_1 / "study", "me/study")
    monkeypatch.chdir(tmp_path)
    exec(python_blocks(hub.files("me/study")["README.md"].decode())[0])
    assert "l-ciph" in capsys.readouterr().out
    assert set(hub.downloaded) == {"study.json", "results.jsonl"}

    hf_xfer.push(huggingface_hub.snapshot_download("me/study", local_dir="whole"), "me/again")
    assert hub.files("me/again").keys() == hub.files("me/study").keys()
    assert (
        f'("me/again", subfolder="{RUN}", t' in hub.files("me/again")[f"{RUN}/README.md"].decode()
    )


def test_edits_to_a_study_s_cards_survive_wherever_they_were_made(hub, format_1, no_report):
    folder, run_card = format_1 / "study", f"{RUN}/README.md"
    hub.create("me/study", {"README.md": b"---\nlicense: mit\n---\nMade on the Hub.\n"})
    append(folder / run_card, "A run, here.\n")
    hf_xfer.push(folder, "me/study")
    append(folder / "README.md", "The study, here.\n")
    files = hub.files("me/study")
    edits = {"README.md": files["README.md"].replace(b"# A saved", b"# There: a saved")}
    change(hub, "me/study", edits | {run_card: files[run_card] + b"A run, there.\n"})
    copy = shutil.copytree(folder / RUN, folder / "runs" / "a")
    record = json.loads((copy / "record.json").read_text())
    (copy / "record.json").write_text(json.dumps(record | {"id": "a", "seed": 2}))
    for _ in range(2):
        hf_xfer.push(folder, "me/study")
        card = hub.files("me/study")["README.md"].decode()
        kept = ("license: mit", "Made on the Hub.", "The study, here.", "# There: a", "runs: 2")
        assert [card.count(each) for each in kept] == [1] * 5 and "runs: 1" not in card
        assert hub.files("me/study")[run_card].endswith(b"A run, here.\nA run, there.\n")
