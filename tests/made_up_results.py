"""Study folders with made-up records, whose true scores are known. Nothing is trained."""

import csv
import io
import json
from typing import NamedTuple

import numpy as np

from hf_xfer.api.reporting import read_content
from hf_xfer.reporting.tables import as_csv
from hf_xfer.studies.records import read_manifest

CONTROLS = ("none", "matched", "copy")


class Place(NamedTuple):
    condition: str
    source: str
    source_size: int
    target: str
    target_size: int
    recipe: str


def place(condition, source="ca", source_size=1000, target="es", target_size=50, recipe="paper"):
    source = "none" if condition in CONTROLS else source
    return Place(
        condition, source, source_size * (condition != "none"), target, target_size, recipe
    )


def _text(outcomes):
    return (outcomes.astype(np.uint8) + ord("0")).tobytes().decode()


def _record(task, cell, seed):
    return {
        **cell._asdict(),
        "id": "-".join(map(str, [*cell, seed])),
        "seed": seed,
        "variant": {},
        "format_version": 2,
        "status": "finished",
        "task": task,
        "revision": 1,
        "descriptions": {"recipe": "A made-up model.", "condition": f"rows of {cell.condition}"},
        "settings": {"epochs": 3},
        "updates": cell.target_size + cell.source_size,
        "seconds": 1.0,
        "device": "cpu",
        "origins": [],
        "signature": "",
        "versions": {"hf-xfer": "0"},
    }


def _write(folder, task, records, summaries, *, options=(), published=None, missing=0):
    identity = {
        "task": task,
        "revision": 1,
        "options": dict(options),
        "targets": {target: {} for target in summaries},
        "sources": {},
        "recipes": {each["recipe"]: {"revision": 1, "settings": {}} for each in records},
    }
    keys = (*Place._fields, "id", "seed", "variant")
    manifest = {
        "format_version": 2,
        "identity": identity,
        "title": None,
        "published": published,
        "origins": ["made-up"],
        "runs": [{key: each[key] for key in keys} for each in records],
        "summaries": summaries,
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "study.json").write_text(json.dumps(manifest))
    (folder / "results.jsonl").write_text("".join(json.dumps(r) + "\n" for r in records[missing:]))
    return folder


def inflection_study(
    folder,
    truth,
    *,
    seeds=3,
    lemmas=100,
    rows=3,
    noise=0.05,
    rules=0.0,
    splits=("dev", "test"),
    summary=(),
    edit=lambda record: None,
    **more,
):
    """`truth` gives each place's accuracy. Without `noise`, equal accuracies tie on every row."""
    rng = np.random.default_rng(0)
    # A row is right where its difficulty is below the accuracy, and a lemma's rows are alike.
    difficulty = {s: rng.permutation(lemmas).repeat(rows) / lemmas + 1e-9 for s in splits}
    records = []
    for cell, accuracy in truth.items():
        for seed in range(1, seeds + 1):
            record = _record("inflection", cell, seed) | {
                "dev_accuracy": None,
                "test_accuracy": None,
            }
            for split in splits:
                luck = rng.normal(0, noise, lemmas * rows) + rng.normal(0, noise / 4)
                right = difficulty[split] < accuracy + luck * (accuracy > 0)
                record |= {f"{split}_outcomes": _text(right), f"{split}_accuracy": right.mean()}
            record["groups"] = {"unseen lemma": [int(right.sum()), len(right)]}
            record["curves"] = {"dev_accuracy": [0, accuracy / 2, accuracy]}
            record |= {"best_epoch": 3, "stopping": "the best epoch on dev data"}
            edit(record)
            records.append(record)
    summaries = {}
    for target in dict.fromkeys(cell.target for cell in truth):
        own = [cell for cell in truth if cell.target == target]
        sources = dict.fromkeys(cell.source for cell in own if cell.source != "none")
        summaries[target] = {
            "shared": {
                name: {kind: [int(rng.integers(31)), 30] for kind in ("letters", "tags", "bundles")}
                for name in sources
            },
            "baselines": [
                {"target_size": size, **{f"{split}_accuracy": rules for split in splits}}
                for size in {cell.target_size for cell in own}
            ],
            "clusters": dict.fromkeys(splits, " ".join(map(str, np.arange(lemmas).repeat(rows)))),
            **dict(summary),
        }
    return _write(folder, "inflection", records, summaries, **more)


def lm_study(
    folder, truth, *, seeds=3, items=400, unigram=0.5, covered=1.0, edit=lambda r: None, **more
):
    """`truth` gives each place's agreement accuracy, perplexity and, with a source, probe."""
    rng = np.random.default_rng(0)
    words, hardness = np.full(20, 500), rng.normal(0, 0.3, 20)

    def benchmarks(accuracy):
        outcomes = _text(rng.random(round(covered * items)) < accuracy).ljust(items, "-")
        scores = {"accuracy": accuracy, "n": items, "coverage": covered, "outcomes": outcomes}
        return {"agreement": scores} if items else {}

    records = []
    for cell, (accuracy, perplexity, probe) in truth.items():
        for seed in range(1, seeds + 1):
            loss = words * (
                np.log(perplexity) + hardness - hardness.mean() + rng.normal(0, 0.02, 20)
            )
            sums = {"words": words.tolist(), "loss": loss.tolist()}
            record = _record("lm", cell, seed) | {
                "curves": {"dev_loss": [6.0, 5.5, np.log(perplexity)]},
                "dev_perplexity": perplexity,
                "test_perplexity": np.exp(loss.sum() / words.sum()),
                "test_blocks": sums | {f"known_{key}": value for key, value in sums.items()},
                "benchmarks": benchmarks(accuracy),
            }
            if cell.source != "none":
                shares = {"right": probe, "majority_right": 0.2, "untrained_right": 0.15}
                blocks = {key: rng.binomial(words, each).tolist() for key, each in shares.items()}
                record["probe"] = {
                    "accuracy": sum(blocks["right"]) / words.sum(),
                    "n": 10_000,
                    "majority_baseline": 0.2,
                    "untrained_baseline": 0.15,
                    "blocks": blocks | {"total": words.tolist()},
                }
            edit(record)
            records.append(record)

    def coded(names, size=1):
        codes = np.arange(items) // size % (len(names) or items)
        return {"names": names, "codes": " ".join(map(str, codes))}

    fields = {
        "kind": coded(["original", "nonce"]),
        "construction": coded(["subject and verb", "noun and adjective"], 2),
        "attractors": coded(["0"]),
        "cluster": coded([], 4),
    }
    summaries = {
        cell.target: {
            "baselines": [{"target_size": cell.target_size, "benchmarks": benchmarks(unigram)}],
            "items": {"agreement": fields} if items else {},
        }
        for cell in reversed(truth)
    }
    return _write(folder, "lm", records, summaries, **more)


def content_of(folder):
    """What the folder's report says. Drawing it would take ten times as long."""
    return read_content(folder, read_manifest(folder), with_data=True)[1]


def tables_of(content):
    """Each table's rows, as a program reads them from its CSV file."""

    def plain(text):
        try:
            return float(text)
        except ValueError:
            return text or None

    return {
        table.name: [
            {name: plain(text) for name, text in row.items()}
            for row in csv.DictReader(io.StringIO(as_csv(table)))
        ]
        for table in content.tables
    }
