"""The peers' side of the benchmark. Runs in their environment and prints one JSON object."""

import json
from pathlib import Path

import torch
from clock import serve, timing

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def _yoyodyne(command, folder, **changes):
    """The time of its training or prediction loop alone, on the paper's sizes."""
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
    times, loop = {}, Trainer._run_stage
    Trainer._run_stage = timing(times)(loop)
    python_interface([command, "--config", f"{folder}/peer.yaml"])
    Trainer._run_stage = loop
    return times


def train(folder):
    data = {"train": f"{folder}/peer-train.tsv", "val": f"{folder}/peer-dev.tsv", "batch_size": 20}
    checkpoint = {"dirpath": f"{folder}/peer", "filename": "model"}
    return _yoyodyne("fit", folder, data=data, checkpoint=checkpoint)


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
    tries = [
        _yoyodyne("predict", folder, beams=int(beams), data=data | {"batch_size": size}, **common)
        for size in (64, 256, 1024)
    ]
    forms = [
        line.split("\t")[0] for line in Path(folder, "peer.out").read_text("utf-8").splitlines()
    ]
    best = {clock: min(times[clock] for times in tries) for clock in tries[0]}
    return best | {"letters": sum(map(len, forms)) / len(forms)}


def language_model(recipe, words, steps):
    """A plain float32 loop with the recipe's sizes and optimiser, and a full softmax."""
    words, nn = int(words), torch.nn
    if recipe == "lstm":
        embed, head, length = nn.Embedding(words, 650), nn.Linear(650, words), 35
        lstm, drop = nn.LSTM(650, 650, 2, dropout=0.2), nn.Dropout(0.2)
    else:
        embed, length = nn.Embedding(words, 128), 32
        head = nn.Sequential(nn.Linear(256, 128), nn.Linear(128, words))
        head[1].weight = embed.weight
        lstm, drop = nn.LSTM(128, 256), nn.Dropout(0.05)
    weights, state = list(nn.ModuleList([embed, lstm, head]).to(DEVICE).parameters()), None
    optimiser = torch.optim.SGD(weights, 20) if recipe == "lstm" else torch.optim.Adam(weights)
    for count in (1, int(steps)):  # the first warms up
        with timing({}) as times:
            for _ in range(count):
                ids = torch.randint(words, (length + 1, 64), device=DEVICE)
                outputs, state = lstm(drop(embed(ids[:-1])), state)
                state = tuple(part.detach() for part in state)
                optimiser.zero_grad()
                logits = head(drop(outputs)).flatten(0, 1)
                nn.functional.cross_entropy(logits, ids[1:].flatten()).backward()
                nn.utils.clip_grad_norm_(weights, 0.25)
                optimiser.step()
            weights[0][0, 0].item()  # waits for a GPU
    return times | {"tokens": count * length * 64}


def agreement(folder):
    from minicons.scorer import IncrementalLMScorer
    from transformers import AutoModelForCausalLM, AutoTokenizer

    items = sorted(
        json.loads(Path(folder, "items.json").read_text()), key=lambda item: len(item[0])
    )
    tokenizer = AutoTokenizer.from_pretrained(f"{folder}/lm", trust_remote_code=True)
    model = AutoModelForCausalLM.from_pretrained(f"{folder}/lm", trust_remote_code=True)
    scorer, total = IncrementalLMScorer(model, DEVICE, tokenizer=tokenizer), 0
    with timing({}) as times:
        for first in range(0, len(items), 32):
            prefixes, forms = map(list, zip(*items[first : first + 32], strict=True))
            total += sum(scorer.conditional_score(prefixes, forms, reduction=torch.sum)).item()
    return times | {"total": total}


if __name__ == "__main__":
    serve(globals())
