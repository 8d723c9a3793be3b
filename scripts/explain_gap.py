"""Why our accuracies are below Jin & Kann's: small studies that change one thing at a time.

They are scored on dev data alone. Trains what FOLDER lacks, and prints the table of
`docs/results.md`.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

import hf_xfer
from hf_xfer.inflection.word_lists import Reading, read_rows
from hf_xfer.studies.records import read_records

TARGET = {"train": "conll2017:spanish-train-medium", "dev": "conll2017:spanish-dev"}
CATALAN = "conll2017:catalan"
# A sixth of the source keeps the number of passes over the target, at a sixth of the cost.
TRANSFER = {"source_size": 2000, "target_sizes": [50], "conditions": ["original"]}
FROM_CATALAN = TRANSFER | {"sources": {"catalan": CATALAN}}
CELLS = {
    "catalan-50": FROM_CATALAN | {"training": {"epochs": 40}},
    "catalan-50-l-emb": FROM_CATALAN | {"conditions": ["l-emb"], "training": {"epochs": 60}},
    "arabic-50": TRANSFER | {"sources": {"arabic": "sigmorphon2016:arabic"}},
    "none-200": {"target_sizes": [200], "dev_size": 250},
}
CHANGES = {
    "baseline": {},
    "random-initialization": {"training.initialization": "random"},
    "tanh-readout": {"training.readout": "tanh"},
    "no-clipping": {"training.clip": 1e6},
    "100-epochs": {"training.epochs": 100},
    "other-samples": {"resample_target": True, "seeds": [1, 2, 3]},
    "shared-bundles": {},
    "shared-bundles-tanh-60-epochs": {"training.readout": "tanh", "training.epochs": 60},
}
LEFT_OUT = {
    "catalan-50": {"no-clipping"},
    "catalan-50-l-emb": CHANGES.keys() - {"baseline", "tanh-readout"},
    "arabic-50": CHANGES.keys() - {"baseline"},
    "none-200": {"100-epochs", "other-samples", "shared-bundles-tanh-60-epochs"},
}


def shared_bundles(folder):
    """The Spanish lists without the bundles that Catalan lacks, as changes to a study."""
    bundles = {row.tags for row in read_rows(CATALAN, Reading())}
    for split, name in TARGET.items():
        rows = [row for row in read_rows(name, Reading()) if row.tags in bundles]
        lines = (f"{row.lemma}\t{row.form}\t{row.typed_tags}\n" for row in rows)
        (folder / f"spanish-{split}-shared.tsv").write_text("".join(lines), "utf-8")
    return {f"target.{split}": str(folder / f"spanish-{split}-shared.tsv") for split in TARGET}


def train(folder, cell, change):
    study = {"task": "inflection", "target": {"name": "spanish", **TARGET}, "seeds": [1, 2]}
    with tempfile.TemporaryDirectory() as lists:
        files = shared_bundles(Path(lists)) if change.startswith("shared-bundles") else {}
        hf_xfer.study(study | CELLS[cell], folder / f"{cell}-{change}", set=CHANGES[change] | files)


def table(folder):
    """Mean dev accuracy in percent, and each run's."""

    def entry(cell, change):
        scores = [100 * run["dev_accuracy"] for run in read_records(folder / f"{cell}-{change}")]
        each = ", ".join(f"{score:.1f}" for score in scores)
        return f"{statistics.mean(scores):.1f} ({each})" if scores else ""

    rows = [["Change", *CELLS], ["---", *["--:"] * len(CELLS)]]
    rows += [[change, *(entry(cell, change) for cell in CELLS)] for change in CHANGES]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cells", nargs="+", choices=CELLS, default=list(CELLS))
    parser.add_argument("--changes", nargs="*", choices=CHANGES, default=list(CHANGES))
    arguments = parser.parse_args()
    for change in arguments.changes:
        for cell in arguments.cells:
            if change not in LEFT_OUT[cell]:
                train(arguments.folder, cell, change)
    print(table(arguments.folder))


if __name__ == "__main__":
    main()
