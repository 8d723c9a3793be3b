"""The entry point: messages go to standard error, and a user's mistake exits with status 2."""

import gc
import io
import logging
import os
import signal
import sys
from typing import Any, NoReturn

from ..allocator import keep_freed_memory
from ..errors import UserError
from .app import app


def _fail(message: object, status: int) -> NoReturn:
    print(f"hf-xfer: {message}", file=sys.stderr)
    sys.exit(status)


def _stop(number: int, _: Any) -> NoReturn:
    _fail("stopped. Training resumes when you run the same command again.", 128 + number)


def main() -> None:
    log = logging.getLogger("hf_xfer")
    log.addHandler(logging.StreamHandler())
    log.propagate = False
    log.setLevel(logging.INFO if os.environ.get("RANK", "0") == "0" else logging.WARNING)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _stop)
    # OpenMP's threads spin while they wait, which on a busy machine keeps the awaited one waiting.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    # Loading torch and transformers makes millions of objects, and collecting costs a second.
    gc.set_threshold(200_000, 50, 100)
    keep_freed_memory()
    try:
        app(prog_name="hf-xfer")
    except UserError as error:
        _fail(error, 2)
    except OSError as error:
        _fail(f"{error}. Put that right, and run the same command again.", 2)
    except MemoryError:
        _fail("out of memory. Use a smaller file, or smaller settings.", 2)
