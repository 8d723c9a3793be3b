"""The `paper` recipe: Jin & Kann's model under Adadelta, kept at its best dev epoch."""

import functools
import itertools

import numpy as np
import torch
from pydantic import JsonValue
from torch import Tensor

from ...models.configuration_inflector import GruInflectorConfig
from ...models.modeling_inflector import GruInflector
from ...models.stacked_ops import PAD, Weights
from ...models.tokenization_inflection import InflectionTokenizer
from ...training import kernels
from ...training.batches import Example, Examples, Indices, pieces
from ...training.loop import Trainer
from ...training.stack import Stack, adadelta_state
from ...training.teacher_forcing import letter_log_probs
from ..job import TrainedInflector
from ..vocabulary import build_tokenizer, speller, vocabulary_sizes
from ..word_lists import Row
from .paper import PaperJob, steps_per_epoch
from .stack_trainer import StackTrainer, build_model, has_diverged

_SCORING_BATCH = 64


def _encode(tokenizer: InflectionTokenizer, rows: list[Row]) -> list[Example]:
    """A large study has millions of rows, so each letter, lemma and bundle is looked up once."""
    examples: list[Example] = []
    for language, group in itertools.groupby(rows, lambda row: row.language):
        spell = speller(tokenizer, language)
        spell_lemma = functools.cache(spell)
        bundle_ids = functools.cache(functools.partial(tokenizer.bundle_ids, language=language))
        examples += [(spell(r.form), (*bundle_ids(r.tags), *spell_lemma(r.lemma))) for r in group]
    return examples


def _cell_numbers(rows: list[Row]) -> Indices:
    """Rows that give other right forms of one cell have the same number."""
    numbers = {row.cell: number for number, row in enumerate(rows)}
    return np.array([numbers[row.cell] for row in rows], np.int64)


class PaperTrainer(StackTrainer, Trainer[TrainedInflector]):
    def __init__(self, jobs: list[PaperJob], device: torch.device) -> None:
        shape = jobs[0].settings.model_dump(
            include={"hidden_size", "embedding_size", "dropout", "initialization"}
        )
        self.tokenizers = [build_tokenizer(job.training, byte_fallback=False) for job in jobs]
        self.configs = [GruInflectorConfig(**shape, **vocabulary_sizes(t)) for t in self.tokenizers]
        networks = [
            GruInflector.from_seed(config, job.seed).state_dict()
            for job, config in zip(jobs, self.configs, strict=True)
        ]
        super().__init__([job.settings for job in jobs], networks, device)
        self.jobs, self.run_ids, self.epochs = jobs, [job.id for job in jobs], self.settings.epochs
        self.history = [[] for _ in jobs]
        self.work_per_step = len(jobs) * self.settings.batch_size
        letters = max(each.vocab_size for each in self.configs)
        inputs = max(each.input_vocab_size for each in self.configs)
        self.model = self.stacked_model(GruInflector, self.configs[0], letters, inputs)
        pairs = list(zip(self.tokenizers, jobs, strict=True))
        self.examples = Examples([_encode(t, job.training.rows) for t, job in pairs], device)
        dev_rows = [sorted(job.dev, key=lambda row: len(row.form)) for job in jobs]
        self.dev_cells = list(map(_cell_numbers, dev_rows))
        dev = [_encode(t, rows) for t, rows in zip(self.tokenizers, dev_rows, strict=True)]
        self.dev = Examples(dev, device) if any(dev) else None
        self.rate = self.setting_by_network("learning_rate")
        self.squares, self.updates = (each.clone() for each in adadelta_state(self.stack.flat))
        self.best = self.stack.flat.clone()

    def make_stack(self, networks: list[Weights], dtype: torch.dtype) -> Stack:
        if not kernels.suit(torch.empty(0, device=self.device, dtype=dtype)):
            return super().make_stack(networks, dtype)
        from ...training.kernels.adadelta import AdadeltaStack

        return AdadeltaStack(networks, self.device, dtype)

    def steps_in(self, epoch: int) -> int:
        return steps_per_epoch(self.jobs[0])

    def begin_epoch(self, epoch: int) -> None:
        batches = []
        for run, job in enumerate(self.jobs):
            order = np.random.default_rng([job.seed, epoch]).permutation(self.examples.counts[run])
            batches.append(self.examples.by_form_length(run, order, self.settings.batch_size))
        self.schedule = self.examples.schedule(np.stack(batches))

    def step(self, epoch: int, step: int) -> None:
        labels, input_ids = self.schedule[step]
        # One mask serves the whole stack, whose runs have other words in each place anyway. It is
        # drawn letter by letter, so that padding for a longer word only adds to its end.
        shape = (labels.shape[2], labels.shape[1], self.settings.hidden_size // 2)
        noise = np.random.default_rng([epoch, step]).random(shape, np.float32)
        mask = torch.from_numpy((noise >= self.settings.dropout) / (1 - self.settings.dropout))
        self.replayed(labels, input_ids, mask.to(self.device, self.model.dtype, non_blocking=True))

    def log_likelihood(self, *batch: Tensor) -> Tensor:
        labels, input_ids, mask = batch
        log_probs = letter_log_probs(self.model, input_ids, labels, mask[: labels.shape[2]])
        chosen = log_probs.gather(-1, labels.mT.unsqueeze(-1)).squeeze(-1)
        return chosen.masked_fill(labels.mT == PAD, 0).sum(1)

    def update(self, scale: Tensor, *batch: Tensor) -> None:
        self.stack.adadelta(self.squares, self.updates, self.rate, scale)

    @torch.no_grad()
    def _dev_accuracies(self) -> list[float | None]:
        """Greedy output is right exactly when every teacher-forced choice is: no decoding loop."""
        if self.dev is None:
            return [None] * len(self.jobs)
        matches = []
        for batch in self.dev.in_order(_SCORING_BATCH):
            matches.append(torch.zeros_like(batch[0][..., 0], dtype=torch.bool))
            for places, (labels, input_ids) in pieces(batch):
                choices = letter_log_probs(self.model, input_ids, labels).argmax(-1).mT
                matches[-1][:, places] = ((choices == labels) | (labels == PAD)).all(-1)
        return [
            float(np.isin(cells, cells[matched[: len(cells)]]).mean()) if len(cells) else None
            for cells, matched in zip(
                self.dev_cells, torch.cat(matches, 1).cpu().numpy(), strict=True
            )
        ]

    def end_epoch(self, epoch: int) -> list[dict[str, float]]:
        results = []
        scores = zip(self.take_losses(self.steps_in(epoch)), self._dev_accuracies(), strict=True)
        for run, (loss, accuracy) in enumerate(scores):
            results.append(
                {"loss": loss} | ({} if accuracy is None else {"dev_accuracy": accuracy})
            )
            if _best_epoch([*self.history[run], results[-1]]) == epoch + 1:
                self.best[run] = self.stack.flat[run]
        return results

    def state(self) -> dict[str, Tensor]:
        return {
            "weights": self.stack.flat,
            "squares": self.squares,
            "updates": self.updates,
            "best": self.best,
            "loss_sums": self.loss_sums,
        }

    def restore(self, saved: dict[str, Tensor]) -> None:
        super().restore(saved)
        self.stack.refresh()

    def has_diverged(self, index: int) -> bool:
        return has_diverged([self.stack.flat[index]], self.history[index])

    def trained(self, index: int) -> TrainedInflector:
        weights = self.stack.unstack(self.best, index)
        model = build_model(GruInflector, self.configs[index], weights)
        stopping = "the best epoch on dev data" if self.jobs[index].dev else "the last epoch"
        facts: dict[str, JsonValue] = {
            "best_epoch": _best_epoch(self.history[index]),
            "stopping": stopping,
        }
        return TrainedInflector(model, self.tokenizers[index], facts)


def _best_epoch(curve: list[dict[str, float]]) -> int:
    """The latest of equals, which without dev data is the last."""
    return max((scores.get("dev_accuracy", 0), epoch) for epoch, scores in enumerate(curve, 1))[1]
