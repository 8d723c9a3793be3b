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
        self.multiple = 2 if device.type == "cuda" else 1
        fields = len(next(chain(*networks)))
        # [networks, examples + 1, fields]. The last example of each network is `BLANK`.
        self.lengths = np.zeros((len(networks), max(self.counts) + 1, fields), np.int32)
        for lengths, examples in zip(self.lengths, networks, strict=True):
            lengths.flat[: len(examples) * fields] = list(map(len, chain.from_iterable(examples)))
        ids = chain([PAD], chain.from_iterable(chain.from_iterable(chain(*networks))))
        self.ids = torch.from_numpy(np.fromiter(ids, np.int32)).to(device)
        starts = 1 + self.lengths.cumsum().reshape(self.lengths.shape) - self.lengths
        # [networks * (examples + 1), fields, 2]: where each field starts in `ids`, and its length.
        self.spans = torch.from_numpy(np.stack([starts, self.lengths], -1)).flatten(0, 1).to(device)

    def by_form_length(self, network: int, order: Indices, batch_size: int) -> Indices:
        """Cut `order` into batches [steps, batch_size], after sorting each twelve batches' words.

        The networks of a stack thus reach their long forms at the same steps.
        """
        windows = np.arange(len(order)) // (_SORTED_BATCHES * batch_size)
        lengths = self.lengths[network, :, 0][order]
        keys = windows * (lengths.max() + 1) + lengths
        # numpy sorts small integers by counting, which is ten times as fast.
        ranking = keys.astype(np.min_scalar_type(keys.max())).argsort(stable=True)
        return _cut(order[ranking], batch_size)

    def by_length(self, network: int, order: Indices, batch_size: int, epoch: int) -> Indices:
        """Cut `order` into batches [steps, batch_size] that each have words of like length."""
        order = _cut(order, batch_size).ravel()
        for field, batches_together in ((1, _WINDOW), (0, _BANDS)):
            groups = np.arange(len(order)) // (batch_size * batches_together)
            order = order[np.lexsort((self.lengths[network, order, field], groups))]
        return _in_step(_cut(order, batch_size), _WINDOW, epoch)

    def schedule(self, batches: Indices) -> "Schedule":
        """`batches` [networks, steps, batch_size] holds each network's indices of examples."""
        networks, room, fields = self.lengths.shape
        # `BLANK` becomes the last example of the network before, which is as blank as its own.
        places = batches + np.arange(networks)[:, None, None] * room
        longest = self.lengths.reshape(-1, fields).take(places, 0).max(0).max(1)
        widths = -(-longest.clip(min=1) // self.multiple) * self.multiple
        return Schedule(self, torch.from_numpy(places).to(self.ids.device), widths.tolist())

    def in_order(self, batch_size: int) -> Iterator[list[Tensor]]:
        """All examples, for scoring."""
        order = _cut(np.arange(max(self.counts)), batch_size)
        schedule = self.schedule(np.tile(order, (len(self.counts), 1, 1)))
        return (schedule[step] for step in range(len(order)))


class Schedule:
    """The batches of one epoch. Each is a tensor [networks, words, width] for each field."""

    def __init__(self, examples: Examples, places: Tensor, widths: list[list[int]]) -> None:
        """`places` [networks, steps, words] index the examples' `spans`."""
        self.examples, self.places, self.widths = examples, places, widths

    def __getitem__(self, step: int) -> list[Tensor]:
        ids, batch = self.examples.ids, []
        spans = self.examples.spans[self.places[:, step]]  # [networks, words, fields, 2]
        for span, width in zip(spans.unbind(2), self.widths[step], strict=True):
            start, length = span.split(1, -1)
            offsets = torch.arange(width, device=ids.device)
            # Index 0 holds the padding symbol.
            batch.append(ids[(start + offsets) * (offsets < length)].long())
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
