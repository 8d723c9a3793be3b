"""Encoded examples of a stack's networks, and batches of them with little padding."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..models.stacked_ops import PAD

# A window of examples is sorted into this many bands by lemma, each of as many batches by form.
_BANDS = 5
_WINDOW = _BANDS**2  # batches
_SORTED_BATCHES = 12  # as in the code of the paper's authors
# Both models need memory for each pair of an input symbol and a letter of the form.
_PAIRS_PER_WORD = 40 * 40
BLANK = -1  # the index of an example that is all padding
Indices = NDArray[np.int64]
Example = tuple[Sequence[int], ...]  # token ids: the form, then the network's inputs


def _cut(order: Indices, batch_size: int) -> Indices:
    padded = np.pad(order, (0, -len(order) % batch_size), constant_values=BLANK)
    return padded.reshape(-1, batch_size)


def _in_step(batches: Indices, window: int, epoch: int) -> Indices:
    """Shuffle each window's batches, which arrive in order of length, by the epoch alone.

    A stack's networks thus take their long batches together, whichever others are in the stack.
    """
    ranks = np.random.default_rng(epoch).random(len(batches))
    return batches[np.lexsort((ranks, np.arange(len(batches)) // window))]


class Examples:
    """Each network's own examples, on the device.

    They are kept end to end without padding, so that one long word takes only its own room.
    """

    def __init__(self, networks: Sequence[Sequence[Example]], device: torch.device) -> None:
        self.counts = [len(examples) for examples in networks]
        # A GPU records a graph for each shape of batch, so it gets fewer shapes.
        self.multiple = 4 if device.type == "cuda" else 1
        fields = len(next(chain(*networks)))
        # [networks, examples + 1, fields]. The last example of each network is `BLANK`.
        self.lengths = np.zeros((len(networks), max(self.counts) + 1, fields), np.int32)
        for lengths, examples in zip(self.lengths, networks, strict=True):
            lengths.flat[: len(examples) * fields] = list(map(len, chain.from_iterable(examples)))
        ids = chain([PAD], chain.from_iterable(chain.from_iterable(chain(*networks))))
        self.ids = torch.from_numpy(np.fromiter(ids, np.int32)).to(device)
        self.starts = 1 + self.lengths.cumsum().reshape(self.lengths.shape) - self.lengths

    def by_form_length(self, network: int, order: Indices, batch_size: int) -> Indices:
        """Cut `order` into batches [steps, batch_size], after sorting each twelve batches' words.

        The networks of a stack thus reach their long forms at the same steps.
        """
        windows = np.arange(len(order)) // (_SORTED_BATCHES * batch_size)
        return _cut(order[np.lexsort((self.lengths[network, order, 0], windows))], batch_size)

    def by_length(self, network: int, order: Indices, batch_size: int, epoch: int) -> Indices:
        """Cut `order` into batches [steps, batch_size] that each have words of like length."""
        order = _cut(order, batch_size).ravel()
        for field, batches_together in ((1, _WINDOW), (0, _BANDS)):
            groups = np.arange(len(order)) // (batch_size * batches_together)
            order = order[np.lexsort((self.lengths[network, order, field], groups))]
        return _in_step(_cut(order, batch_size), _WINDOW, epoch)

    def schedule(self, batches: Indices) -> "Schedule":
        """`batches` [networks, steps, batch_size] holds each network's indices of examples."""
        networks = np.arange(len(batches))[:, None, None]
        starts, lengths = self.starts[networks, batches], self.lengths[networks, batches]
        widths = -(-lengths.max((0, 2)).clip(min=1) // self.multiple) * self.multiple
        spans = torch.from_numpy(np.stack([starts, lengths])).to(self.ids.device)
        return Schedule(self.ids, spans, widths.tolist())

    def in_order(self, batch_size: int) -> Iterator[list[Tensor]]:
        """All examples, for scoring."""
        order = _cut(np.arange(max(self.counts)), batch_size)
        schedule = self.schedule(np.tile(order, (len(self.counts), 1, 1)))
        return (schedule[step] for step in range(len(order)))


class Schedule:
    """The batches of one epoch. Each is a tensor [networks, words, width] for each field."""

    def __init__(self, ids: Tensor, spans: Tensor, widths: list[list[int]]) -> None:
        self.ids, self.widths = ids, widths
        self.starts, self.lengths = spans  # [networks, steps, words, fields]

    def __getitem__(self, step: int) -> list[Tensor]:
        batch = []
        for field, width in enumerate(self.widths[step]):
            places = torch.arange(width, device=self.ids.device)
            is_used = places < self.lengths[:, step, :, field, None]
            # Index 0 holds the padding symbol.
            batch.append(self.ids[(self.starts[:, step, :, field, None] + places) * is_used].long())
        return batch


def has_long_words(batch: Sequence[Tensor]) -> bool:
    """Whether a batch, which begins with its labels and inputs, is better taken in `pieces`."""
    return batch[0].shape[-1] * batch[1].shape[-1] > _PAIRS_PER_WORD


def pieces(batch: Sequence[Tensor]) -> Iterator[tuple[list[int], list[Tensor]]]:
    """A batch in pieces that each need about the memory of an ordinary batch, with their places.

    A long word would otherwise have every other word padded to its length. The words are the
    second axis of each tensor that has three.
    """
    words = batch[0].shape[1]
    if not has_long_words(batch):
        yield list(range(words)), list(batch)
        return
    lengths = torch.stack([(ids != PAD).sum(-1).amax(0) for ids in batch[:2]], 1).cpu().numpy()
    left = lengths.prod(1).argsort(stable=True)
    left = left[lengths[left, 0] > 0]
    while len(left):
        widths = np.maximum.accumulate(lengths[left])
        pairs = widths.prod(1) * np.arange(1, len(left) + 1)
        count = max(1, int((pairs <= words * _PAIRS_PER_WORD // 2).sum()))
        places, left = left[:count].tolist(), left[count:]
        labels, inputs, *rest = (each[:, places] if each.ndim == 3 else each for each in batch)
        form_width, input_width = widths[count - 1]
        yield places, [labels[..., :form_width], inputs[..., :input_width], *rest]
