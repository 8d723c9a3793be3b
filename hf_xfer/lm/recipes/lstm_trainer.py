"""Gulordava et al.'s recipe: SGD with truncated backpropagation, data-parallel over processes."""

import math

import numpy as np
import torch
from accelerate import Accelerator
from torch import Tensor

from ...errors import UserError
from ...models.configuration_lstm import LstmConfig
from ...models.modeling_lstm import LstmLanguageModel
from ...training.hardware import Replayed, working_dtype
from ...training.loop import Trainer
from ..job import TrainedLanguageModel
from ..mix import Mix
from ..perplexity import perplexities
from ..phases import training_phases, word_vocabulary
from .lstm import LstmJob, steps_per_epoch
from .output_layer import OutputLayer, sum_by_id

_RATE_DIVISOR = 4  # after an epoch without a better dev loss


class LstmTrainer(Trainer[TrainedLanguageModel]):
    def __init__(self, job: LstmJob, accelerator: Accelerator) -> None:
        run_id, seed, settings, vocabulary = job.id, job.seed, job.settings, word_vocabulary(job)
        phases = training_phases(job, vocabulary)
        self.run_ids, self.history, self.epochs = [run_id], [[]], settings.epochs * len(phases)
        self.seed, self.settings, self.vocabulary, self.phases = seed, settings, vocabulary, phases
        self.mixes = [Mix(phase.parts) for phase in phases]
        self.work_per_step = settings.batch_size * settings.bptt
        self.accelerator, self.writes_files = accelerator, accelerator.is_main_process
        device, processes = accelerator.device, accelerator.num_processes
        if settings.batch_size % processes:
            raise UserError(
                f"{processes} processes cannot share a batch_size of {settings.batch_size} evenly."
            )
        # The batch is the same however many processes there are: each takes some of its streams.
        own = settings.batch_size // processes
        self.streams = slice(own * accelerator.process_index, own * (accelerator.process_index + 1))

        config = LstmConfig(
            vocab_size=len(vocabulary.entries),
            hidden_size=settings.hidden_size,
            num_hidden_layers=settings.layers,
            dropout=settings.dropout,
            languages=list(vocabulary.ids),
        )
        self.dtype = working_dtype(device, settings.precision)
        self.model = LstmLanguageModel.from_seed(config, seed).to(
            device, torch.promote_types(self.dtype, torch.float32)
        )
        self.output = OutputLayer(self.model.lm_head, self.dtype)
        self.best = {name: weight.clone() for name, weight in self.model.state_dict().items()}
        self.carried = self.output.bias.new_zeros(2, settings.layers, own, settings.hidden_size)
        self.loss_sum, self.rate = self.output.bias.new_zeros(()), self.output.bias.new_zeros(())
        self.generator = torch.Generator(device)
        self.replayed = Replayed(self._step) if processes == 1 else self._step

    def _dev_losses(self, epoch: int) -> list[float]:
        """Those of the epochs before this one in its phase."""
        first = epoch - epoch % self.settings.epochs
        return [scores["dev_loss"] for scores in self.history[0][first:epoch]]

    def steps_in(self, epoch: int) -> int:
        return steps_per_epoch(self.settings, self.mixes[epoch // self.settings.epochs].size)

    def begin_epoch(self, epoch: int) -> None:
        self.mix = self.mixes[epoch // self.settings.epochs]
        self.mix.shuffle(self.seed, epoch)
        losses = self._dev_losses(epoch)
        setbacks = sum(
            not loss < min(losses[:i], default=math.inf) for i, loss in enumerate(losses)
        )
        self.rate.fill_(self.settings.learning_rate / _RATE_DIVISOR**setbacks)
        self.model.train()

    def step(self, epoch: int, step: int) -> None:
        settings, device = self.settings, self.accelerator.device
        length, start = self.mix.size // settings.batch_size, step * settings.bptt
        offsets = np.arange(start, min(start + settings.bptt + 1, length))
        ids = self.mix.at(np.arange(settings.batch_size)[self.streams, None] * length + offsets)
        self.generator.manual_seed(
            int(np.random.default_rng([self.seed, epoch, step]).integers(2**62))
        )
        shape = (settings.layers + 1, settings.batch_size, len(offsets) - 1, settings.hidden_size)
        noise = torch.rand(shape, generator=self.generator, device=device)[:, self.streams]
        self.replayed(torch.from_numpy(ids).to(device), noise)

    def _step(self, ids: Tensor, noise: Tensor) -> None:
        model, settings, accelerator = self.model, self.settings, self.accelerator
        inputs, targets = ids[:, :-1], ids[:, 1:].flatten()
        # A leaf of its own: the table's gradient would be all zeros but for these rows.
        embedded = model.embed_tokens.weight.data[inputs].requires_grad_()
        keep = (noise >= settings.dropout) / (1 - settings.dropout)
        is_mixed = self.dtype == torch.bfloat16
        with torch.autocast(ids.device.type, torch.bfloat16, enabled=is_mixed, cache_enabled=False):
            states, carried = model.recur(
                embedded, (self.carried[0], self.carried[1]), keep.unbind()
            )
        scale = 1 / (len(targets) * accelerator.num_processes)
        loss, d_states = self.output.differentiate(states.detach().flatten(0, 1), targets, scale)
        recurrent = list(model.layers.parameters())
        d_embedded, *gradients = torch.autograd.grad(
            states, [embedded, *recurrent], d_states.reshape(states.shape).to(states.dtype)
        )
        with torch.no_grad():
            self.carried.copy_(torch.stack(carried))
            if accelerator.num_processes > 1:
                for tensor in (loss, self.output.gradient, *gradients):
                    torch.distributed.all_reduce(tensor)
                inputs, d_embedded = accelerator.gather(
                    (inputs.contiguous(), d_embedded.contiguous())
                )
            words, d_words = sum_by_id(inputs.flatten(), d_embedded.flatten(0, 1))
            squares = sum(each.square().sum() for each in (d_words, *gradients))
            norm = (self.output.squared_norm() + squares).sqrt()
            rate = self.rate * settings.clip / norm.clamp(min=settings.clip)
            self.output.descend(rate)
            model.embed_tokens.weight.index_add_(0, words, d_words * -rate)
            for weight, gradient in zip(recurrent, gradients, strict=True):
                weight -= gradient * rate
            self.loss_sum += loss * scale

    @torch.no_grad()
    def _renew_initial_state(self) -> None:
        ids = torch.from_numpy(self.mix.before_sentence_ends(128, 50)).to(self.accelerator.device)
        state = self.model.recur(self.model.embed_tokens(ids))[1]
        self.model.initial_state.copy_(torch.stack(state).mean(2, keepdim=True))

    def end_epoch(self, epoch: int) -> list[dict[str, float]]:
        dev = self.phases[epoch // self.settings.epochs].dev
        self.model.eval()
        self._renew_initial_state()
        sentences = [sentence.tolist() for sentence in dev.sentences()]
        own_loss = perplexities(self.model, self.vocabulary.tokens(dev.language), sentences)["loss"]
        loss = float(
            self.accelerator.gather(self.rate.new_tensor([own_loss]))[0]
        )  # one value for all
        if loss < min(self._dev_losses(epoch), default=math.inf):
            for name, weight in self.model.state_dict().items():
                self.best[name].copy_(weight)
        if (epoch + 1) % self.settings.epochs == 0:
            self.model.load_state_dict(self.best)
        scores = {
            "loss": float(self.loss_sum) / self.steps_in(epoch),
            "dev_loss": loss,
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

    def _shared_state(self) -> dict[str, Tensor]:
        best = {f"best.{name}": weight for name, weight in self.best.items()}
        return {**self.model.state_dict(), **best, "loss_sum": self.loss_sum}

    def state(self) -> dict[str, Tensor]:
        # Streams first, and of all processes, so that another number of them can resume.
        carried = self.accelerator.gather(self.carried.movedim(2, 0).contiguous())
        # cuDNN keeps a layer's weights in one buffer, which safetensors will not write.
        shared = {
            k: v.clone() if k.startswith("layers.") else v for k, v in self._shared_state().items()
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
