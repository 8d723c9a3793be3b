"""A setting of the C library's memory allocator, for processes that are ours alone."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from malloc.h


def keep_freed_memory() -> None:
    """Stop glibc from returning large blocks after each step, only to fault them in again.

    This cannot be undone, so it is for the command line and forked workers, and never for the
    process of someone who calls our functions.
    """
    if platform.libc_ver()[0] == "glibc":
        for setting in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(setting, 2**30)
