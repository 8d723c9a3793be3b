"""Steps the networks of the `best` recipe.

`best_members` chooses what each one trains on, and `best_judging` makes the model from them.
"""

import functools
import math

import numpy as np
import torch
from torch import Tensor

from ...models.configuration_inflector import EditInflectorConfig
from ...models.modeling_inflector import EditInflector
from ...models.tokenization_inflection import InflectionTokenizer
from ...training.batches import Example, Examples
from ...training.edit_lattice import Dropout, log_likelihood
from ...training.stack import ADAM_BETAS, adam
from ..job import TrainedInflector
from ..vocabulary import build_tokenizer, vocabulary_sizes
from ..word_lists import Row
from .best import BestJob, steps_per_epoch
from .best_judging import judge
from .best_members import Member, choose_members, judged_epoch
from .stack_trainer import StackTrainer

_WARM_UP = 0.05  # of all steps
_LETTER_MASK = 32  # of one width, so that the noise does not depend on a batch's padding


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
        self.members: list[Member] = []
        networks, examples = [], []
        for job, tokenizer, config in zip(jobs, self.tokenizers, self.configs, strict=True):
            members = choose_members(job)
            seeds = (int(np.random.default_rng(m.seed).integers(2**62)) for m in members)
            networks.append([EditInflector.from_seed(config, seed).state_dict() for seed in seeds])
            self.members += members
            source = _encode(tokenizer, job.training.source)
            for member in members:
                if not member.reads_source:  # its twin, which comes next, has the same target rows
                    target = _encode(tokenizer, member.target_rows)
                examples.append(target + source * member.reads_source)
        super().__init__(jobs, networks, device)
        self.model = self.stacked_model(EditInflector, self.configs)
        self.examples = Examples(examples, device)
        flat = self.stack.flat
        self.means, self.squares = torch.zeros_like(flat), torch.zeros_like(flat)
        self.rate, self.decay = (
            self.setting_by_network("learning_rate"),
            self.setting_by_network("weight_decay"),
        )
        self.dropout = self.setting_by_network("dropout").unsqueeze(-1)
        self.letter_dropout = self.setting_by_network("letter_dropout").unsqueeze(-1)
        self.judged = flat.clone()  # the weights before the members learnt their folds
        self.decayed = flat.new_ones(1, flat.shape[1])
        self.stack.views(self.decayed)["decoder.output.bias"].zero_()
        settings = self.settings
        self.mask_widths = [settings.embedding_size, 2 * settings.hidden_size, settings.hidden_size]
        self.mask_widths += [_LETTER_MASK] * 2

    def steps_in(self, epoch: int) -> int:
        return steps_per_epoch(self.jobs[0])

    def begin_epoch(self, epoch: int) -> None:
        batches = [
            self.examples.by_length(network, member.draw(epoch), self.settings.batch_size, epoch)
            for network, member in enumerate(self.members)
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
        factors = torch.tensor([pace, pace * correction], dtype=self.rate.dtype)
        sent = (each.to(self.device, non_blocking=True) for each in (noise, factors))
        self.replayed(*self.schedule[step], *sent)

    def log_likelihood(self, *batch: Tensor) -> Tensor:
        labels, letters, features, noise, _ = batch
        *units, lemma, form = noise.split_with_sizes(self.mask_widths, -1)
        dtype = self.model.dtype
        keep = [((each >= self.dropout) / (1 - self.dropout)).to(dtype) for each in units]
        masks = [*keep, lemma < self.letter_dropout / 2, form < self.letter_dropout]
        return log_likelihood(self.model, letters, features, labels, Dropout(*masks))

    def update(self, scale: Tensor, *batch: Tensor) -> None:
        flat, (pace, corrected_pace) = self.stack.flat, batch[-1]
        # A form that a member holds to be all but impossible, as one of its fold can be, may
        # overflow the gradient. The member then learns nothing from that batch.
        scale = scale.nan_to_num(0)
        self.stack.gradient.nan_to_num_(0, 0, 0)
        flat.addcmul_(flat * self.decayed, self.rate * self.decay * pace, value=-1)
        adam(flat, self.stack.gradient, self.means, self.squares, self.rate * corrected_pace, scale)
        self.stack.refresh()

    def end_epoch(self, epoch: int) -> list[dict[str, float]]:
        if epoch == judged_epoch(self.jobs[0]):
            self.judged.copy_(self.stack.flat)
        return [{"loss": loss} for loss in self.take_losses(epoch)]

    def state(self) -> dict[str, Tensor]:
        return {
            "weights": self.stack.flat,
            "means": self.means,
            "squares": self.squares,
            "judged": self.judged,
            "loss_sums": self.loss_sums,
        }

    def _mixture(self, index: int, flat: Tensor, shares: dict[int, float]) -> EditInflector:
        config = EditInflectorConfig.from_dict(self.configs[index].to_dict())
        config.members, config.member_weights = len(shares), list(shares.values())
        weights = self.stack.unstack(flat, self.networks_of[index])
        chosen = {name: each[list(shares)] for name, each in weights.items()}
        return self.build_model(EditInflector, config, chosen)

    def trained(self, index: int) -> TrainedInflector:
        return judge(
            [self.members[network] for network in self.networks_of[index]],
            self.tokenizers[index],
            final=functools.partial(self._mixture, index, self.stack.flat),
            early=functools.partial(self._mixture, index, self.judged),
        )
