"""Encoded examples of a stack's rows, and batches of them with little padding."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..io.padding import pad

# A window of examples is sorted into this many bands by lemma, each of as many batches by form.
_BANDS = 5
_WINDOW = _BANDS**2  # batches
_SORTED_BATCHES = 12  # as in the code of the paper's authors
BLANK = -1  # the index of an example that is all padding
Indices = NDArray[np.int64]
Example = tuple[Sequence[int], ...]  # token ids: the form, then the network's inputs


def _cut(order: Indices, batch_size: int) -> Indices:
    padded = np.pad(order, (0, -len(order) % batch_size), constant_values=BLANK)
    return padded.reshape(-1, batch_size)


def _in_step(batches: Indices, window: int, epoch: int) -> Indices:
    """Shuffle each window's batches, which arrive in order of length, by the epoch alone.

    So the rows of a stack take their long batches at the same time, and still ignore each other.
    """
    ranks = np.random.default_rng(epoch).random(len(batches))
    return batches[np.lexsort((ranks, np.arange(len(batches)) // window))]


class Examples:
    """Each row's own examples, on the device."""

    def __init__(self, rows: Sequence[Sequence[Example]], device: torch.device) -> None:
        self.counts = [len(row) for row in rows]
        self.device = device
        # A GPU records a graph for each shape of batch, so it gets fewer shapes.
        self.multiple = 4 if device.type == "cuda" else 1
        self.fields: list[Tensor] = []  # [rows, examples + 1, width]
        lengths = []
        for field in range(len(next(chain(*rows)))):
            width = self._rounded(max(len(example[field]) for example in chain(*rows)))
            table = np.zeros((len(rows), max(self.counts) + 1, width), np.int32)
            for index, row in enumerate(rows):
                table[index, : len(row)] = pad([example[field] for example in row], width)
            self.fields.append(torch.from_numpy(table).to(device))
            lengths.append((table != 0).sum(-1, dtype=np.int16))
        self.lengths = np.stack(lengths, -1)  # [rows, examples + 1, fields]

    def _rounded(self, length: int) -> int:
        return -(-max(length, 1) // self.multiple) * self.multiple

    def by_form_length(self, row: int, order: Indices, batch_size: int) -> Indices:
        """Cut `order` into batches [steps, batch_size], after sorting each twelve batches' words.

        The networks of a stack thus reach their long forms at the same steps.
        """
        windows = np.arange(len(order)) // (_SORTED_BATCHES * batch_size)
        return _cut(order[np.lexsort((self.lengths[row, order, 0], windows))], batch_size)

    def by_length(self, row: int, order: Indices, batch_size: int, epoch: int) -> Indices:
        """Cut `order` into batches [steps, batch_size] that each have words of like length."""
        order = _cut(order, batch_size).ravel()
        for field, batches_together in ((1, _WINDOW), (0, _BANDS)):
            groups = np.arange(len(order)) // (batch_size * batches_together)
            order = order[np.lexsort((self.lengths[row, order, field], groups))]
        return _in_step(_cut(order, batch_size), _WINDOW, epoch)

    def schedule(self, batches: Indices) -> "Schedule":
        """`batches` is [rows, steps, batch_size]."""
        rows = np.arange(len(batches))[:, None, None]
        widths = self.lengths[rows, batches].max((0, 2))
        rounded = [[self._rounded(width) for width in step] for step in widths.tolist()]
        return Schedule(self.fields, torch.from_numpy(batches).to(self.device), rounded)

    def in_order(self, batch_size: int) -> Iterator[list[Tensor]]:
        """All examples, for scoring."""
        count = max(self.counts)
        order = np.minimum(np.arange(count + -count % batch_size), count).reshape(-1, batch_size)
        schedule = self.schedule(np.tile(order, (len(self.counts), 1, 1)))
        return (schedule[step] for step in range(len(order)))


class Schedule:
    """The batches of one epoch."""

    def __init__(self, fields: list[Tensor], batches: Tensor, widths: list[list[int]]) -> None:
        self.fields, self.batches, self.widths = fields, batches, widths
        self.rows = torch.arange(len(batches), device=batches.device).unsqueeze(1)

    def __getitem__(self, step: int) -> list[Tensor]:
        chosen = self.batches[:, step]
        pairs = zip(self.fields, self.widths[step], strict=True)
        return [field[self.rows, chosen, :width].long() for field, width in pairs]
