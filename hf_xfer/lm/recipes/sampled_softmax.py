"""A softmax over a sample of the vocabulary (Jean et al. 2015), for training only.

The sum under the softmax is estimated without bias. A token's own target and the most frequent
words count exactly, and each drawn word counts for 1 / (how often it is expected to be drawn).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..mix import Integers

Floats = NDArray[np.float64]
_FLATTENING = 0.75  # words are drawn by their count to this power
_ALIGNMENT = 16  # matrices multiply faster when their sides are multiples of this


class Candidates(NamedTuple):
    """The columns of one step's softmax. Spare columns at the end keep their number fixed."""

    ids: Integers  # [columns]; 0 in a spare column
    log_weights: Floats  # [columns]; minus infinity in a spare column
    target_columns: Integers  # [tokens]; the last spare one for a target that is no candidate


class NegativeSampler:
    """Each language brings its own `frequent` words, and draws `negatives` of its others.

    So the target's words are sampled equally well with or without a source, and however often
    either text is repeated. A word of two languages can be drawn by both, and is weighted for that.
    """

    def __init__(self, counts: Sequence[Floats], frequent: int, negatives: int) -> None:
        """`counts` has an array [vocabulary] for each language, with 0 for foreign words."""
        is_exact = np.zeros(len(counts[0]), bool)
        for own in counts:
            ranked = np.argsort(-own, kind="stable")[: np.count_nonzero(own)]
            # A small vocabulary is cheaper to take whole than to sample.
            is_exact[ranked if len(ranked) <= frequent + negatives else ranked[:frequent]] = True
        self.exact, self.negatives = np.flatnonzero(is_exact), negatives
        self.expected = is_exact.astype(np.float64)  # how often a word is a candidate in a step
        self.pools: list[tuple[Integers, Floats]] = []  # words, and their cumulative chances
        for own in counts:
            if len(words := np.flatnonzero(own * ~is_exact)):
                chances = own[words] ** _FLATTENING / (own[words] ** _FLATTENING).sum()
                self.expected[words] += negatives * chances
                self.pools.append((words, chances.cumsum()[:-1]))
        most = len(self.exact) + negatives * len(self.pools)
        self.columns = (most // _ALIGNMENT + 1) * _ALIGNMENT  # at least one is spare

    def draw(self, targets: Integers, rng: np.random.Generator) -> Candidates:
        chosen = [self.exact]
        for words, bounds in self.pools:
            # One draw from each of `negatives` equal slices varies less than independent draws.
            points = (np.arange(self.negatives) + rng.random(self.negatives)) / self.negatives
            chosen.append(words[np.searchsorted(bounds, points, side="right")])
        found, times = np.unique(np.concatenate(chosen), return_counts=True)
        ids, log_weights = np.zeros(self.columns, np.int64), np.full(self.columns, -np.inf)
        ids[: len(found)], log_weights[: len(found)] = found, np.log(times / self.expected[found])
        places = np.searchsorted(found, targets)
        return Candidates(
            ids, log_weights, np.where(ids[places] == targets, places, self.columns - 1)
        )


class Gradients(NamedTuple):
    states: Tensor  # [tokens, width]
    targets: Tensor  # [tokens, width]
    candidates: Tensor  # [columns, width]


def sampled_loss(
    states: Tensor,
    targets: tuple[Tensor, Tensor],
    candidates: tuple[Tensor, Tensor],
    target_columns: Tensor,
) -> tuple[Tensor, Gradients]:
    """The summed loss, and its gradients by the states and by the words' vectors.

    `targets` and `candidates` each hold vectors and biases, and a candidate's bias includes its
    log-weight. Written by hand, because autograd copies the [tokens, columns] matrix many times.
    """
    (target_vectors, target_biases), (vectors, biases) = targets, candidates
    # Plain indexing, because a CPU's `scatter_` copies a bfloat16 matrix to float32 and back.
    places = (torch.arange(len(states), device=states.device), target_columns)
    logits = torch.addmm(biases.to(states.dtype), states, vectors.T)
    # The target's exact logit takes its column, so it never stands as its own negative.
    logits[places] = ((states * target_vectors).sum(1) + target_biases).to(states.dtype)
    chances = logits.softmax(1)
    right = chances[places][:, None]
    chances[places] = chances.new_zeros(())
    d_states = (chances @ vectors).addcmul_(target_vectors, right - 1)
    losses = -right.to(biases.dtype).clamp(min=torch.finfo(right.dtype).tiny).log()
    return losses.sum(), Gradients(d_states, states * (right - 1), chances.T @ states)
