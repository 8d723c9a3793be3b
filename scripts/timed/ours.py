"""Our side of the benchmark. Each function runs in a fresh process and prints one JSON object."""

import itertools
import json
import os
import sys
from pathlib import Path

import numpy as np
import torch
import transformers
from clock import serve, timing

import hf_xfer
from hf_xfer.allocator import keep_freed_memory
from hf_xfer.api.loading import load
from hf_xfer.lm.agreement import score_pairs
from hf_xfer.lm.job import TrainedLanguageModel
from hf_xfer.lm.minimal_pairs import read_pairs
from hf_xfer.lm.vocabulary import WordVocabulary
from hf_xfer.lm.words import split_words
from hf_xfer.models.configuration_lstm import LstmConfig
from hf_xfer.models.modeling_lstm import LstmLanguageModel
from hf_xfer.tasks import load_study
from hf_xfer.training import hardware
from hf_xfer.training.launch import launched


def inflect(folder, beams):
    """Times by interface and number of words. Only the function loads the model as it is timed."""
    name, beams, times = f"{folder}/single", int(beams), {}
    pipe = transformers.pipeline("inflection", name)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(name)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    lines = Path(folder, "words-10000.tsv").read_text("utf-8").splitlines()
    hf_xfer.inflect(name, [lines[0].split("\t")[::2]])  # the first call imports
    for count in (100, 10_000):
        pairs = [line.split("\t")[::2] for line in lines[:count]]
        with timing(times.setdefault(f"function {count}", {})):
            hf_xfer.inflect(name, pairs, beams=beams)
        with timing(times.setdefault(f"pipeline {count}", {})):
            pipe(pairs, num_beams=beams)
        with timing(times.setdefault(f"generate {count}", {})):
            inputs = tokenizer(*zip(*pairs, strict=True), return_tensors="pt")
            ids = model.generate(**inputs, num_beams=beams)
            forms = tokenizer.batch_decode(ids, skip_special_tokens=True)
    return times | {"letters": sum(map(len, forms)) / len(forms)}


def inflect_with_best(folder, name):
    inflector, times = hf_xfer.open_inflector(f"{folder}/{name}"), {}
    lines = Path(folder, "words-10000.tsv").read_text("utf-8").splitlines()
    pairs = [line.split("\t")[::2] for line in lines[:5000]]
    for search, beams in (("exact", None), ("greedy", 1)):
        with timing(times.setdefault(search, {})):
            hf_xfer.inflect(inflector, pairs, beams=beams)
    return times


def language_model(folder, recipe, words, steps):
    """Steps of a recipe at its defaults, on made-up text whose words follow Zipf's law."""
    keep_freed_memory()  # as the command does
    os.environ["HF_XFER_CACHE"] = folder
    words, rng = int(words), np.random.default_rng(0)
    frequencies = 1 / np.arange(1, words + 1)
    drawn = rng.choice(words, 5 * words, p=frequencies / frequencies.sum())
    sentences = rng.permutation(np.concatenate([drawn, *[np.arange(words)] * 2])).reshape(-1, 20)
    text = Path(folder, f"{recipe}.txt")
    text.write_text("".join(" ".join(map("w{}".format, ids)) + ".\n" for ids in sentences))
    study = {"task": "lm", "target": {"name": "it", "text": str(text)}, "held_out_size": 1000}
    study |= {"recipe": recipe, "training": {"vocab_size": words}}
    experiment = load_study(study).experiment()
    (run,) = experiment.runs
    with launched() as accelerator, hardware.tuned(hardware.cores()):
        trainer = experiment.recipe(run).trainer([experiment.job(run)], accelerator)
        trainer.begin_epoch(0)
        for some in (range(1), range(1, 1 + int(steps))):  # the first warms up
            with timing({}) as times:
                for step in some:
                    trainer.step(0, step)
                trainer.loss_sum.item()  # waits for a GPU
    return times | {"tokens": len(some) * trainer.work_per_step}


def write_language_model(folder):
    """An untrained model of the paper's size that covers the whole Italian set."""
    pairs = read_pairs("gulordava:italian")
    words = sorted({word for pair in pairs for word in split_words(" ".join(pair[:3]))})
    vocabulary = WordVocabulary({"it": words + [f"w{i}" for i in range(50_000 - len(words))]}, 0)
    config = LstmConfig(vocab_size=len(vocabulary.entries), languages=["it"])
    model = LstmLanguageModel.from_seed(config, 0)
    TrainedLanguageModel(model, {"it": vocabulary.tokenizer("it")}, {}).save(Path(folder, "lm"))
    items = [(pair.prefix, form) for pair in pairs for form in (pair.good, pair.bad)]
    Path(folder, "items.json").write_text(json.dumps(items))
    return {"pairs": len(pairs)}


def agreement(folder):
    loaded, pairs = load(f"{folder}/lm"), read_pairs("gulordava:italian")
    with timing({}) as times:
        scores = score_pairs(loaded.model, loaded.tokenizer, pairs)
    return times | {"total": sum(map(sum, scores))}


def curve(folder, precision):
    """Learning curves as means over two seeds."""
    overrides = {"seeds": [1, 2], "source_size": 6000, "target.dev": "conll2017:spanish-dev"}
    overrides["training"] = {"precision": precision, "epochs": 8}
    runs = hf_xfer.study(f"{folder}/study.yaml", f"{folder}/{precision}", set=overrides).records
    return {
        key: np.mean([run["curves"][key] for run in runs], 0).tolist() for key in runs[0]["curves"]
    }


def write_results(folder):
    """Made-up records of ten targets by twelve sources, each scored on 1,000 rows."""
    sys.path.append(str(Path(__file__).parents[2] / "tests"))
    from made_up_results import inflection_study, place

    rng, conditions = np.random.default_rng(0), ["none", "original", "l-ciph", "t-ciph", "l-emb"]
    axes = itertools.product(conditions, range(12), range(10), (50, 200))
    truth = {place(c, f"s{s}", 1000, f"t{t}", size): rng.random() for c, s, t, size in axes}
    inflection_study(Path(folder, "made-up"), truth, seeds=6, lemmas=500, rows=2)
    return {"runs": 6 * len(truth)}


def has_gpu():
    return {"gpu": torch.cuda.is_available()}


if __name__ == "__main__":
    serve(globals())
