import csv
import html.parser
import json
import os
import random
import shutil

import pytest
from helpers import run

import hf_xfer

HOSTILE = "=<img src=x>$_&|\\x%"


@pytest.fixture(scope="module")
def hostile_report(words, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hostile")
    rows = ["<script>alert(1)</script>\tكِتَاب\tN;<B>\n", "किताब\t=1+1\tN;PL\n", "a_b\t50%$\tN;SG\n"]
    (folder / "words.tsv").write_text("".join(rows), "utf-8")
    study = {
        "task": "inflection",
        "target": {
            "name": "<b>t</b>",
            "train": words / "es.tsv",
            **dict.fromkeys(("dev", "test"), folder / "words.tsv"),
        },
        "sources": {HOSTILE: words / "pt.tsv"},
        "conditions": ["none", "original", "l-emb"],
        "training": {"epochs": 1, "hidden_size": 4, "embedding_size": 4},
    }
    return hf_xfer.study(study, folder / "out")


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text.append(data)


def test_users_text_stays_text_in_every_format(hostile_report):
    page, files = (
        Page(hostile_report.page.read_text("utf-8")),
        hostile_report.page.parent / "report",
    )
    assert not {"script", "b"} & {tag for tag, _ in page.tags}
    assert all(each["src"].startswith("data:") for _, each in page.tags if "src" in each)
    assert {HOSTILE, "<script>alert(1)</script>", "كِتَاب"} <= set(page.text)
    assert r"=&lt;img src=x&gt;\$\_&amp;\|\\x%" in (files / "table-accuracy.md").read_text()
    latex = r"=\textless{}img src=x\textgreater{}\$\_\&\textbar{}\textbackslash{}x\%"
    assert latex in (files / "table-accuracy.tex").read_text()
    assert (
        next(csv.reader((files / "table-accuracy.csv").read_text().splitlines()))[-1]
        == f"'{HOSTILE}"
    )
    assert (files / "figure-accuracy.pdf").read_bytes().startswith(b"%PDF")
    assert "too small to tell: one seed" in hostile_report.findings[0]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_opens_without_errors_or_requests(hostile_report, tmp_path):
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --enable-logging=stderr --dump-dom"
    flags += " --no-sandbox" if os.geteuid() == 0 else ""
    command = [
        "chromium",
        *flags.split(),
        f"--user-data-dir={tmp_path}",
        hostile_report.page.as_uri(),
    ]
    result = run(command, timeout=120)
    # The page's policy forbids every request, and Chromium logs each attempt to the console.
    assert "default-src 'none'" in result.stdout and "Signature" in result.stdout
    assert "CONSOLE" not in result.stderr


def test_planted_mechanisms_are_named_and_absent_ones_are_not(hostile_report, tmp_path):
    manifest = json.loads((hostile_report.page.parent / "study.json").read_text())
    truth = {"none": 0.1, "matched": 0.1, "copy": 0.1, "l-emb": 0.1, "t-emb": 0.3, "original": 0.6}
    rng, records = random.Random(0), []
    for condition, accuracy in truth.items():
        for seed in range(5):
            outcomes = "".join(str(int(rng.random() < accuracy)) for _ in range(500))
            cell = {"condition": condition, "seed": seed, "id": f"{condition}{seed}"}
            cell["source"] = "none" if condition in {"none", "matched", "copy"} else "ca"
            cell["source_size"] = 0 if condition == "none" else 100
            scores = {"test_outcomes": outcomes, "test_accuracy": outcomes.count("1") / 500}
            records.append(hostile_report.records[0] | cell | scores)
    (tmp_path / "study.json").write_text(json.dumps(manifest | {"runs": []}))
    (tmp_path / "results.jsonl").write_text("\n".join(map(json.dumps, records)))
    transfer, mechanisms, *_ = hf_xfer.report(tmp_path).findings
    assert "adding ca at equal updates helps" in transfer
    assert "tag-specific transformations" in mechanisms
    assert not any(name in mechanisms for name in ("copying", "regularisation", "more updates"))
