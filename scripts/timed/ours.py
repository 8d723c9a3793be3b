"""Our side of the benchmark. Each function runs in a fresh process and prints one JSON object."""

import json
import os
import sys
import time
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, pipeline

import hf_xfer
from hf_xfer.api.loading import load
from hf_xfer.inflection.experiment import InflectionExperiment
from hf_xfer.lm.agreement import score_pairs
from hf_xfer.lm.corpus import END
from hf_xfer.lm.minimal_pairs import read_pairs
from hf_xfer.lm.mix import Part
from hf_xfer.lm.recipes.lstm_trainer import LanguageModelTask, Phase
from hf_xfer.lm.vocabulary import WordVocabulary
from hf_xfer.lm.words import split_words
from hf_xfer.models.configuration_lstm import LstmConfig
from hf_xfer.models.modeling_lstm import LstmLanguageModel
from hf_xfer.studies.settings import LanguageModelSettings
from hf_xfer.tasks import load_study
from hf_xfer.training import hardware
from hf_xfer.training.execution import make_accelerator


def _timed(function, *arguments, **options):
    started = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - started, result


def inflect(folder, beams):
    """Seconds by interface and number of words.

    Only the function loads the model as it is timed.
    """
    name, beams, seconds = f"{folder}/single", int(beams), {}
    pipe = pipeline("inflection", name)
    model, tokenizer = (
        AutoModelForSeq2SeqLM.from_pretrained(name),
        AutoTokenizer.from_pretrained(name),
    )

    def generate(pairs):
        inputs = tokenizer(*zip(*pairs, strict=True), return_tensors="pt")
        return tokenizer.batch_decode(
            model.generate(**inputs, num_beams=beams), skip_special_tokens=True
        )

    lines = Path(folder, "words-10000.tsv").read_text("utf-8").splitlines()
    for count in (100, 10_000):
        pairs = [line.split("\t")[::2] for line in lines[:count]]
        seconds[f"function {count}"] = _timed(hf_xfer.inflect, name, pairs, beams=beams)[0]
        seconds[f"pipeline {count}"] = _timed(pipe, pairs, num_beams=beams)[0]
        seconds[f"generate {count}"], forms = _timed(generate, pairs)
    return seconds | {"letters": sum(map(len, forms)) / len(forms)}


def compiled(folder, steps=25):
    """Seconds for a stack's steps, plain and compiled in turn, and to compile from no cache."""
    os.environ["TORCHINDUCTOR_CACHE_DIR"] = f"{folder}/compiled"
    experiment = InflectionExperiment(load_study(f"{folder}/study.yaml"))
    task = experiment.task(experiment.runs, make_accelerator())
    task.begin_epoch(0)

    def seconds(is_compiled):
        with hardware.tuned(1, compiled=is_compiled):
            return _timed(lambda: [task.step(0, step) for step in range(steps)])[0]

    first = seconds(True)
    plain, fused = np.mean([(seconds(False), seconds(True)) for _ in range(2)], 0)
    rates = {"plain": plain, "compiled": fused}
    rates = {name: steps * task.work_per_step / each for name, each in rates.items()}
    return rates | {"compiling": first - fused}


def language_model(steps):
    vocabulary = WordVocabulary({"x": [f"w{index}" for index in range(99_997)]}, 0)
    tokens = np.random.default_rng(0).integers(2, 100_000, 2_000_000, np.int32)
    tokens[19::20] = END
    part = Part("x", tokens, np.arange(100_000))
    with hardware.tuned(hardware.cores()):
        settings, phases = LanguageModelSettings(), [Phase([part], part)]
        task = LanguageModelTask("timed", 1, settings, vocabulary, phases, make_accelerator())
        task.begin_epoch(0)
        for count in (1, int(steps)):
            started = time.perf_counter()
            for step in range(count):
                task.step(0, step)
            task.loss_sum.item()  # waits for a GPU
        return {"seconds": time.perf_counter() - started}


def write_language_model(folder):
    """An untrained model of the paper's size that covers the whole Italian set."""
    pairs = read_pairs("gulordava:italian")
    words = sorted({word for pair in pairs for word in split_words(" ".join(pair[:3]))})
    vocabulary = WordVocabulary({"it": words + [f"w{i}" for i in range(50_000 - len(words))]}, 0)
    config = LstmConfig(vocab_size=len(vocabulary.entries), languages=["it"])
    LstmLanguageModel.from_seed(config, 0).save_pretrained(f"{folder}/lm")
    vocabulary.save_tokenizers(Path(folder, "lm"))
    items = [(pair.prefix, form) for pair in pairs for form in (pair.good, pair.bad)]
    Path(folder, "items.json").write_text(json.dumps(items))
    return {"gpu": torch.cuda.is_available()}


def agreement(folder):
    seconds, scores = _timed(
        score_pairs, *load(f"{folder}/lm")[:2], read_pairs("gulordava:italian")
    )
    return {"seconds": seconds, "total": sum(map(sum, scores))}


def curve(folder, mode):
    """Without the one speed-up that changes its arithmetic, training is in float32."""
    settings = {"precision": "float32" if mode == "plain" else "auto", "epochs": 8}
    settings["sort_batches"] = mode == "sorted"
    overrides = {"seeds": [1, 2], "source_size": 6000, "training": settings}
    overrides["target.dev"] = "conll2017:spanish-dev"
    runs = hf_xfer.study(f"{folder}/study.yaml", f"{folder}/{mode}", set=overrides).records
    return {
        key: np.mean([run["curves"][key] for run in runs], 0).tolist() for key in runs[0]["curves"]
    }


if __name__ == "__main__":
    name, *arguments = sys.argv[1:]
    print(json.dumps(globals()[name](*arguments)))
