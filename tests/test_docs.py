"""The manual's code runs, its links lead somewhere, and the package installs."""

import doctest
import os
import re
import shutil
import site
import sys
from pathlib import Path

import pytest
from helpers import python_blocks, run

import hf_xfer
from hf_xfer.tasks import load_study

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.fixture(scope="module")
def readers_folder(best_model, language_model, words, texts, tmp_path_factory):
    """The files that the manual's examples speak of."""
    folder = tmp_path_factory.mktemp("manual")
    shutil.copytree(best_model, folder / "spanish")
    shutil.copytree(language_model, folder / "italian")
    shutil.copy(texts / "it.txt", folder)
    for name, own in {"es": "es", "es-dev": "dev", "es-test": "test", "ca": "pt"}.items():
        shutil.copyfile(words / f"{own}.tsv", folder / f"{name}.tsv")
    study = {
        "task": "inflection",
        "target": {"name": "spanish", "train": folder / "es.tsv", "dev": folder / "es-dev.tsv"},
        "sources": {"catalan": folder / "ca.tsv"},
        "target_sizes": [50],
        "conditions": ["l-ciph"],
    }
    hf_xfer.dataset(study, folder / "splits")
    return folder


@pytest.mark.xdist_group("manual")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if python_blocks(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_python_examples_print_what_they_show(page, readers_folder, monkeypatch, capsys):
    """A comment on the lines after a `print` is its output. `...` in it stands for anything."""
    monkeypatch.chdir(readers_folder)
    names = {}
    for block in python_blocks(page.read_text("utf-8")):
        exec(block, names)
        shown = "".join(re.findall(r"^print\(.*\n((?:#.*\n)*)", block, re.MULTILINE))
        expected = re.sub(r"(?m)^# ?", "", shown)
        assert ("print(" in block) == bool(expected), f"show the output of:\n{block}"
        printed, flags = capsys.readouterr().out, doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert doctest.OutputChecker().check_output(expected, printed, flags), printed


def test_study_examples_are_valid(tmp_path):
    text = "".join(page.read_text("utf-8") for page in PAGES)
    tasks = []
    for block in re.findall(r"```yaml\n(task:.*?)```", text, re.DOTALL):
        for name in re.findall(r"[\w.-]+\.(?:tsv|txt|xz|tab|conllu|py)", block):
            (tmp_path / name).touch()
        (tmp_path / "study.yaml").write_text(block, "utf-8")
        tasks.append(load_study(tmp_path / "study.yaml").task)
    assert set(tasks) == {"inflection", "lm"}


def test_links_lead_to_files_and_headings():
    for page in PAGES:
        for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text("utf-8")):
            file, _, anchor = link.partition("#")
            path = page.parent / file if file else page
            assert path.exists(), f"{page.name}: {link}"
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8").lower())
                anchors = [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
                assert anchor in anchors, f"{page.name}: {link}"


@pytest.mark.parametrize(
    "study", sorted(path.parent.name for path in ROOT.glob("results/*/study.json"))
)
def test_published_tables_are_rebuilt_from_their_records(study, tmp_path):
    folder = shutil.copytree(ROOT / "results" / study, tmp_path / study)
    table = [line for line in hf_xfer.report(folder).table.splitlines() if line.startswith("|")]
    assert "\n".join(table) in (ROOT / "docs" / "results.md").read_text("utf-8")


def test_the_accuracies_of_best_are_those_of_its_records():
    table = run([sys.executable, ROOT / "scripts" / "compare_published.py"]).stdout
    assert "CoNLL" in table and table in (ROOT / "docs" / "inflectors.md").read_text("utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_runs_the_demo(origin, tmp_path):
    run(["git", "clone", ROOT, tmp_path / "clone"])
    requirement = f"git+{(tmp_path / 'clone').as_uri()}"
    if origin == "wheel":
        run([sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, tmp_path / "clone"])
        (requirement,) = tmp_path.glob("*.whl")
    run(
        [
            sys.executable,
            "-m",
            "pip",
            "install",
            "--no-deps",
            "--target",
            tmp_path / "site",
            requirement,
        ]
    )
    # -S leaves out the checkout's own editable install; the dependencies come from this
    # environment.
    env = {
        "PYTHONPATH": os.pathsep.join([str(tmp_path / "site"), *site.getsitepackages()]),
        "OMP_NUM_THREADS": "2",
    }
    result = run(
        [sys.executable, "-S", tmp_path / "site" / "bin" / "hf-xfer", "demo"], env=env, cwd=tmp_path
    )
    assert "spanish gains most from portuguese" in result.stdout
