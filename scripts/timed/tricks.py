"""What each speed-up for CPUs gives alone: a step's time without it, over that with it."""

import contextlib
import statistics
import time
from unittest.mock import patch

import torch
from clock import serve

import hf_xfer
from hf_xfer.allocator import keep_freed_memory
from hf_xfer.inflection.recipes import paper_trainer
from hf_xfer.models import gru
from hf_xfer.models.stacked_ops import BOS
from hf_xfer.tasks import load_study
from hf_xfer.training import gru_derivatives, hardware

_REPEATS = 9


def _letter_by_letter(model, input_ids, labels, dropout_mask):
    """The decoder's own loop under autograd, in place of `letter_log_probs`."""
    memory, state = model.decoder.start(model.encoder.read(input_ids), input_ids)
    advance, steps = model.decoder.stepper(model.encoder.embedding), []
    for letter in torch.nn.functional.pad(labels, (1, -1), value=BOS).split(1, 2):
        log_probs, state, _ = advance(memory, state, letter)
        steps.append(log_probs.squeeze(2))
    return torch.stack(steps, 1)


def _plain_loop(weight, inputs):
    """`Recurrence.forward` under autograd."""
    states = [inputs.new_zeros(inputs.shape[0], inputs.shape[2], weight.shape[1])]
    for from_input in inputs.unbind(1):
        states.append(gru.gru_cell(from_input, states[-1] @ weight, states[-1])[0])
    return torch.stack(states[1:], 1)


@contextlib.contextmanager
def _autograd():
    with (
        patch.object(paper_trainer, "letter_log_probs", _letter_by_letter),
        patch.object(gru_derivatives._Scan, "apply", _plain_loop),
    ):
        yield


def _stack(folder, runs):
    """A function that times some steps of a stack within a context."""
    experiment = load_study(f"{folder}/study.yaml").experiment()
    jobs = [experiment.job(run) for run in experiment.runs[: int(runs)]]
    trainer = paper_trainer.PaperTrainer(jobs, torch.device("cpu"))
    trainer.begin_epoch(0)

    def seconds(context):
        with context, hardware.tuned(1):
            started = time.process_time()
            for step in range(0, 12, 3):  # from short words to long ones
                trainer.step(0, step)
            return time.process_time() - started

    return seconds


def allocator(folder, runs):
    seconds = _stack(folder, runs)

    def median():
        return statistics.median(seconds(contextlib.nullcontext()) for _ in range(_REPEATS))

    before = median()
    keep_freed_memory()
    return {"gain": before / median()}


def derivatives(folder, runs):
    seconds = _stack(folder, runs)
    keep_freed_memory()
    # The two take turns, so that a busy machine slows both.
    gains = [seconds(_autograd()) / seconds(contextlib.nullcontext()) for _ in range(_REPEATS)]
    return {"gain": statistics.median(gains)}


def prefixes(folder):
    inflector = hf_xfer.open_inflector(f"{folder}/single")
    words = hf_xfer.read_word_list(f"{folder}/words-10000.tsv").to_list()[:4000]

    def seconds(fewest_sharing):
        with patch.object(gru, "_FEWEST_SHARING", fewest_sharing):
            started = time.process_time()
            hf_xfer.inflect(inflector, words, beams=1)
            return time.process_time() - started

    gains = [seconds(len(words) + 1) / seconds(gru._FEWEST_SHARING) for _ in range(_REPEATS)]
    return {"gain": statistics.median(gains)}


if __name__ == "__main__":
    serve(globals())
