"""Settings of the C library's memory allocator, for processes that are ours alone."""

import ctypes
import functools
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _MADV_HUGEPAGE = -1, -3, 14
_HUGE_HEAP_BYTES = 2**28


@functools.cache
def keep_freed_memory() -> None:
    """Stop glibc from returning large blocks after each step, only to fault them in again.

    This cannot be undone. So the command line and its workers call it, and the Python API never.
    """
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
