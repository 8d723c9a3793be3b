"""Trains runs of the `best` recipe.

`best_members` chooses what each network trains on, `best_stack` steps them, and `best_judging`
makes a model from them. This file deals them into stacks, and the stacks to cores.
"""

import functools
from statistics import fmean

import torch
from torch import Tensor

from ...models.configuration_inflector import EditInflectorConfig
from ...models.modeling_inflector import EditInflector
from ...models.tokenization_inflection import InflectionTokenizer
from ...training.batches import Example
from ...training.loop import Trainer
from ...training.side_by_side import SideBySide, usable_cores
from ..job import TrainedInflector
from ..vocabulary import build_tokenizer, speller, vocabulary_sizes
from ..word_lists import Row
from .best import BestJob, steps_per_epoch
from .best_judging import judge
from .best_members import choose_members
from .best_stack import BestStack, Learner
from .stack_trainer import build_model, has_diverged


def _encode(tokenizer: InflectionTokenizer, rows: list[Row]) -> list[Example]:
    first_feature = vocabulary_sizes(tokenizer)["vocab_size"]
    spellers = {language: speller(tokenizer, language) for language in tokenizer.languages}

    @functools.cache
    def features(tags: tuple[str, ...], language: str) -> list[int]:
        return [index - first_feature + 1 for index in tokenizer.bundle_ids(tags, language)[1:]]

    return [
        (spell(row.form), spell(row.lemma), features(row.tags, row.language))
        for row in rows
        for spell in [spellers[row.language]]
    ]


def _learners(job: BestJob, tokenizer: InflectionTokenizer) -> list[Learner]:
    shape = job.settings.model_dump(include={"hidden_size", "embedding_size", "joint_size"})
    config = EditInflectorConfig(**shape, **vocabulary_sizes(tokenizer))
    source, learners = _encode(tokenizer, job.training.source), []
    for member in choose_members(job):
        if not member.reads_source:  # one that does has the target rows of the one before it
            target = _encode(tokenizer, member.target_rows)
        learners.append(Learner(member, config, target + source * member.reads_source))
    return learners


def _dealt(paces: list[int], cores: int) -> list[list[list[int]]]:
    """For each core its stacks, and for each stack the numbers of its members."""
    hands: list[list[int]] = [[] for _ in range(min(cores, len(paces)))]
    for number in sorted(range(len(paces)), key=lambda number: -paces[number]):
        min(hands, key=lambda hand: sum(paces[each] for each in hand)).append(number)
    return [
        [[n for n in hand if paces[n] == pace] for pace in sorted({paces[n] for n in hand})]
        for hand in hands
    ]


def _step_all(stacks: list[BestStack], epoch: int, step: int) -> None:
    for stack in stacks:
        stack.step(epoch, step)


class BestTrainer(Trainer[TrainedInflector]):
    def __init__(self, jobs: list[BestJob], device: torch.device) -> None:
        self.jobs, self.run_ids = jobs, [job.id for job in jobs]
        self.epochs, self.history = jobs[0].settings.epochs, [[] for _ in jobs]
        self.tokenizers = [build_tokenizer(job.training, byte_fallback=True) for job in jobs]
        by_run = list(map(_learners, jobs, self.tokenizers))
        learners = [learner for own in by_run for learner in own]
        self.configs = [own[0].config for own in by_run]
        paces = [learner.member.pace for learner in learners]
        self.work_per_step = sum(paces) * jobs[0].settings.batch_size

        # Several runs pad each other's weights, so their checkpoint would depend on the dealing.
        hands = _dealt(paces, usable_cores(device) if len(jobs) == 1 else 1)
        stacks = [[BestStack([learners[n] for n in own], device) for own in hand] for hand in hands]
        self.stacks = [stack for hand in stacks for stack in hand]
        numbers = [own for hand in hands for own in hand]
        seats = {
            number: (stack, row)
            for stack, own in zip(self.stacks, numbers, strict=True)
            for row, number in enumerate(own)
        }
        in_order = (seats[number] for number in range(len(learners)))
        self.seats = [[next(in_order) for _ in own] for own in by_run]  # by run and member
        if len(hands) > 1:
            for stack in self.stacks:
                for tensor in stack.state().values():
                    tensor.share_memory_()
        self.cores = SideBySide([functools.partial(_step_all, hand) for hand in stacks])

    def steps_in(self, epoch: int) -> int:
        return steps_per_epoch(self.jobs[0])

    def begin_epoch(self, epoch: int) -> None:
        """Each stack lays out its own batches, on its own core."""

    def step(self, epoch: int, step: int) -> None:
        self.cores(epoch, step)

    def end_epoch(self, epoch: int) -> list[dict[str, float]]:
        if epoch == self.epochs - 1:
            self.cores.close()
        losses = {stack: stack.take_losses(stack.updates_per_epoch) for stack in self.stacks}
        return [{"loss": fmean(losses[stack][row] for stack, row in own)} for own in self.seats]

    def state(self) -> dict[str, Tensor]:
        """By member, so that training can resume on another number of cores."""
        return {
            f"{name}.{run}.{member}": tensor[row]
            for run, own in enumerate(self.seats)
            for member, (stack, row) in enumerate(own)
            for name, tensor in stack.state().items()
        }

    def restore(self, saved: dict[str, Tensor]) -> None:
        super().restore(saved)
        for stack in self.stacks:
            stack.stack.refresh()

    def has_diverged(self, index: int) -> bool:
        weights = (stack.stack.flat[row] for stack, row in self.seats[index])
        return has_diverged(weights, self.history[index])

    def _mixture(self, index: int, moment: str, shares: dict[int, float]) -> EditInflector:
        """`moment` is "weights" for the members as they end, or "judged"."""
        config = EditInflectorConfig.from_dict(self.configs[index].to_dict())
        config.members, config.member_weights = len(shares), list(shares.values())
        seats = (self.seats[index][member] for member in shares)
        members = [stack.stack.unstack(stack.state()[moment], row) for stack, row in seats]
        joined = {name: torch.cat([each[name] for each in members]) for name in members[0]}
        return build_model(EditInflector, config, joined)

    def trained(self, index: int) -> TrainedInflector:
        return judge(
            [stack.members[row] for stack, row in self.seats[index]],
            self.tokenizers[index],
            final=functools.partial(self._mixture, index, "weights"),
            early=functools.partial(self._mixture, index, "judged"),
        )
