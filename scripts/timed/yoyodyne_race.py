"""Trains one of yoyodyne's architectures for small word lists, until its dev accuracy settles.

Runs in the peers' environment and prints one JSON object.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from clock import serve, timing
from lightning.pytorch import Callback
from yoyodyne.cli.main import python_interface

# A quarter of its default width and twice its default rate, which suit 1,000 rows and are faster.
WIDTH, RATE, MOST_EPOCHS = 128, 0.002, 80
EPOCHS_A_CHECK, PATIENCE = 4, 3
BEST = {"accuracy": -1}


class Clock(Callback):
    """Keeps the best dev accuracy in `BEST`, with the time of the updates that led to it."""

    def __init__(self):
        self.times = {}

    def on_train_batch_start(self, *_):
        self.batch = timing(self.times)
        self.batch.__enter__()

    def on_train_batch_end(self, *_):
        self.batch.__exit__(None, None, None)

    def on_validation_end(self, trainer, _):
        accuracy = float(trainer.callback_metrics["val_accuracy"])
        if accuracy > BEST["accuracy"]:
            BEST.update(self.times, accuracy=accuracy, epochs=trainer.current_epoch + 1)


def _model(architecture, train_file, folder):
    def module(name, **sizes):
        return {"class_path": f"yoyodyne.models.modules.{name}", "init_args": sizes}

    model = {
        "source_encoder": module("LSTMEncoder", hidden_size=WIDTH),
        "features_encoder": module("LSTMEncoder", hidden_size=WIDTH),
        "decoder_hidden_size": WIDTH,
        "optimizer": {"class_path": "yoyodyne.optimizers.Adam", "init_args": {"lr": RATE}},
    }
    if architecture == "HardAttentionLSTM":
        model["enforce_monotonic"] = True
    if architecture == "TransducerLSTM":
        model["sed_path"] = f"{folder}/edits.params"
        aligner = Path(sys.executable).with_name("maxwell-train")
        options = "--train", train_file, "--output", model["sed_path"], "--epochs", "3"
        subprocess.run([aligner, *options], check=True, stdout=sys.stderr)
    return {"class_path": f"yoyodyne.models.{architecture}Model", "init_args": model}


def train(architecture, train_file, dev_file):
    stopping = {"monitor": "val_accuracy", "mode": "max", "patience": PATIENCE}
    with tempfile.TemporaryDirectory() as folder:
        config = {
            "seed_everything": 1,
            "model": _model(architecture, train_file, folder),
            "data": {"model_dir": folder, "train": train_file, "val": dev_file, "features_col": 3},
            "trainer": {
                "max_epochs": MOST_EPOCHS,
                "check_val_every_n_epoch": EPOCHS_A_CHECK,
                "gradient_clip_val": 3,
                "num_sanity_val_steps": 0,
                "enable_progress_bar": False,
                "callbacks": [
                    {"class_path": "__main__.Clock"},
                    {"class_path": "lightning.pytorch.callbacks.EarlyStopping"}
                    | {"init_args": stopping},
                ],
                "logger": {"class_path": "lightning.pytorch.loggers.CSVLogger"},
            },
            "checkpoint": {"dirpath": folder},
        }
        Path(folder, "config.yaml").write_text(json.dumps(config))
        python_interface(["fit", "--config", f"{folder}/config.yaml"])
    return BEST


if __name__ == "__main__":
    serve({"train": train})
