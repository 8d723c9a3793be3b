"""Beam search over an ensemble, with true log-probabilities and a proof of when it was exact."""

import math
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from .layers import Advance
from .stacked_ops import BOS, EOS, NEVER, PAD, Memory, State


class Mixture:
    """Decodes with a mixture of members: p(form) = sum of weight(member) * p(form | member)."""

    def __init__(self, advance: Advance, memory: Memory, state: State, log_weights: Tensor) -> None:
        self.advance, self.memory, self.state = advance, memory, state
        self.members, words = state[0].shape[:2]
        self.previous = torch.full((words, 1), BOS, device=log_weights.device)
        # Each member's share of a hypothesis, given its letters so far: [members, words, beams].
        self.shares = log_weights.view(-1, 1, 1).expand(-1, words, 1)

    def next_log_probs(self) -> Tensor:
        """[words, beams, letters]"""
        previous = self.previous.expand(self.members, -1, -1)
        log_probs, self.state, self.attention = self.advance(self.memory, self.state, previous)
        self.member_log_probs = log_probs
        if self.members == 1:
            return log_probs[0]
        self.joint = log_probs + self.shares.unsqueeze(-1)
        return self.joint.logsumexp(0)

    def follow(self, parents: Tensor, tokens: Tensor) -> None:
        """Extend beam `parents[word, i]` by `tokens[word, i]`."""
        words = torch.arange(len(tokens), device=tokens.device).unsqueeze(1)
        if self.members > 1:
            self.shares = self.joint[:, words, parents, tokens].log_softmax(0)
        if parents.shape[1] > 1:
            flat = (words * self.previous.shape[1] + parents).flatten()
            self.state = tuple(
                part.flatten(1, 2).index_select(1, flat).unflatten(1, parents.shape)
                for part in self.state
            )
        self.previous = tokens

    def keep(self, words: Tensor) -> None:
        self.memory = {name: part.index_select(1, words) for name, part in self.memory.items()}
        self.state = tuple(part.index_select(1, words) for part in self.state)
        self.shares, self.previous = self.shares[:, words], self.previous[words]


class Found(NamedTuple):
    tokens: Tensor  # [words, n_best, steps]; a form without an end symbol was cut off
    scores: Tensor  # [words, n_best]: log-probabilities, best first; -inf past the last form
    exact: Tensor  # [words]: nothing that was pruned could have entered the list


def beam_search(mixture: Mixture, limits: Tensor, beams: int, n_best: int) -> Found:
    """`limits` [words] is the most tokens that each word's forms may have."""
    total, device, longest = len(limits), limits.device, int(limits.max())
    scores = mixture.shares.new_zeros(total, 1)
    found = Found(
        limits.new_full((total, n_best, longest), PAD),
        scores.new_full((total, n_best), -math.inf),
        torch.zeros(total, dtype=torch.bool, device=device),
    )
    words, history = torch.arange(total, device=device), limits.new_zeros(total, 1, 0)
    ended = torch.zeros(total, 1, dtype=torch.bool, device=device)
    best_pruned = scores.new_full((total,), -math.inf)
    for step in range(1, longest + 1):
        log_probs = mixture.next_log_probs()
        letters = log_probs.shape[-1]
        # A form that has ended keeps its place and its score, by way of one free padding token.
        log_probs = log_probs.masked_fill_(ended.unsqueeze(-1), NEVER)
        log_probs[..., PAD].masked_fill_(ended, 0)
        candidates = log_probs.add_(scores.unsqueeze(-1)).flatten(1)
        scores, chosen = candidates.topk(min(beams + 1, candidates.shape[1]))
        if scores.shape[1] > beams:
            best_pruned = torch.maximum(best_pruned, scores[:, beams])
        scores, chosen = scores[:, :beams], chosen[:, :beams]
        parents, tokens = chosen // letters, chosen % letters
        history = history.gather(1, parents.unsqueeze(-1).expand(-1, -1, step - 1))
        history = torch.cat([history, tokens.unsqueeze(-1)], -1)
        impossible = ~(scores > NEVER / 2)
        ended = (tokens <= EOS) | impossible | (limits <= step).unsqueeze(1)
        mixture.follow(parents, tokens)

        settled = ended[:, :n_best].all(1) & (ended.shape[1] >= n_best or step == longest)
        if 4 * int(settled.sum()) < len(words):  # dropping words has a cost of its own
            continue
        count, done = min(n_best, scores.shape[1]), words[settled]
        found.tokens[done, :count, :step] = history[settled, :count]
        found.scores[done, :count] = scores.masked_fill(impossible, -math.inf)[settled, :count]
        found.exact[done] = (best_pruned <= scores[:, count - 1])[settled]
        rest = (~settled).nonzero().squeeze(1)
        if not len(rest):
            break
        mixture.keep(rest)
        words, history, scores, ended, limits, best_pruned = (
            part[rest] for part in (words, history, scores, ended, limits, best_pruned)
        )
    return found._replace(tokens=found.tokens[..., :step])


def concatenate(parts: list[Found]) -> Found:
    steps = max(part.tokens.shape[-1] for part in parts)
    padded = [part._replace(tokens=pad_to(part.tokens, steps)) for part in parts]
    return Found(*(torch.cat(fields) for fields in zip(*padded, strict=True)))


def pad_to(tokens: Tensor, steps: int) -> Tensor:
    return F.pad(tokens, (0, steps - tokens.shape[-1]), value=PAD)
