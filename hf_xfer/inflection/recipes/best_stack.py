"""Steps some networks of the `best` recipe as one computation."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...models.configuration_inflector import EditInflectorConfig
from ...models.modeling_inflector import EditInflector
from ...training.batches import Example, Examples
from ...training.edit_lattice import Dropout, log_likelihood
from ...training.stack import ADAM_BETAS, adam
from .best import steps_per_epoch
from .best_members import Member, judged_epoch
from .stack_trainer import StackTrainer

_WARM_UP = 0.05  # of all steps
_LETTER_MASK = 32  # of one width, so that the noise does not depend on a batch's padding
# While the rate is still high, weights jitter. So members are judged by a running mean of theirs.
_AVERAGED_UPDATES = 30


class Learner(NamedTuple):
    """A member with all that it needs to start."""

    member: Member
    config: EditInflectorConfig
    examples: list[Example]  # one for each of the member's rows


class BestStack(StackTrainer):
    """Its members have one pace."""

    def __init__(self, learners: list[Learner], device: torch.device) -> None:
        self.members = [each.member for each in learners]
        seeds = (int(np.random.default_rng(member.seed).integers(2**62)) for member in self.members)
        networks = [
            EditInflector.from_seed(each.config, seed).state_dict()
            for each, seed in zip(learners, seeds, strict=True)
        ]
        super().__init__([member.job.settings for member in self.members], networks, device)
        # Letters and tags have a table each, and the largest two may belong to different runs.
        letters = max(each.config.vocab_size for each in learners)
        tags = max(each.config.input_vocab_size - each.config.vocab_size for each in learners)
        self.model = self.stacked_model(EditInflector, learners[0].config, letters, letters + tags)
        self.examples = Examples([each.examples for each in learners], device)
        self.pace, job = self.members[0].pace, self.members[0].job
        self.updates_per_epoch = steps_per_epoch(job) * self.pace
        self.judged_epoch, self.scheduled_epoch = judged_epoch(job), -1

        flat = self.stack.flat
        self.means, self.squares = torch.zeros_like(flat), torch.zeros_like(flat)
        self.judged = flat.clone()  # the weights before the members learnt their folds
        self.rate = self.setting_by_network("learning_rate")
        self.decay = self.setting_by_network("weight_decay")
        self.dropout = self.setting_by_network("dropout").unsqueeze(-1)
        self.letter_dropout = self.setting_by_network("letter_dropout").unsqueeze(-1)
        self.decayed = flat.new_ones(1, flat.shape[1])
        self.stack.views(self.decayed)["decoder.output.bias"].zero_()
        settings = self.settings
        self.mask_widths = [settings.embedding_size, 2 * settings.hidden_size, settings.hidden_size]
        self.mask_widths += [_LETTER_MASK] * 2

    def state(self) -> dict[str, Tensor]:
        """All that training changes. Each tensor starts with the axis of networks."""
        return {
            "weights": self.stack.flat,
            "means": self.means,
            "squares": self.squares,
            "judged": self.judged,
            "loss_sums": self.loss_sums,
        }

    def step(self, epoch: int, step: int) -> None:
        if epoch != self.scheduled_epoch:
            batches = [
                self.examples.by_length(at, member.draw(epoch), self.settings.batch_size, epoch)
                for at, member in enumerate(self.members)
            ]
            self.schedule, self.scheduled_epoch = self.examples.schedule(np.stack(batches)), epoch
        for update in range(step * self.pace, (step + 1) * self.pace):
            self._learn(epoch, update)

    def _learn(self, epoch: int, update: int) -> None:
        shape = (self.settings.batch_size, sum(self.mask_widths))
        streams = (np.random.default_rng([*m.seed, epoch, update + 1]) for m in self.members)
        noise = torch.from_numpy(np.stack([rng.random(shape, np.float32) for rng in streams]))
        done = epoch * self.updates_per_epoch + update + 1
        progress = done / (self.settings.epochs * self.updates_per_epoch + 1)
        speed = min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
        correction = math.sqrt(1 - ADAM_BETAS[1] ** done) / (1 - ADAM_BETAS[0] ** done)
        into_mean = (epoch <= self.judged_epoch) / min(done, _AVERAGED_UPDATES)
        factors = torch.tensor([speed, speed * correction, into_mean], dtype=self.rate.dtype)
        sent = (each.to(self.device, non_blocking=True) for each in (noise, factors))
        self.replayed(*self.schedule[update], *sent)

    def log_likelihood(self, *batch: Tensor) -> Tensor:
        labels, letters, features, noise, _ = batch
        *units, lemma, form = noise.split_with_sizes(self.mask_widths, -1)
        dtype = self.model.dtype
        keep = [((each >= self.dropout) / (1 - self.dropout)).to(dtype) for each in units]
        masks = [*keep, lemma < self.letter_dropout / 2, form < self.letter_dropout]
        return log_likelihood(self.model, letters, features, labels, Dropout(*masks))

    def update(self, scale: Tensor, *batch: Tensor) -> None:
        flat, (speed, corrected_speed, into_mean) = self.stack.flat, batch[-1]
        # A form that a member holds to be all but impossible, as one of its fold can be, may
        # overflow the gradient. The member then learns nothing from that batch.
        scale = scale.nan_to_num(0)
        gradient = self.stack.gradient.nan_to_num_(0, 0, 0)
        flat.addcmul_(flat * self.decayed, self.rate * self.decay * speed, value=-1)
        adam(flat, gradient, self.means, self.squares, self.rate * corrected_speed, scale)
        self.judged.lerp_(flat, into_mean)
        self.stack.refresh()
