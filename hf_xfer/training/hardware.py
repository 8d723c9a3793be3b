"""What this machine can do, and the settings that get the most out of it."""

import contextlib
import ctypes
import importlib.util
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor

from ..models.stacked_ops import compiler

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_EXAMPLES_WORTH_COMPILING = 10_000_000


def cores() -> int:
    """The cores that this process may use, within `OMP_NUM_THREADS` if that is set."""
    allowed = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    return min(allowed, int(wanted)) if wanted.isdigit() and int(wanted) else allowed


def has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


def pays_to_compile(device: torch.device, examples: int) -> bool:
    """Compiling takes half a minute. On a CPU it gains too little to be worth that."""
    has_compiler = shutil.which("gcc") and importlib.util.find_spec("triton")
    return device.type == "cuda" and bool(has_compiler) and examples > _EXAMPLES_WORTH_COMPILING


def working_dtype(device: torch.device, precision: str) -> torch.dtype:
    if precision == "auto" and has_bfloat16(device):
        return torch.bfloat16
    return torch.float64 if precision == "float64" else torch.float32


@contextlib.contextmanager
def tuned(threads: int, *, compiled: bool = False) -> Iterator[None]:
    """Settings for a training job, undone afterwards where they can be."""
    if sys.platform == "linux":
        # glibc hands large blocks back after each step, and faulting them in again is slow.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 2**30)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**30)
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)  # decaying optimiser state reaches them, and they are slow
    compiler.enabled = compiled
    try:
        yield
    finally:
        compiler.enabled = False
        torch.set_flush_denormal(False)
        torch.set_num_threads(before)


def is_out_of_memory(error: BaseException) -> bool:
    on_cpu = isinstance(error, RuntimeError) and "allocate memory" in str(error)
    return on_cpu or isinstance(error, MemoryError | torch.OutOfMemoryError)


class Replayed:
    """Calls `step` on tensors. On a GPU it records one CUDA graph per shape, and replays that."""

    def __init__(self, step: Callable[..., None]) -> None:
        self.step = step
        self.graphs: dict[tuple[torch.Size, ...], tuple[Any, list[Tensor]]] = {}
        self.pool: Any = None

    def __call__(self, *batch: Tensor) -> None:
        if not batch[0].is_cuda:
            return self.step(*batch)
        shapes = tuple(tensor.shape for tensor in batch)
        if shapes in self.graphs:
            graph, inputs = self.graphs[shapes]
            torch._foreach_copy_(inputs, batch)
            graph.replay()
            return None
        # The warm-up that capture needs is this batch's real step; capturing runs nothing.
        inputs = [tensor.contiguous().clone() for tensor in batch]
        side = torch.cuda.Stream()
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            self.step(*inputs)
        torch.cuda.current_stream().wait_stream(side)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, pool=self.pool):
            self.step(*inputs)
        self.pool, self.graphs[shapes] = graph.pool(), (graph, inputs)
        return None
