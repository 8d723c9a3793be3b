"""The manual's code runs, its links lead somewhere, and the package installs."""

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


def test_python_examples_run(
    best_model, language_model, inflection_study, words, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(best_model, "spanish")
    shutil.copytree(language_model, "italian")
    hf_xfer.dataset(
        inflection_study | {"sources": {"catalan": words / "pt.tsv"}, "target_sizes": [50]},
        "splits",
    )
    blocks = [block for page in PAGES for block in python_blocks(page.read_text("utf-8"))]
    assert len(blocks) >= 5
    for block in blocks:
        exec(block, {})


def test_study_examples_are_valid(tmp_path):
    text = (ROOT / "docs" / "studies.md").read_text("utf-8") + (
        ROOT / "docs" / "language-models.md"
    ).read_text("utf-8")
    tasks = []
    for block in re.findall(r"```yaml\n(.*?)```", text, re.DOTALL):
        for name in re.findall(r"[\w.-]+\.(?:tsv|xz|tab|conllu)", block):
            (tmp_path / name).touch()
        (tmp_path / "study.yaml").write_text(block, "utf-8")
        tasks.append(load_study(tmp_path / "study.yaml").task)
    assert set(tasks) == {"inflection", "lm"}


def test_links_lead_to_files():
    for page in PAGES:
        for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / link).exists(), f"{page.name}: {link}"


@pytest.mark.parametrize(
    "study", sorted(path.parent.name for path in ROOT.glob("results/*/study.json"))
)
def test_published_tables_are_rebuilt_from_their_records(study, tmp_path):
    folder = shutil.copytree(ROOT / "results" / study, tmp_path / study)
    table = [line for line in hf_xfer.report(folder).table.splitlines() if line.startswith("|")]
    assert "\n".join(table) in (ROOT / "docs" / "results.md").read_text("utf-8")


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
    assert "adding portuguese helps" in result.stdout
