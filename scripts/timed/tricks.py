"""What each speed-up for CPUs gives alone: the time without it, over the time with it."""

import contextlib
import statistics
import time
from unittest.mock import patch

import torch
from clock import serve

import hf_xfer
from hf_xfer.inflection.recipes import paper_trainer
from hf_xfer.models import gru
from hf_xfer.models.stacked_ops import BOS
from hf_xfer.tasks import load_study
from hf_xfer.training import gru_derivatives, hardware, stack

_REPEATS, _STEPS = 7, 4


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


def _gains(work, ways_without):
    """Each way is timed straight after the plain work, so that a busy machine slows both."""

    def seconds(context):
        with context:
            started = time.process_time()
            work()
            return time.process_time() - started

    work()
    return {
        name: statistics.median(
            seconds(without()) / seconds(contextlib.nullcontext()) for _ in range(_REPEATS)
        )
        for name, without in ways_without.items()
    }


def training(folder, runs):
    experiment = load_study(f"{folder}/study.yaml").experiment()
    jobs = [experiment.job(run) for run in experiment.runs[: int(runs)]]
    with hardware.tuned(1):
        trainer = paper_trainer.PaperTrainer(jobs, torch.device("cpu"))
        trainer.begin_epoch(0)
        ways_without = {
            "hand-written derivatives": _autograd,
            "inference mode in their loops": lambda: patch("torch.inference_mode", torch.no_grad),
            "one network at a time in the optimiser": lambda: patch.object(
                stack, "adadelta", stack.adadelta.__wrapped__
            ),
            "tanh by way of the sigmoid": lambda: patch.object(gru, "tanh", torch.tanh),
        }
        return _gains(lambda: [trainer.step(0, 3 * step) for step in range(_STEPS)], ways_without)


def inflecting(folder):
    inflector = hf_xfer.open_inflector(f"{folder}/single")
    words = hf_xfer.read_word_list(f"{folder}/words-10000.tsv").to_list()[:3000]
    ways_without = {
        "reading shared prefixes once": lambda: patch.object(gru, "_FEWEST_SHARING", 10**9),
        "tanh by way of the sigmoid": lambda: patch.object(gru, "tanh", torch.tanh),
    }
    return _gains(lambda: hf_xfer.inflect(inflector, words, beams=1), ways_without)


if __name__ == "__main__":
    serve(globals())
