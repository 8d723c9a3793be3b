"""Pieces of work in forked processes, one per core: small matrices gain nothing from threads."""

import ctypes
import multiprocessing
import signal
import sys
import traceback
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection, wait
from typing import Any

from ..allocator import keep_freed_memory
from .loop import Event, Listener

Work = Callable[[Listener], None]
CAN_FORK = sys.platform == "linux"  # elsewhere, forking a process that has loaded torch is unsafe
KILLED = (
    "A training process was killed, perhaps for lack of memory. Run the same command to "
    "resume; OMP_NUM_THREADS=1 trains one stack at a time."
)
_PR_SET_PDEATHSIG = 1


def run_all(pieces: Sequence[Work], workers: int, listen: Listener) -> None:
    """Do the pieces in order, `workers` at a time. All events reach `listen` in this process."""
    if min(workers, len(pieces)) <= 1:
        for piece in pieces:
            piece(listen)
        return
    context = multiprocessing.get_context("fork")
    waiting = list(reversed(pieces))
    running: dict[Connection, Any] = {}
    try:
        while waiting or running:
            while waiting and len(running) < workers:
                receiver, sender = context.Pipe(duplex=False)
                running[receiver] = context.Process(
                    target=report_to_parent, args=(waiting.pop(), sender)
                )
                running[receiver].start()
                sender.close()
            ready: list[Any] = wait(list(running))
            for receiver in ready:
                message = _receive(receiver)
                if isinstance(message, Event):
                    listen(message)
                elif message is None:
                    running.pop(receiver).join()
                else:
                    raise message
    finally:
        for process in running.values():
            if process.pid:
                process.kill()
                process.join()


def _receive(receiver: Connection) -> Event | BaseException | None:
    try:
        message: Event | BaseException | None = receiver.recv()
    except EOFError:
        return ChildProcessError(KILLED)
    return message


def report_to_parent(piece: Work, sender: Connection) -> None:
    """The life of a child: it sends the piece's events, and then its error or None."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)  # never outlive the folder's lock
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    keep_freed_memory()
    try:
        piece(sender.send)
    except Exception as error:
        error.add_note(traceback.format_exc())
        sender.send(error)
    else:
        sender.send(None)
