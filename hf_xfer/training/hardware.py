"""What this machine can do, and the settings that get the most out of it."""

import contextlib
import ctypes
import functools
import importlib.util
import math
import os
import platform
import shutil
import sys
import sysconfig
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from ..models.stacked_ops import compiler

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _MADV_HUGEPAGE = -1, -3, 14
_HUGE_HEAP_BYTES = 2**28
_EXAMPLES_WORTH_COMPILING = {"cpu": 400_000, "cuda": 10_000_000}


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
    """Whether one worker with so many examples wins back the half minute that compiling takes."""
    if examples <= _EXAMPLES_WORTH_COMPILING.get(device.type, math.inf) or sys.platform != "linux":
        return False
    has_headers = Path(sysconfig.get_path("include"), "Python.h").is_file()
    has_backend = device.type == "cpu" or importlib.util.find_spec("triton")
    return bool(shutil.which(os.environ.get("CXX", "g++")) and has_headers and has_backend)


def working_dtype(device: torch.device, precision: str) -> torch.dtype:
    if precision == "auto" and has_bfloat16(device):
        return torch.bfloat16
    return torch.float64 if precision == "float64" else torch.float32


@functools.cache
def keep_freed_memory() -> None:
    """glibc hands large blocks back after each step, and faulting them in again is slow."""
    if platform.libc_ver()[0] != "glibc":
        return
    libc = ctypes.CDLL(None)
    libc.mallopt(_M_MMAP_THRESHOLD, 2**30)
    libc.mallopt(_M_TRIM_THRESHOLD, 2**30)
    # The heap that this block leaves behind gets huge pages as it comes into use.
    libc.valloc.restype = ctypes.c_void_p
    block = ctypes.c_void_p(libc.valloc(_HUGE_HEAP_BYTES))
    libc.madvise(block, _HUGE_HEAP_BYTES, _MADV_HUGEPAGE)
    libc.free(block)


@contextlib.contextmanager
def tuned(threads: int, *, compiled: bool = False) -> Iterator[None]:
    """Settings for a training job, undone afterwards where they can be."""
    keep_freed_memory()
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
