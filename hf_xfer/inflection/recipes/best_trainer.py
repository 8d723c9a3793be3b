"""The `best` recipe: an ensemble of edit transducers, half of them taught by the source too."""

import math
import random
from typing import Any, NamedTuple

import numpy as np
import torch
from pydantic import JsonValue
from torch import Tensor

from ...models import edit_network
from ...models.configuration_inflector import EditInflectorConfig
from ...models.modeling_inflector import EditInflector
from ...models.tokenization_inflection import InflectionTokenizer
from ...training.batches import Example, Examples, Indices
from ...training.stack import ADAM_BETAS, adam
from ..calibration import fit_calibration, source_weight
from ..job import TrainedInflector
from ..prediction import predict
from ..scores import accepted_forms
from ..vocabulary import build_tokenizer, vocabulary_sizes
from ..word_lists import Row
from .best import BestJob, steps_per_epoch
from .hallucination import Hallucinator
from .stack_trainer import StackTrainer

_HALLUCINATED_ROWS = 6_000
_WARM_UP = 0.05  # of all steps
# Without dev data, each member leaves out one fold of the target for this share of the epochs.
_FOLD_EPOCHS, _FEWEST_FOLDS = 2 / 3, 4
_SCORING_BATCH = 64
_LETTER_MASK = 32  # of one width, so that the noise does not depend on a batch's padding


class _Member(NamedTuple):
    job: BestJob
    seed: list[int]
    reads_source: bool
    held_out: list[Row]  # the dev rows, or its fold of the target
    # Its examples are the target, then made-up rows, then the source. `kept` marks those of the
    # first two kinds that owe nothing to the fold.
    kept: Any


def _encode(tokenizer: InflectionTokenizer, rows: list[Row]) -> list[Example]:
    first_feature = vocabulary_sizes(tokenizer)["vocab_size"]
    examples: list[Example] = []
    for row in rows:
        ids = tokenizer.input_ids(row.lemma, row.tags, row.language)[1:]
        letters = [index for index in ids if index < first_feature]
        features = [index - first_feature + 1 for index in ids if index >= first_feature]
        examples.append((tokenizer.letter_ids(row.form, row.language), letters, features))
    return examples


class BestTrainer(StackTrainer):
    def __init__(self, jobs: list[BestJob], device: torch.device) -> None:
        shape = jobs[0].settings.model_dump(include={"hidden_size", "embedding_size", "joint_size"})
        self.tokenizers = [build_tokenizer(job.training, byte_fallback=True) for job in jobs]
        self.configs = [
            EditInflectorConfig(**shape, **vocabulary_sizes(t)) for t in self.tokenizers
        ]
        self.members: list[_Member] = []
        rows, examples, held_out = [], [], []
        for job, tokenizer, config in zip(jobs, self.tokenizers, self.configs, strict=True):
            members, encoded = self._members(job, tokenizer)
            seeds = (int(np.random.default_rng(m.seed).integers(2**62)) for m in members)
            rows.append(
                [
                    edit_network.initial_weights(config, torch.Generator().manual_seed(s))
                    for s in seeds
                ]
            )
            self.members += members
            examples += encoded
            held_out += [_encode(tokenizer, member.held_out) for member in members]
        super().__init__(jobs, rows, device)
        self.examples = Examples(examples, device)
        self.held_out = Examples(held_out, device) if any(held_out) else None
        flat = self.stack.flat
        self.means, self.squares = torch.zeros_like(flat), torch.zeros_like(flat)
        self.rate, self.decay = (
            self.setting_by_row("learning_rate"),
            self.setting_by_row("weight_decay"),
        )
        self.dropout = self.setting_by_row("dropout").unsqueeze(-1)
        self.letter_dropout = self.setting_by_row("letter_dropout").unsqueeze(-1)
        self.judged = flat.clone()  # the weights last scored on rows that they had not seen
        self.decayed = flat.new_ones(1, flat.shape[1])
        self.stack.views(self.decayed)["output_bias"].zero_()
        settings = self.settings
        self.mask_widths = [settings.embedding_size, 2 * settings.hidden_size, settings.hidden_size]
        self.mask_widths += [_LETTER_MASK] * 2

    def _members(
        self, job: BestJob, tokenizer: InflectionTokenizer
    ) -> tuple[list[_Member], list[list[Example]]]:
        target, count = job.training.target, job.settings.members
        encoded_target, source = _encode(tokenizer, target), _encode(tokenizer, job.training.source)
        cells = sorted({row.cell for row in target})
        random.Random(job.seed).shuffle(cells)
        fold_of = {cell: rank % max(count, _FEWEST_FOLDS) for rank, cell in enumerate(cells)}
        origins = np.resize(np.arange(len(target)), max(_HALLUCINATED_ROWS, len(target)))
        members, examples = [], []
        for index in range(count):
            in_fold = np.array(
                [not job.dev and len(cells) > 1 and fold_of[r.cell] == index for r in target]
            )
            held_out = job.dev or [target[i] for i in in_fold.nonzero()[0]]
            hallucinate = Hallucinator(target, random.Random(f"{job.seed} {index}"))
            made_up = _encode(tokenizer, [hallucinate(target[origin]) for origin in origins])
            kept = ~np.concatenate([in_fold, in_fold[origins]])
            for reads_source in (False, True) if source else (False,):
                members.append(
                    _Member(job, [job.seed, index, reads_source], reads_source, held_out, kept)
                )
                examples.append(encoded_target + made_up + source * reads_source)
        return members, examples

    def steps_in(self, epoch: int) -> int:
        return steps_per_epoch(self.jobs[0])

    def _is_holding_out(self, job: BestJob, epoch: int) -> bool:
        return bool(job.dev) or epoch < max(1, round(_FOLD_EPOCHS * self.epochs))

    def _draw(self, row: int, epoch: int) -> Indices:
        """One member's examples for an epoch. The source's share falls to nothing by the end."""
        member, size = self.members[row], self.steps_in(epoch) * self.settings.batch_size
        settings, real = member.job.settings, len(member.job.training.target)
        rng = np.random.default_rng([*member.seed, epoch])
        usable = np.flatnonzero(member.kept | (not self._is_holding_out(member.job, epoch)))
        chosen: Indices = np.where(
            rng.random(size) < settings.hallucination,
            rng.choice(usable[usable >= real], size),
            rng.choice(usable[usable < real], size),
        )
        if not member.reads_source:
            return chosen
        progress = (epoch + np.arange(size) / size) / self.epochs
        share = settings.source_share * (1 - progress**4)
        source = rng.integers(len(member.kept), self.examples.counts[row], size)
        np.copyto(chosen, source, where=rng.random(size) < share)
        return chosen

    def begin_epoch(self, epoch: int) -> None:
        batches = [
            self.examples.by_length(row, self._draw(row, epoch), self.settings.batch_size, epoch)
            for row in range(len(self.members))
        ]
        self.schedule = self.examples.schedule(np.stack(batches))

    def step(self, epoch: int, step: int) -> None:
        shape = (self.settings.batch_size, sum(self.mask_widths))
        streams = (np.random.default_rng([*m.seed, epoch, step + 1]) for m in self.members)
        noise = torch.from_numpy(np.stack([rng.random(shape, np.float32) for rng in streams]))
        done = epoch * self.steps_in(epoch) + step + 1
        progress = done / (self.epochs * self.steps_in(epoch) + 1)
        pace = min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
        correction = math.sqrt(1 - ADAM_BETAS[1] ** done) / (1 - ADAM_BETAS[0] ** done)
        factors = self.rate.new_tensor([pace, pace * correction])
        self.replayed(*self.schedule[step], noise.to(self.device), factors)

    def log_likelihood(self, *batch: Tensor) -> Tensor:
        labels, letters, features, noise, _ = batch
        *units, lemma, form = noise.split_with_sizes(self.mask_widths, -1)
        dtype = self.stack.weights["output"].dtype
        keep = [((each >= self.dropout) / (1 - self.dropout)).to(dtype) for each in units]
        masks = [*keep, lemma < self.letter_dropout / 2, form < self.letter_dropout]
        drop = edit_network.Dropout(*masks)
        return edit_network.log_likelihood(self.stack.weights, letters, features, labels, drop)

    def update(self, scale: Tensor, *batch: Tensor) -> None:
        flat, (pace, corrected_pace) = self.stack.flat, batch[-1]
        flat.addcmul_(flat * self.decayed, self.rate * self.decay * pace, value=-1)
        adam(flat, self.stack.gradient, self.means, self.squares, self.rate * corrected_pace, scale)

    @torch.no_grad()
    def _held_out_log_likelihoods(self, flat: Tensor) -> list[list[float]]:
        if self.held_out is None:
            return [[] for _ in self.members]
        weights = self.stack.views(flat)
        pieces = [
            edit_network.log_likelihood(weights, letters, features, labels)
            for labels, letters, features in self.held_out.in_order(_SCORING_BATCH)
        ]
        scores = zip(torch.cat(pieces, 1).tolist(), self.held_out.counts, strict=True)
        return [row[:count] for row, count in scores]

    def end_epoch(self, epoch: int) -> list[dict[str, float]]:
        for job, rows in zip(self.jobs, self.rows_of, strict=True):
            if self._is_holding_out(job, epoch):
                self.judged[rows] = self.stack.flat[rows]
        return [{"loss": loss} for loss in self.take_losses(epoch)]

    def state(self) -> dict[str, Tensor]:
        return {
            "weights": self.stack.flat,
            "means": self.means,
            "squares": self.squares,
            "judged": self.judged,
            "loss_sums": self.loss_sums,
        }

    def _ensemble(self, index: int, flat: Tensor, rows: range, weight: float) -> EditInflector:
        shares = [weight if self.members[row].reads_source else 1 - weight for row in rows]
        used = [position for position, share in enumerate(shares) if share > 0]
        config = EditInflectorConfig.from_dict(self.configs[index].to_dict())
        config.members = len(used)
        config.member_weights = [shares[position] / sum(shares) for position in used]
        weights = {name: each[used] for name, each in self.stack.unstack(flat, rows).items()}
        return self.build_model(EditInflector, config, weights)

    def trained(self, index: int) -> TrainedInflector:
        job, rows, tokenizer = self.jobs[index], self.rows_of[index], self.tokenizers[index]
        kinds = len(rows) // job.settings.members
        # Members that have left out the same rows: all of them if there is a dev set.
        juries = [rows] if job.dev else [rows[i : i + kinds] for i in range(0, len(rows), kinds)]
        weight = 0.0
        if job.training.source:
            scores = self._held_out_log_likelihoods(self.judged)
            alone, helped = (
                np.concatenate(
                    [np.logaddexp.reduce([scores[row] for row in jury[kind::2]]) for jury in juries]
                )
                for kind in (0, 1)
            )
            weight = source_weight(alone, helped)
        probabilities, outcomes = [], []
        for jury in juries:
            unseen = self.members[jury[0]].held_out
            guesses = predict(self._ensemble(index, self.judged, jury, weight), tokenizer, unseen)
            probabilities += [best.probability for (best,) in guesses]
            pairs = zip(guesses, accepted_forms(unseen), strict=True)
            outcomes += [best.form in forms for (best,), forms in pairs]
        model = self._ensemble(index, self.stack.flat, rows, weight)
        model.config.calibration, calibration_error = fit_calibration(probabilities, outcomes)
        facts: dict[str, JsonValue] = {
            "stopping": (
                f"the end of a fixed schedule of {self.epochs * self.steps_in(0):,} updates"
            ),
            "source_weight": weight,
            "held_out_items": len(outcomes),
            "held_out_accuracy": sum(outcomes) / len(outcomes) if outcomes else None,
            "calibration_error": calibration_error,
        }
        return TrainedInflector(model, tokenizer, facts)
