"""What this machine can do, and the settings that get the most out of it."""

import contextlib
import logging
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor

from ..errors import first_line

log = logging.getLogger(__name__)


def cores() -> int:
    """The cores that this process may use, within `OMP_NUM_THREADS` if that is set."""
    allowed = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    return min(allowed, int(wanted)) if wanted.isdigit() and int(wanted) else allowed


def has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


def working_dtype(device: torch.device, precision: str) -> torch.dtype:
    if precision == "auto" and has_bfloat16(device):
        return torch.bfloat16
    return torch.float64 if precision == "float64" else torch.float32


@contextlib.contextmanager
def tuned(threads: int) -> Iterator[None]:
    """Settings for a training job, undone afterwards."""
    threads_before = torch.get_num_threads()
    was_flushing = sys.float_info.min / 2 == 0  # torch has no way to ask
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)  # decaying optimiser state reaches them, and they are slow
    try:
        yield
    finally:
        torch.set_flush_denormal(was_flushing)
        torch.set_num_threads(threads_before)


def is_out_of_memory(error: BaseException) -> bool:
    on_cpu = isinstance(error, RuntimeError) and "allocate memory" in str(error)
    return on_cpu or isinstance(error, MemoryError | torch.OutOfMemoryError)


class Replayed:
    """Calls `step` on tensors. On a GPU it records one CUDA graph per shape, and replays that.

    If a step cannot be recorded, that step and all later ones run plainly.
    """

    def __init__(self, step: Callable[..., None]) -> None:
        self.step, self.can_record = step, True
        self.graphs: dict[tuple[torch.Size, ...], tuple[Any, list[Tensor]]] = {}
        self.pool: Any = None

    def __call__(self, *batch: Tensor) -> None:
        shapes = tuple(tensor.shape for tensor in batch)
        if not (batch[0].is_cuda and self.can_record):
            self.step(*batch)
        elif shapes in self.graphs:
            graph, inputs = self.graphs[shapes]
            for recorded, tensor in zip(inputs, batch, strict=True):
                recorded.copy_(tensor)
            graph.replay()
        else:
            inputs = [tensor.contiguous().clone() for tensor in batch]
            side = torch.cuda.Stream()
            side.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(side):
                # Recording runs nothing, so the warm-up that it needs is this batch's real step.
                self.step(*inputs)
                self._record(shapes, inputs)
            torch.cuda.current_stream().wait_stream(side)

    def _record(self, shapes: tuple[torch.Size, ...], inputs: list[Tensor]) -> None:
        graph = torch.cuda.CUDAGraph()
        try:
            with torch.cuda.graph(graph, pool=self.pool):
                self.step(*inputs)
        except RuntimeError as error:
            log.warning("Training goes on without CUDA graphs: %s", first_line(error))
            self.can_record, self.graphs = False, {}
        else:
            self.pool, self.graphs[shapes] = graph.pool(), (graph, inputs)
