"""The peers' side of the benchmark. Runs in their environment and prints one JSON object."""

import json
import sys
import time
from pathlib import Path

import torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def _yoyodyne(command, folder, **changes):
    """Seconds of its training or prediction loop alone, on the paper's sizes."""
    from lightning.pytorch import Trainer
    from yoyodyne.cli.main import python_interface

    encoder = {"class_path": "yoyodyne.models.modules.GRUEncoder"}
    encoder["init_args"] = {"hidden_size": 100, "embedding_size": 300, "dropout": 0.0}
    model = {
        "source_encoder": encoder,
        "embedding_size": 300,
        "decoder_hidden_size": 100,
        "decoder_dropout": 0.0,
        "beam_width": changes.pop("beams", 1),
        "optimizer": {
            "class_path": "torch.optim.Adadelta",
            "init_args": {"lr": 1, "rho": 0.95, "eps": 1e-6},
        },
    }
    config = {
        "seed_everything": 1,
        "model": {"class_path": "yoyodyne.models.SoftAttentionGRUModel", "init_args": model},
        "data": {"model_dir": f"{folder}/peer", "source_sep": " ", **changes.pop("data")},
        "trainer": {
            "max_epochs": 1,
            "gradient_clip_val": 1,
            "enable_progress_bar": False,
            "logger": {"class_path": "lightning.pytorch.loggers.CSVLogger"},
        },
        **changes,
    }
    Path(folder, "peer.yaml").write_text(json.dumps(config))
    seconds, loop = [], Trainer._run_stage

    def timed(trainer):
        started = time.perf_counter()
        result = loop(trainer)
        seconds.append(time.perf_counter() - started)
        return result

    Trainer._run_stage = timed
    python_interface([command, "--config", f"{folder}/peer.yaml"])
    Trainer._run_stage = loop
    return sum(seconds)


def train(folder):
    data = {"train": f"{folder}/peer-train.tsv", "val": f"{folder}/peer-dev.tsv", "batch_size": 20}
    checkpoint = {"dirpath": f"{folder}/peer", "filename": "model"}
    return {"seconds": _yoyodyne("fit", folder, data=data, checkpoint=checkpoint)}


def inflect(folder, beams, words):
    """At the best of three batch sizes.

    A model of one epoch may fail to end a word, which would flatter us. So it stops at 16 letters,
    sooner than a batch of real forms does.
    """
    lines = Path(folder, "peer-words.tsv").read_text("utf-8").splitlines(keepends=True)
    Path(folder, "peer-some.tsv").write_text("".join(lines[: int(words)]), "utf-8")
    common = {
        "ckpt_path": f"{folder}/peer/model.ckpt",
        "prediction": {"path": f"{folder}/peer.out"},
    }
    data = {"predict": f"{folder}/peer-some.tsv", "max_target_length": 16, "target_col": 0}
    seconds = [
        _yoyodyne("predict", folder, beams=int(beams), data=data | {"batch_size": size}, **common)
        for size in (64, 256, 1024)
    ]
    forms = [
        line.split("\t")[0] for line in Path(folder, "peer.out").read_text("utf-8").splitlines()
    ]
    return {"seconds": min(seconds), "letters": sum(map(len, forms)) / len(forms)}


def language_model(steps):
    """The recipe as a plain fp32 loop."""
    embed, head = torch.nn.Embedding(100_000, 650), torch.nn.Linear(650, 100_000)
    lstm, drop = torch.nn.LSTM(650, 650, 2, dropout=0.2), torch.nn.Dropout(0.2)
    parameters = list(torch.nn.ModuleList([embed, lstm, head]).to(DEVICE).parameters())
    optimiser, state = torch.optim.SGD(parameters, 20), None
    for count in (1, int(steps)):
        started = time.perf_counter()
        for _ in range(count):
            ids = torch.randint(100_000, (36, 64), device=DEVICE)
            outputs, state = lstm(drop(embed(ids[:-1])), state)
            state = tuple(part.detach() for part in state)
            optimiser.zero_grad()
            logits = head(drop(outputs)).flatten(0, 1)
            torch.nn.functional.cross_entropy(logits, ids[1:].flatten()).backward()
            torch.nn.utils.clip_grad_norm_(parameters, 0.25)
            optimiser.step()
        head.bias.sum().item()  # waits for a GPU
    return {"seconds": time.perf_counter() - started}


def agreement(folder):
    from minicons.scorer import IncrementalLMScorer
    from transformers import AutoModelForCausalLM, AutoTokenizer

    items = sorted(
        json.loads(Path(folder, "items.json").read_text()), key=lambda item: len(item[0])
    )
    tokenizer = AutoTokenizer.from_pretrained(f"{folder}/lm", trust_remote_code=True)
    model = AutoModelForCausalLM.from_pretrained(f"{folder}/lm", trust_remote_code=True)
    scorer, total = IncrementalLMScorer(model, DEVICE, tokenizer=tokenizer), 0
    started = time.perf_counter()
    for first in range(0, len(items), 32):
        prefixes, forms = map(list, zip(*items[first : first + 32], strict=True))
        total += sum(scorer.conditional_score(prefixes, forms, reduction=lambda x: x.sum().item()))
    return {"seconds": time.perf_counter() - started, "total": total}


if __name__ == "__main__":
    name, *arguments = sys.argv[1:]
    del sys.argv[1:]
    print(json.dumps(globals()[name](*arguments)))
