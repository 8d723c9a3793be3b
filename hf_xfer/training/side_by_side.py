"""Parts of one training that go in step, each on a core of its own.

Small matrices gain almost nothing from threads, so the parts are forked processes. What they
change lies in shared memory, where the parent can save and restore it between steps.
"""

import multiprocessing
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection
from typing import Any

import torch

from .workers import CAN_FORK, KILLED, report_to_parent

Task = Callable[[int, int], None]  # takes the epoch and the step


def usable_cores(device: torch.device) -> int:
    """As many as the caller has given torch, where processes can be forked."""
    is_child = multiprocessing.parent_process() is not None or torch.distributed.is_initialized()
    return torch.get_num_threads() if CAN_FORK and device.type == "cpu" and not is_child else 1


class SideBySide:
    """Calling this calls all `tasks` at once, and returns when all have. The first call forks."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        self.tasks = tasks
        self.children: dict[Connection, Any] = {}

    def __call__(self, epoch: int, step: int) -> None:
        if len(self.tasks) == 1:
            self.tasks[0](epoch, step)
            return
        try:
            if not self.children:
                self._fork()
            for connection in self.children:
                connection.send((epoch, step))
            for connection in self.children:
                if error := connection.recv():
                    raise error
        except (EOFError, ConnectionError):
            self.close()
            raise ChildProcessError(KILLED) from None
        except BaseException:
            self.close()
            raise

    def _fork(self) -> None:
        context = multiprocessing.get_context("fork")
        for task in self.tasks:
            ours, theirs = context.Pipe()
            self.children[ours] = context.Process(target=_serve, args=(task, theirs), daemon=True)
            self.children[ours].start()
            theirs.close()

    def close(self) -> None:
        for process in self.children.values():
            if process.pid:
                process.kill()
                process.join()
        self.children = {}

    __del__ = close


def _serve(task: Task, parent: Connection) -> None:
    def work(_: Any) -> None:
        torch.set_num_threads(1)  # OpenMP hangs in the child of a process that has used it
        while True:
            task(*parent.recv())
            parent.send(None)

    report_to_parent(work, parent)
