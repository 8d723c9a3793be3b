"""The log-probability of each token of many sequences. All scores of a text come from here."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from .softmax import Softmax, softmax_of
from .states import Ids, Window, context_size, length_batches, windows

Floats = NDArray[np.float64]
_WINDOWS_IN_A_GROUP = 10_000


class Likelihood(NamedTuple):
    """One value for each scored token, sequence after sequence. Logarithms are natural."""

    log_probabilities: Floats
    log_own_shares: Floats  # of the probability that went to the language's own tokens
    bounds: NDArray[np.int64]  # sequence i has the values from bounds[i] to bounds[i + 1]

    def by_sequence(self) -> Iterator[list[float]]:
        values = self.log_probabilities.tolist()
        return (values[start:end] for start, end in itertools.pairwise(self.bounds.tolist()))


@torch.no_grad()
def likelihood(
    model: Any,
    sequences: Sequence[Ids],
    firsts: Sequence[int] | None = None,
    own: Tensor | None = None,
) -> Likelihood:
    """Score each sequence on its own, from its token number `firsts[i]`, or else its second, on.

    `own` is a mask over the vocabulary.
    """
    size, softmax = context_size(model), softmax_of(model, own)
    given = list(zip(sequences, firsts or [1] * len(sequences), strict=True))
    cut = (window for ids, first in given for window in windows(ids, first, size))
    scores = [np.zeros((2, 0))]
    while group := list(itertools.islice(cut, _WINDOWS_IN_A_GROUP)):
        scores.append(_score(softmax, group))
    log_probabilities, log_own_shares = np.concatenate(scores, 1)
    counts = [max(0, len(ids) - first) for ids, first in given]
    return Likelihood(log_probabilities, log_own_shares, np.cumsum([0, *counts]))


def _places(group: list[Window]) -> tuple[list[Ids], NDArray[np.int64]]:
    """The contexts to read, and for each scored token the context and position that predict it.

    Sequences that begin alike, as the members of a pair do, share their places that far.
    """
    prefixes: dict[tuple[int, int], int] = {}  # a number for each prefix and next token
    seen: dict[int, tuple[int, int]] = {}  # the place of a prefix, by its number
    contexts: list[Ids] = []
    places: list[tuple[int, int]] = []
    for ids, first in group:
        prefix, known = -1, len(seen)
        for position, token in enumerate(ids[:-1]):
            prefix = prefixes.setdefault((prefix, token), len(prefixes))
            if position + 1 >= first:
                places.append(seen.setdefault(prefix, (len(contexts), position)))
        if len(seen) > known:
            contexts.append(ids[:-1])
    return contexts, np.array(places)


def _score(softmax: Softmax, group: list[Window]) -> Floats:
    """[2, scored tokens]: the first two fields of a `Likelihood`."""
    contexts, places = _places(group)
    tokens = np.array([token for ids, first in group for token in ids[first:]])
    scores, device = np.empty((2, len(tokens))), softmax.model.device
    for batch, ids in length_batches(contexts, softmax.tokens_in_a_batch):
        rank = np.full(len(contexts), -1)
        rank[batch] = range(len(batch))
        wanted = np.flatnonzero(rank[places[:, 0]] >= 0)
        in_batch = rank[places[wanted, 0]] * ids.shape[1] + places[wanted, 1]
        distinct, which = torch.from_numpy(in_batch).to(device).unique(return_inverse=True)
        states = softmax.read(ids).flatten(0, 1)[distinct].float()
        total, own = softmax.log_totals(states)[:, which]
        logits = softmax.logits(states, which, torch.from_numpy(tokens[wanted]).to(device))
        scores[:, wanted] = torch.stack([logits - total, own - total]).cpu().numpy()
    return scores
