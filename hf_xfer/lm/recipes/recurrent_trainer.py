"""Training the LSTM with truncated backpropagation, on one process or data-parallel on several."""

import itertools
import math
from abc import abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from numpy.typing import NDArray
from torch import Tensor

from ...errors import UserError
from ...models.configuration_lstm import LstmConfig
from ...models.modeling_lstm import LstmLanguageModel
from ...training.hardware import Replayed, working_dtype
from ...training.loop import Trainer
from ..job import LanguageModelJob, TrainedLanguageModel
from ..mix import Integers, Mix
from ..perplexity import mean_loss
from ..phases import training_phases, word_vocabulary
from .recurrent import RecurrentSettings
from .widened_lstm import widen_lstms

# Given states [tokens, width] and a scale: the summed loss, and its gradient times that scale.
OutputLoss = Callable[[Tensor, float], tuple[Tensor, Tensor]]
# On a GPU, autocast runs an LSTM in float16, where small gradients would be lost. Scaling them by
# a power of two changes nothing in other types.
_GRADIENT_SCALE = 64


class RecurrentTrainer[AnySettings: RecurrentSettings](Trainer[TrainedLanguageModel]):
    """Streams of text, the carried state, dev scores and checkpoints.

    A subclass brings the output layer and the optimiser. The batch and its dropout are the same
    however many processes there are: each takes some of the streams.
    """

    has_dropout_by_token = True  # or else each stream keeps one mask for a whole step
    most_dev_tokens: int | None = None  # scored after each epoch

    def __init__(
        self, job: LanguageModelJob[AnySettings], accelerator: Accelerator, **config: Any
    ) -> None:
        self.seed, self.settings, self.accelerator = job.seed, job.settings, accelerator
        settings, device, processes = job.settings, accelerator.device, accelerator.num_processes
        if settings.batch_size % processes:
            raise UserError(
                f"{processes} processes cannot share a batch_size of {settings.batch_size} evenly."
            )
        own = settings.batch_size // processes
        self.streams = slice(own * accelerator.process_index, own * (accelerator.process_index + 1))
        self.vocabulary = word_vocabulary(job)
        self.phases = training_phases(job, self.vocabulary)
        self.mixes = [Mix(phase.parts) for phase in self.phases]
        self.run_ids, self.history, self.epochs = [job.id], [[]], settings.epochs * len(self.phases)
        self.work_per_step = settings.batch_size * settings.bptt
        self.writes_files = accelerator.is_main_process

        whole_config = LstmConfig(
            vocab_size=len(self.vocabulary.entries),
            hidden_size=settings.hidden_size,
            num_hidden_layers=settings.layers,
            dropout=settings.dropout,
            languages=list(self.vocabulary.ids),
            **config,
        )
        self.dtype = working_dtype(device, settings.precision)
        self.model = LstmLanguageModel.from_seed(whole_config, job.seed)
        self.model.to(device, torch.promote_types(self.dtype, torch.float32))
        self.model.tie_weights()
        self.body = self.model.model
        if device.type == "cuda" and self.dtype == torch.bfloat16:
            widen_lstms(self.body)
        self.embeddings = self.body.embed_tokens.weight.data
        self.layer_weights = [*self.body.layers.parameters(), *self.body.projection.parameters()]
        self.best = {name: weight.clone() for name, weight in self._weights().items()}
        self.carried = self.embeddings.new_zeros(2, settings.layers, own, settings.hidden_size)
        self.loss_sum, self.rate = self.embeddings.new_zeros(()), self.embeddings.new_zeros(())
        self.generator = torch.Generator(device)
        self.replayed = Replayed(self._update) if processes == 1 else self._update

    @abstractmethod
    def _prepare(
        self, ids: Integers, epoch: int, step: int, rng: np.random.Generator
    ) -> list[NDArray[Any]]:
        """The host's share of a step. `ids` [streams, length + 1] has all processes' streams."""

    @abstractmethod
    def _update(self, noise: Tensor, *prepared: Tensor) -> None:
        """The device's share. It reads nothing back, so that a GPU can replay it as a graph."""

    def _phase(self, epoch: int) -> int:
        return epoch // self.settings.epochs

    def _ends_phase(self, epoch: int) -> bool:
        return self._phase(epoch + 1) > self._phase(epoch)

    def _dev_losses(self, epoch: int) -> list[float]:
        """Those of the epochs before this one in its phase."""
        first = epoch - epoch % self.settings.epochs
        return [scores["dev_loss"] for scores in self.history[0][first:epoch]]

    def steps_in(self, epoch: int) -> int:
        return self.settings.steps_per_epoch(self.mixes[self._phase(epoch)].size)

    def begin_epoch(self, epoch: int) -> None:
        self.mix = self.mixes[self._phase(epoch)]
        self.mix.shuffle(self.seed, epoch)
        self.model.train()

    def step(self, epoch: int, step: int) -> None:
        settings, device = self.settings, self.accelerator.device
        length, start = self.mix.size // settings.batch_size, step * settings.bptt
        offsets = np.arange(start, min(start + settings.bptt + 1, length))
        ids = self.mix.at(np.arange(settings.batch_size)[:, None] * length + offsets)
        rng = np.random.default_rng([self.seed, epoch, step])
        self.generator.manual_seed(int(rng.integers(2**62)))
        masks = len(offsets) - 1 if self.has_dropout_by_token else 1
        width = max(settings.hidden_size, self.embeddings.shape[1])
        shape = (settings.layers + 1, settings.batch_size, masks, width)
        noise = torch.rand(shape, generator=self.generator, device=device)[:, self.streams]
        prepared = self._prepare(ids, epoch, step, rng)
        sent = (torch.from_numpy(each).to(device, non_blocking=True) for each in prepared)
        self.replayed(noise, *sent)

    def _differentiate(
        self, embedded: Tensor, noise: Tensor, output_loss: OutputLoss
    ) -> tuple[Tensor, list[Tensor]]:
        """Read `embedded` [streams, length, width], carry the state on and count the loss.

        Returns the mean loss's gradient by this process's `embedded`, and by `layer_weights`
        summed over all processes.
        """
        settings = self.settings
        keep = (noise >= settings.dropout) / (1 - settings.dropout)
        masks = [keep[0, ..., : embedded.shape[2]], *keep[1:, ..., : settings.hidden_size]]
        # A leaf of its own: the whole table's gradient would be zeros but for these words.
        embedded, is_mixed = embedded.requires_grad_(), self.dtype == torch.bfloat16
        with torch.autocast(noise.device.type, torch.bfloat16, is_mixed, cache_enabled=False):
            outputs, carried = self.body.recur(embedded, (self.carried[0], self.carried[1]), masks)
        states, scale = outputs[-1], 1 / (settings.batch_size * embedded.shape[1])
        loss, d_states = output_loss(states.detach().flatten(0, 1), scale)
        d_states = (d_states * _GRADIENT_SCALE).reshape(states.shape).to(states.dtype)
        scaled = torch.autograd.grad(states, [embedded, *self.layer_weights], d_states)
        d_embedded, *gradients = (each / _GRADIENT_SCALE for each in scaled)
        self._sum_over_processes(loss, *gradients)
        self.carried.copy_(torch.stack(carried).detach())
        self.loss_sum += loss * scale
        return d_embedded, gradients

    def _sum_over_processes(self, *tensors: Tensor) -> None:
        if self.accelerator.num_processes > 1:
            for tensor in tensors:
                torch.distributed.all_reduce(tensor)

    @torch.no_grad()
    def _renew_initial_state(self) -> None:
        ids = torch.from_numpy(self.mix.before_sentence_ends(128, 50)).to(self.accelerator.device)
        state = self.body.recur(self.embeddings[ids])[1]
        self.body.initial_state.copy_(torch.stack(state).mean(2, keepdim=True))

    def _dev_loss(self, epoch: int) -> float:
        """From the full softmax. All processes get the main one's value, so they decide alike."""
        dev = self.phases[self._phase(epoch)].dev
        stride = math.ceil(len(dev.tokens) / (self.most_dev_tokens or len(dev.tokens)))
        sentences = itertools.islice(dev.sentences(), 0, None, stride)
        start = self.model.config.bos_token_id
        loss = mean_loss(self.model, [[start, *ids.tolist()] for ids in sentences])
        return float(self.accelerator.gather(self.rate.new_tensor([loss]))[0])

    def end_epoch(self, epoch: int) -> list[dict[str, float]]:
        self.model.eval()
        self._renew_initial_state()
        dev_loss = self._dev_loss(epoch)
        is_best = dev_loss < min(self._dev_losses(epoch), default=math.inf)
        for name, weight in self._weights().items():
            if is_best:
                self.best[name].copy_(weight)
            elif self._ends_phase(epoch):
                weight.copy_(self.best[name])
        scores = {
            "loss": float(self.loss_sum) / self.steps_in(epoch),
            "dev_loss": dev_loss,
            "learning_rate": float(self.rate),
        }
        self.loss_sum.zero_()
        self.carried.zero_()
        return [scores]

    def has_diverged(self, index: int) -> bool:
        # Guessing uniformly has a loss of log(words); a run that ends far above it has blown up.
        ceiling, curve = 3 * math.log(len(self.vocabulary.entries)), self.history[0]
        is_finite = all(math.isfinite(scores["loss"] + scores["dev_loss"]) for scores in curve)
        return not (is_finite and min(scores["dev_loss"] for scores in curve) < ceiling)

    def trained(self, index: int) -> TrainedLanguageModel:
        tokenizers = {name: self.vocabulary.tokenizer(name) for name in self.vocabulary.ids}
        return TrainedLanguageModel(self.model.eval(), tokenizers, {})

    def _weights(self) -> dict[str, Tensor]:
        """By their names in a checkpoint. A tied weight stands once."""
        named = self.model.named_parameters()
        return {name.removeprefix("model."): weight.data for name, weight in named}

    def _shared_state(self) -> dict[str, Tensor]:
        """What is the same on all processes."""
        best = {f"best.{name}": weight for name, weight in self.best.items()}
        return {**self._weights(), **best, "loss_sum": self.loss_sum}

    def state(self) -> dict[str, Tensor]:
        # Streams first, and of all processes, so that another number of them can resume.
        carried = self.accelerator.gather(self.carried.movedim(2, 0).contiguous())
        # cuDNN keeps a layer's weights in one buffer, which safetensors will not write.
        shared = {
            name: tensor.clone() if name.startswith("layers.") else tensor
            for name, tensor in self._shared_state().items()
        }
        return shared | {"carried": carried}

    def restore(self, saved: dict[str, Tensor]) -> None:
        for name, tensor in self._shared_state().items():
            tensor.copy_(saved[name])
        self.carried.copy_(saved["carried"][self.streams].movedim(0, 2))

    def agree(self, opinion: bool) -> bool:
        if self.accelerator.num_processes == 1:
            return opinion
        return bool(self.accelerator.gather(self.rate.new_tensor([opinion]))[0])
