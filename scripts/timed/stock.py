"""Training a stock model, by us and by a plain script. Each function prints one JSON object."""

import json
import sys
import tempfile
import time
from pathlib import Path

import transformers

from hf_xfer.allocator import keep_freed_memory
from hf_xfer.inflection.spelling import PROMPT
from hf_xfer.tasks import check_study
from hf_xfer.training import hardware
from hf_xfer.training.launch import launched


def _timed(function):
    wall, cpu = time.perf_counter(), time.process_time()
    function()
    return {"seconds": time.perf_counter() - wall, "cpu_seconds": time.process_time() - cpu}


def write_t5(folder):
    """An untrained T5 of t5-small's size that reads bytes, so that nothing is downloaded."""
    tokenizer = transformers.ByT5Tokenizer()
    config = transformers.T5Config(vocab_size=len(tokenizer), decoder_start_token_id=0)
    transformers.T5ForConditionalGeneration(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return {}


def train(words, recipe):
    keep_freed_memory()  # as the command does
    study = {"task": "inflection", "target": {"name": "catalan", "train": words}, "recipe": recipe}
    experiment = check_study(
        study | {"training": {"epochs": 1, "updates_per_epoch": 1}}
    ).experiment()
    (run,) = experiment.runs
    with launched() as accelerator, hardware.tuned(hardware.cores()):
        trainer = experiment.recipe(run).trainer([experiment.job(run)], accelerator)
        trainer.begin_epoch(0)
        return _timed(lambda: [trainer.step(0, step) for step in range(trainer.steps_in(0))])


def plain_trainer(words, name, precision):
    """What a researcher would write, with the same prompts, batch size and optimiser."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(name)
    rows = [line.split("\t") for line in Path(words).read_text("utf-8").splitlines()]
    examples = [
        tokenizer(PROMPT.format(language="catalan", lemma=lemma, tags=tags), text_target=form)
        for lemma, form, tags in rows
    ]
    with tempfile.TemporaryDirectory() as out:
        arguments = transformers.TrainingArguments(
            out,
            num_train_epochs=1,
            per_device_train_batch_size=32,
            learning_rate=0.0003,
            bf16=precision == "bf16",
            use_cpu=True,
            save_strategy="no",
            disable_tqdm=True,
        )
        collator = transformers.DataCollatorForSeq2Seq(tokenizer, model)
        return _timed(transformers.Trainer(model, arguments, collator, examples).train)


if __name__ == "__main__":
    function_name, *function_arguments = sys.argv[1:]
    print(json.dumps(globals()[function_name](*function_arguments)))
