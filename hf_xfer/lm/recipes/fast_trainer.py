"""Training with a sampled softmax and Adam. A step touches only the words that it sees."""

import math
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from numpy.typing import NDArray
from torch import Tensor

from ...training.stack import ADAM_BETAS, adam
from ..mix import Integers, Part
from .fast import FastJob, FastSettings
from .recurrent_trainer import RecurrentTrainer
from .sampled_softmax import Floats, NegativeSampler, sampled_loss

_WEIGHT_DECAY = 0.1  # of the layers
_WORD_BETA, _WORD_EPSILON = 0.999, 1e-10  # Adam's, for the mean square of a word's gradient
_WARM_UP = 100  # steps, or a tenth of a shorter phase
# The probability, before any context, of a word whose language a phase does not train on.
_ABSENT = 1e-20
# A step's distinct words are padded to a multiple of this, so that a GPU needs few graphs.
_WORDS_ROUNDED_TO = 256


def _counts(job: FastJob, part: Part, entries: int) -> Floats:
    """How often each token id stands in one pass over `part`, plus one for its language's own."""
    by_number = job.corpora[part.language].counts(job.size_of(part.language))
    counts = np.bincount(part.to_ids, by_number, entries).astype(np.float64)
    counts[np.unique(part.to_ids)] += 1
    return counts


class FastTrainer(RecurrentTrainer[FastSettings]):
    """Each phase has its own schedule, optimiser state, sampler and output bias.

    The bias is not learnt: it is the log-frequency of each word in the phase's text.
    """

    has_dropout_by_token = False
    most_dev_tokens = 10_000  # the full softmax over more would take as long as a short epoch

    def __init__(self, job: FastJob, accelerator: Accelerator) -> None:
        settings = job.settings
        config = {"embedding_size": settings.embedding_size, "tie_word_embeddings": True}
        super().__init__(job, accelerator, **config)
        self.bias, entries = self.model.lm_head.bias.data, len(self.embeddings)
        self.samplers, self.log_frequencies = [], []
        for parts, _ in self.phases:
            counts = [_counts(job, part, entries) for part in parts]
            self.samplers.append(
                NegativeSampler(counts, settings.frequent_words, settings.negatives)
            )
            mixed = np.average(counts, 0, [part.repeats for part in parts])
            self.log_frequencies.append(torch.from_numpy(np.log(mixed / mixed.sum() + _ABSENT)))
        self.means = [torch.zeros_like(weight) for weight in self.layer_weights]
        self.squares = [torch.zeros_like(weight) for weight in self.layer_weights]
        # A word's vector has no momentum, and one mean square for all its entries.
        self.word_squares = torch.zeros_like(self.bias)
        # `rate` with Adam's corrections for means that start at zero.
        self.layer_rate, self.word_rate = torch.zeros_like(self.rate), torch.zeros_like(self.rate)

    def begin_epoch(self, epoch: int) -> None:
        super().begin_epoch(epoch)
        self.bias.copy_(self.log_frequencies[self._phase(epoch)])

    def end_epoch(self, epoch: int) -> list[dict[str, float]]:
        if self._ends_phase(epoch):
            for tensor in self._optimiser_state().values():
                tensor.zero_()
        return super().end_epoch(epoch)

    def _set_rates(self, epoch: int, step: int) -> None:
        """A linear warm-up, and a linear decay to zero at the end of the phase."""
        steps, epochs = self.steps_in(epoch), self.settings.epochs
        done, total = epoch % epochs * steps + step, epochs * steps
        warmth = min(1, (done + 1) / min(_WARM_UP, total / 10))
        rate = self.settings.learning_rate * warmth * (1 - done / total)
        self.rate.fill_(rate)
        first, second, words = (1 - beta ** (done + 1) for beta in (*ADAM_BETAS, _WORD_BETA))
        self.layer_rate.fill_(rate * math.sqrt(second) / first)
        self.word_rate.fill_(rate * math.sqrt(words))

    def _prepare(
        self, ids: Integers, epoch: int, step: int, rng: np.random.Generator
    ) -> list[NDArray[Any]]:
        self._set_rates(epoch, step)
        own = ids[self.streams]
        candidates = self.samplers[self._phase(epoch)].draw(own[:, 1:].ravel(), rng)
        # The words of all processes, so that their gradients line up. A slot is a place in these.
        words = np.union1d(ids, candidates.ids)
        return [
            np.pad(words, (0, -len(words) % _WORDS_ROUNDED_TO)),
            np.searchsorted(words, own),
            np.searchsorted(words, candidates.ids),
            candidates.log_weights.astype(np.float32),
            candidates.target_columns,
        ]

    def _gradients(self, noise: Tensor, *prepared: Tensor) -> tuple[Tensor, list[Tensor]]:
        """By the vectors of the step's words [slots, width], and by `layer_weights`."""
        words, slots, candidates, log_weights, target_columns = prepared
        inputs, targets = slots[:, :-1], slots[:, 1:].flatten()
        exact, biases = self.embeddings.index_select(0, words), self.bias[words]
        vectors, d_vectors = exact.to(self.dtype), torch.zeros_like(exact)

        def output_loss(states: Tensor, scale: float) -> tuple[Tensor, Tensor]:
            loss, by = sampled_loss(
                states.to(self.dtype),
                (vectors.index_select(0, targets), biases[targets]),
                (vectors.index_select(0, candidates), biases[candidates] + log_weights),
                target_columns,
            )
            d_vectors.index_add_(0, targets, by.targets.to(exact.dtype))
            d_vectors.index_add_(0, candidates, by.candidates.to(exact.dtype)).mul_(scale)
            return loss, by.states * scale

        embedded = torch.nn.functional.embedding(inputs, exact)
        d_embedded, gradients = self._differentiate(embedded, noise, output_loss)
        d_vectors.index_add_(0, inputs.flatten(), d_embedded.flatten(0, 1))
        self._sum_over_processes(d_vectors)
        return d_vectors, gradients

    def _update(self, noise: Tensor, *prepared: Tensor) -> None:
        d_vectors, gradients = self._gradients(noise, *prepared)
        self._update_words(prepared[0], d_vectors)
        self._update_layers(gradients)

    def _update_words(self, words: Tensor, d_vectors: Tensor) -> None:
        """A word's mean square moves only in its own steps, so rare words take larger steps."""
        before = self.word_squares[words]
        squares = before.lerp(d_vectors.square().mean(1), 1 - _WORD_BETA)
        self.word_squares.index_copy_(0, words, squares)
        rates = self.word_rate / (squares.sqrt() + _WORD_EPSILON)
        self.embeddings.index_add_(0, words, d_vectors.mul_(-rates[:, None]))

    def _update_layers(self, gradients: list[Tensor]) -> None:
        norm, clip = torch.nn.utils.get_total_norm(gradients), self.settings.clip
        shrink, decay = clip / norm.clamp(min=clip), 1 - self.rate * _WEIGHT_DECAY
        tensors = zip(self.layer_weights, gradients, self.means, self.squares, strict=True)
        for weight, gradient, means, squares in tensors:
            adam(weight.data.mul_(decay), gradient, means, squares, self.layer_rate, shrink)

    def _optimiser_state(self) -> dict[str, Tensor]:
        lists = {"means": self.means, "squares": self.squares}
        named = {f"{name}.{i}": each for name in lists for i, each in enumerate(lists[name])}
        return named | {"word_squares": self.word_squares}

    def _shared_state(self) -> dict[str, Tensor]:
        return super()._shared_state() | self._optimiser_state()
