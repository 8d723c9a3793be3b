"""The benchmark's rows for the recipes `transformer` and `hf:`.

`benchmark.py` calls `compare`, with its own `measure` and `show`.
"""

import sys
from pathlib import Path

import torch

from hf_xfer.inflection.word_lists import Reading, read_rows
from hf_xfer.training.hardware import has_bfloat16

TIMED = Path(__file__).with_name("timed")
OURS = [sys.executable, TIMED / "stock.py"]
YOYODYNE = TIMED / "yoyodyne_transformer.py"


def compare(folder, peers, measure, show, *, batches=5, clock="seconds"):
    """An epoch of so many batches of Catalan rows, timed from the first update to the last.

    `peers` is the Python of the peers' environment. On a busy machine, `clock` is "cpu_seconds".
    """
    catalan = read_rows("conll2017:catalan", Reading())
    words, t5 = Path(folder, "stock.tsv"), Path(folder, "t5")

    def rows(recipe, batch_size, commands):
        some = catalan[: batches * batch_size]
        words.write_text(
            "".join(f"{r.lemma}\t{r.form}\t{';'.join(r.tags)}\n" for r in some), "utf-8"
        )
        ours = measure([*OURS, "train", words, recipe])
        for work, command in commands.items():
            if "bf16" in work and not has_bfloat16(torch.device("cpu")):
                continue  # the peer would emulate it, many times more slowly
            peer = measure(command)
            rate, peer_rate = len(some) / ours[clock], len(some) / peer[clock]
            show(work, "examples/s", rate, ours["memory"], peer_rate, peer["memory"])

    rows(
        "transformer",
        400,
        {
            "Training `transformer`, against yoyodyne": [peers, YOYODYNE, words, "32-true"],
            "The same, against yoyodyne in bf16": [peers, YOYODYNE, words, "bf16-mixed"],
        },
    )
    measure([*OURS, "write_t5", t5])
    script = [*OURS, "plain_trainer", words, t5]
    rows(
        f"hf:{t5}",
        32,
        {
            "Training `hf:`, against a `Trainer` script": [*script, "float32"],
            "The same, against that script in bf16": [*script, "bf16"],
        },
    )
