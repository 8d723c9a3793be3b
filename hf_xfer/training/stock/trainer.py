"""The trainer of any encoder-decoder or causal model of transformers."""

import contextlib
import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from pydantic import JsonValue
from torch import Tensor

from ...errors import UserError
from ...models.stock_search import vocabulary_size
from ...studies.recipe import Job
from ..hardware import working_dtype
from ..loop import Trainer
from . import optimizer_state
from .dropout import CheapDropout
from .examples import (
    Example,
    model_inputs,
    pieces,
    score_examples,
    token_losses,
    tokens_at_once,
)
from .settings import AdamSettings


class StockTrainer[Trained](Trainer[Trained]):
    """AdamW on the mean loss of a batch's tokens. A task's subclass supplies the batches.

    A batch is cut into pieces of like length, which are dealt to the processes and accumulated.
    So the launcher's settings change the speed and the memory needed, and not the update.

    A run has one or more phases. Each has a fresh optimiser and schedule, and ends at the weights
    of its best epoch on dev data.
    """

    def __init__(
        self,
        job: Job[AdamSettings],
        accelerator: Accelerator,
        build_model: Callable[[], Any],
        phases: int = 1,
    ) -> None:
        self.settings, self.seed, self.accelerator = job.settings, job.seed, accelerator
        self.run_ids, self.history, self.epochs = [job.id], [[]], job.settings.epochs * phases
        self.writes_files = accelerator.is_main_process
        if accelerator.mixed_precision != "no" and not accelerator.native_amp:
            raise UserError(
                f"--mixed_precision {accelerator.mixed_precision} does not work on the device "
                f"{accelerator.device.type}. Use bf16, or no."
            )
        accelerator.free_memory()  # it still holds the model and optimiser of the run before
        # Models that drop whole layers leave some weights without a gradient.
        accelerator.ddp_handler = DistributedDataParallelKwargs(
            find_unused_parameters=True, broadcast_buffers=False
        )
        self.dtype = working_dtype(accelerator.device, self.settings.precision)
        torch.manual_seed(job.seed)
        self.model = build_model().to(
            accelerator.device, torch.promote_types(self.dtype, torch.float32)
        )
        self.prepared, self.optimizer = accelerator.prepare(self.model, self._adam())
        optimizer_state.reset(self.optimizer)
        self.best: dict[str, Tensor] = {}  # weights, while a later epoch may be worse
        self.sums = torch.zeros(2, dtype=torch.float64, device=accelerator.device)  # loss, tokens

    @abstractmethod
    def batch(self, epoch: int, step: int) -> list[Example]:
        """The examples of one update, the same in every process."""

    @abstractmethod
    def dev_scores(self, epoch: int) -> dict[str, float]:
        """`dev_loss` and perhaps `dev_accuracy`, by way of `score`. Empty without dev data."""

    def _adam(self) -> torch.optim.AdamW:
        weights, settings = list(self.model.parameters()), self.settings
        groups = [
            {"params": [w for w in weights if w.ndim > 1], "weight_decay": settings.weight_decay},
            {"params": [w for w in weights if w.ndim <= 1], "weight_decay": 0.0},
        ]
        return torch.optim.AdamW(groups, betas=(0.9, settings.adam_beta2), fused=True)

    def _autocast(self) -> torch.autocast | contextlib.nullcontext[None]:
        """`precision: auto`. If the launcher names a precision, `prepare` has applied that."""
        if self.dtype == torch.bfloat16 and self.accelerator.mixed_precision == "no":
            return torch.autocast(self.accelerator.device.type, self.dtype)
        return contextlib.nullcontext()

    def begin_epoch(self, epoch: int) -> None:
        self.model.train()

    def step(self, epoch: int, step: int) -> None:
        accelerator, settings, examples = self.accelerator, self.settings, self.batch(epoch, step)
        processes = accelerator.num_processes
        shares = processes * accelerator.gradient_accumulation_steps
        tokens = sum(len(example.answer) for example in examples)
        cut = pieces(examples, tokens_at_once(self.model), shares)
        for index in range(accelerator.process_index, len(cut), processes):
            is_last = index + processes >= len(cut)
            if not (cut[index] or is_last):
                continue
            rng = np.random.default_rng([self.seed, epoch, step, index])
            torch.manual_seed(int(rng.integers(2**62)))
            with contextlib.nullcontext() if is_last else accelerator.no_sync(self.prepared):
                loss = self._summed_loss([examples[each] for each in cut[index]], examples[0])
                # Accelerate averages over accumulation steps and processes, and we want the sum.
                accelerator.backward(loss * (shares / tokens))
            self.sums[0] += loss.detach()
        self.sums[1] += tokens / processes
        steps = self.steps_in(epoch)
        update = epoch % settings.epochs * steps + step + 1
        for group in self.optimizer.param_groups:
            group["lr"] = settings.rate_at(update, settings.epochs * steps)
        accelerator.clip_grad_norm_(self.model.parameters(), settings.clip)
        self.optimizer.step()
        self.optimizer.zero_grad()

    def _summed_loss(self, examples: list[Example], stand_in: Example) -> Tensor:
        """A process without examples must still join the exchange of gradients, with zeros."""
        inputs, labels = model_inputs(self.model, examples or [stand_in])
        is_cpu = self.accelerator.device.type == "cpu"
        with self._autocast(), CheapDropout() if is_cpu else contextlib.nullcontext():
            logits = self.prepared(**inputs, use_cache=False).logits
        return token_losses(logits, labels, self.settings.label_smoothing).sum() * bool(examples)

    def score(self, examples: Sequence[Example]) -> tuple[float, list[bool]]:
        """The loss per token, and whether greedy decoding would write each answer."""
        accelerator = self.accelerator
        self.model.eval()
        with self._autocast():
            own = score_examples(
                self.model, examples, accelerator.process_index, accelerator.num_processes
            )
        log_probabilities, is_right = accelerator.reduce(own, "sum").T
        tokens = sum(len(example.answer) for example in examples)
        return -float(log_probabilities.sum()) / tokens, is_right.bool().tolist()

    def end_epoch(self, epoch: int) -> list[dict[str, float]]:
        loss, tokens = self.accelerator.reduce(self.sums, "sum").tolist()
        self.sums.zero_()
        rate = self.optimizer.param_groups[0]["lr"]
        scores = {"loss": loss / tokens, **self.dev_scores(epoch), "learning_rate": rate}
        curve = [*self.history[0][epoch - epoch % self.settings.epochs :], scores]
        is_best = best_epoch(curve) == len(curve)
        if len(curve) == self.settings.epochs:
            if not is_best:
                _copy(self.best, self._weights())
            self.best = {}
            optimizer_state.reset(self.optimizer)
        elif is_best and "dev_loss" in scores:
            self.best = {name: each.to("cpu", copy=True) for name, each in self._weights().items()}
        return [scores]

    def _weights(self) -> dict[str, Tensor]:
        """What the model saves, with tied weights once."""
        saved = self.model.state_dict()
        named = [*self.model.named_parameters(), *self.model.named_buffers()]
        return {name: tensor.detach() for name, tensor in named if name in saved}

    def state(self) -> dict[str, Tensor]:
        parts = {
            "weights": self._weights(),
            "best": self.best,
            "optimizer": optimizer_state.flattened(self.optimizer),
        }
        flat = {f"{part}/{k}": each for part, named in parts.items() for k, each in named.items()}
        return flat | {"sums": self.accelerator.reduce(self.sums, "sum")}

    def restore(self, saved: dict[str, Tensor]) -> None:
        def part(prefix: str) -> dict[str, Tensor]:
            return {k.removeprefix(prefix): v for k, v in saved.items() if k.startswith(prefix)}

        _copy(part("weights/"), self._weights())
        self.best = part("best/")
        optimizer_state.restore(self.optimizer, part("optimizer/"))
        if self.accelerator.is_main_process:
            self.sums.copy_(saved["sums"])

    def agree(self, opinion: bool) -> bool:
        return bool(self.accelerator.reduce(self.sums.new_tensor(opinion), "sum"))

    def has_diverged(self, index: int) -> bool:
        curve = self.history[0]
        is_finite = all(math.isfinite(s["loss"] + s.get("dev_loss", 0)) for s in curve)
        is_finite &= all(bool(weight.isfinite().all()) for weight in self.model.parameters())
        # Guessing uniformly has a loss of log(tokens). A run that ends far above it has blown up.
        ceiling = 10 * math.log(vocabulary_size(self.model))
        return not is_finite or curve[-1]["loss"] > ceiling

    def model_facts(self) -> dict[str, JsonValue]:
        """What a card must know to load the model."""
        kind = "Seq2SeqLM" if self.model.config.is_encoder_decoder else "CausalLM"
        return {"architecture": self.model.config.model_type, "auto_class": f"AutoModelFor{kind}"}

    def finished_model(self) -> Any:
        """The plain model, which the accelerator then no longer holds."""
        model = self.accelerator.unwrap_model(
            self.prepared, keep_fp32_wrapper=False, keep_torch_compile=False
        )
        self.accelerator.free_memory()
        return model.eval()


def best_epoch(curve: list[dict[str, float]]) -> int:
    """Counted from 1: by dev accuracy, then by dev loss, and without dev data the last."""
    return max(
        (scores.get("dev_accuracy", 0), -scores.get("dev_loss", 0), epoch)
        for epoch, scores in enumerate(curve, 1)
    )[-1]


def _copy(source: dict[str, Tensor], target: dict[str, Tensor]) -> None:
    for name, tensor in target.items():
        tensor.copy_(source[name])
