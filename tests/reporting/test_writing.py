"""A large report with awkward names, in LaTeX and in a browser."""

import csv
import shutil

import numpy as np
import pytest
from helpers import CHROMIUM, run
from made_up_results import inflection_study, place
from playwright.sync_api import sync_playwright

import hf_xfer

TARGETS = ["العربية", "हिन्दी", "Old_Spanish 100%"]
SOURCES = ["اردو", "=1+1", "<script>alert(1)</script>", "русский", "northern-sami", "K'iche' & co"]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    rng, conditions = np.random.default_rng(0), ["none", "copy", "original", "l-ciph"]
    truth = {
        place(condition, source, 1000, target): rng.uniform(0.2, 0.8)
        for target in TARGETS
        for source in SOURCES
        for condition in conditions
    }
    return hf_xfer.report(inflection_study(tmp_path_factory.mktemp("awkward"), truth))


def test_csv_files_have_plain_numbers_and_no_formulas(report):
    paths = list(report.page.parent.glob("report/*.csv"))
    cells = {
        cell for p in paths for line in csv.reader(p.open(encoding="utf-8-sig")) for cell in line
    }
    assert "'=1+1" in cells and not [cell for cell in cells if cell[:1] == "=" or "±" in cell]


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
def test_every_table_fits_a_two_column_paper(report, engine, tmp_path):
    if not shutil.which(engine):
        pytest.skip(f"needs {engine}")
    tables = [path.read_text("utf-8") for path in sorted(report.page.parent.glob("report/*.tex"))]
    assert all(r"\label{" in table for table in tables)
    start = r"""\documentclass[11pt,twocolumn]{article}\usepackage{booktabs}
    \setlength{\textwidth}{455pt}\setlength{\columnsep}{17pt}\setlength{\textheight}{700pt}
    \begin{document}"""
    paper = start + "\nText.\\clearpage\n".join(tables) + r"\end{document}"
    (tmp_path / "paper.tex").write_text(paper, "utf-8")
    log = run([engine, "-halt-on-error", "paper.tex"], cwd=tmp_path, errors="replace").stdout
    assert "Overfull" not in log and "Float too large" not in log and "multiply defined" not in log


@pytest.mark.slow
@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
@pytest.mark.parametrize("width", [1280, 360])
def test_the_page_fits_the_screen_and_shows_names_as_text(report, width):
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page(viewport={"width": width, "height": 800})
        page.goto(report.page.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert SOURCES[2] in page.inner_text("body") and not page.locator("script").count()
