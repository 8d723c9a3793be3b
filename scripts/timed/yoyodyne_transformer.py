"""One epoch of yoyodyne's Transformer, at the size of the recipe `transformer`.

Runs in the peers' environment and prints one JSON object.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

from lightning.pytorch import Callback
from yoyodyne.cli.main import python_interface

SIZES = {"hidden_size": 1024, "layers": 4, "attention_heads": 4, "dropout": 0.3}


class Clock(Callback):
    """Prints the time from the first update to the last, without validation and saving."""

    def on_train_epoch_start(self, *_):
        self.wall, self.cpu = time.perf_counter(), time.process_time()

    def on_train_batch_end(self, *_):
        self.seconds = time.perf_counter() - self.wall
        self.cpu_seconds = time.process_time() - self.cpu

    def teardown(self, *_, **__):
        print(json.dumps({"seconds": self.seconds, "cpu_seconds": self.cpu_seconds}))


def train(words, precision, folder):
    # It reads the tags and the letters as one sequence, as our model does.
    rows = [line.split("\t") for line in Path(words).read_text("utf-8").splitlines()]
    lines = [
        " ".join(["CA", *tags.split(";"), *lemma.replace(" ", "_")]) + f"\t{form}\n"
        for lemma, form, tags in rows
    ]
    Path(folder, "train.tsv").write_text("".join(lines), "utf-8")
    Path(folder, "dev.tsv").write_text(lines[0], "utf-8")
    encoder = {"class_path": "yoyodyne.models.modules.TransformerEncoder"}
    model = {
        "source_encoder": encoder | {"init_args": SIZES | {"embedding_size": 256}},
        "embedding_size": 256,
        "label_smoothing": 0.1,
        **{f"decoder_{name}": value for name, value in SIZES.items()},
    }
    config = {
        "seed_everything": 1,
        "model": {"class_path": "yoyodyne.models.TransformerModel", "init_args": model},
        "data": {
            "model_dir": folder,
            "train": f"{folder}/train.tsv",
            "val": f"{folder}/dev.tsv",
            "source_sep": " ",
            "batch_size": 400,
        },
        "trainer": {
            "max_epochs": 1,
            "precision": precision,
            "gradient_clip_val": 1,
            "num_sanity_val_steps": 0,
            "enable_progress_bar": False,
            "callbacks": [{"class_path": "__main__.Clock"}],
            "logger": {"class_path": "lightning.pytorch.loggers.CSVLogger"},
        },
        "checkpoint": {"dirpath": folder},
    }
    Path(folder, "config.yaml").write_text(json.dumps(config))
    python_interface(["fit", "--config", f"{folder}/config.yaml"])


if __name__ == "__main__":
    arguments, sys.argv[1:] = sys.argv[1:], []
    with tempfile.TemporaryDirectory() as scratch:
        train(*arguments, scratch)
