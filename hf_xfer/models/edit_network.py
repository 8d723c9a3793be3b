"""An edit transducer as functions of stacked weights. Axis 0 always counts runs.

A pointer moves along the lemma. At each point of the lattice (letters written, pointer) the model
deletes the letter under the pointer, copies it, or inserts a letter; copying the end symbol ends
the word. Its state does not depend on the path taken, so the probability of a form is summed
over all alignments exactly, and training needs no aligner.
"""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from ..training.gru_derivatives import gru_scan
from .configuration_inflector import EditInflectorConfig
from .stacked_ops import (
    BOS,
    EOS,
    NEVER,
    PAD,
    UNK,
    Memory,
    Weights,
    left_align,
    look_up,
    precise,
    project,
)

# Two symbols are never written, so their output columns stand for the other two actions.
DELETE, COPY = PAD, BOS
FIRST_BYTE, BYTES = UNK + 1, 256
LONGEST_MATCH, FARTHEST_OFFSET = 3, 8
_TINY, _IMPOSSIBLE = 1e-30, 1e-25  # the first keeps logarithms finite; it must not make a form


class Dropout(NamedTuple):
    """[runs, words, width] each: three masks that scale units, and two that hide letters."""

    bundle: Tensor
    encoder: Tensor
    decoder: Tensor
    lemma_letters: Tensor
    form_letters: Tensor


def initial_weights(config: EditInflectorConfig, generator: torch.Generator | None) -> Weights:
    """One member's weights, without the leading axis."""
    hidden, embedding, joint = config.hidden_size, config.embedding_size, config.joint_size
    letters, features = config.vocab_size - BYTES, config.input_vocab_size - config.vocab_size + 1
    positions = (2 * FARTHEST_OFFSET + 1) * (LONGEST_MATCH + 1)

    def normal(*shape: int, scale: float | None = None) -> Tensor:
        return torch.empty(shape).normal_(0, scale or 0.6 * shape[-2] ** -0.5, generator=generator)

    output_bias = torch.zeros(1, letters)
    output_bias[:, [EOS, UNK]] = NEVER
    output_bias[:, COPY] = 4  # start out copying: it draws the alignments to the stem
    output_bias[:, DELETE] = 2
    return {
        "letter_embedding": normal(letters, embedding, scale=0.2),
        "feature_embedding": normal(features, embedding, scale=0.3),
        "from_features": normal(embedding, 3 * hidden + joint),
        "encoder_input": normal(embedding, 6 * hidden),
        "encoder_bias": torch.zeros(1, 6 * hidden),
        "encoder_recurrent": normal(2, hidden, 3 * hidden),
        "decoder_input": normal(embedding, 3 * hidden),
        "decoder_recurrent": normal(hidden, 3 * hidden),
        "from_encoder": normal(2 * hidden, joint),
        "from_decoder": normal(hidden, joint),
        "from_position": torch.zeros(positions, joint),
        "hidden_bias": torch.zeros(1, 3 * hidden + joint),
        "output": normal(joint, letters),
        "output_bias": output_bias,
    }


def split_input(input_ids: Tensor, vocab_size: int) -> tuple[Tensor, Tensor]:
    """The lemma's letters with the end symbol, and the set of tags and language (0 is padding)."""
    letters = left_align(input_ids, (input_ids >= EOS) & (input_ids < vocab_size))
    return letters, left_align(input_ids - vocab_size + 1, input_ids >= vocab_size)


def _letter_rows(ids: Tensor) -> Tensor:
    """Token ids as rows of the letter tables, in which all bytes are the unknown letter."""
    return torch.where(ids >= FIRST_BYTE + BYTES, ids - BYTES, ids.clamp(max=UNK))


def _hidden(ids: Tensor, is_hidden: Tensor) -> Tensor:
    """Letters made unknown by `is_hidden` [runs, words, period], which repeats along a word."""
    places = torch.arange(ids.shape[-1], device=ids.device) % is_hidden.shape[-1]
    return ids.masked_fill(is_hidden[..., places] & (ids > UNK), UNK)


def bidirectional_gru(table: Tensor, weight: Tensor, ids: Tensor) -> Tensor:
    runs, batch, length = ids.shape
    hidden = weight.shape[2]
    hold = table.new_zeros(table.shape[1], 2, 3, hidden)
    hold[PAD, :, 1].fill_(-NEVER)
    rows = (table + hold.flatten(1)).view(runs, -1, 3 * hidden)
    by_step = ids.mT * 2
    inputs = look_up(rows, torch.stack([by_step, by_step.flip(1) + 1], 1))
    states = gru_scan(weight.flatten(0, 1), inputs.flatten(0, 1))
    forward, backward = states.view(runs, 2, length, batch, hidden).transpose(2, 3).unbind(1)
    return torch.cat([forward, backward.flip(2)], -1)


def _encode(weights: Weights, letters: Tensor, features: Tensor, drop: Dropout | None) -> Memory:
    """The encoder reads the lemma without the tags, which leaves it less to memorise."""
    hidden, joint = weights["from_decoder"].shape[1:]
    present = (features != PAD).unsqueeze(-1)
    bundle = (look_up(weights["feature_embedding"], features) * present).sum(2)
    table = project(weights["letter_embedding"], weights["encoder_input"]) + weights["encoder_bias"]
    read = _hidden(letters, drop.lemma_letters) if drop else letters
    states = bidirectional_gru(table, weights["encoder_recurrent"], _letter_rows(read))
    if drop:
        bundle, states = bundle * drop.bundle, states * drop.encoder.unsqueeze(2)
    context = project(bundle, weights["from_features"]) + weights["hidden_bias"]
    to_decoder, to_joint = context.split_with_sizes((3 * hidden, joint), -1)
    return {
        "letters": letters,
        "lemma": project(states, weights["from_encoder"]) + to_joint.unsqueeze(2),
        "to_decoder": to_decoder,
    }


def encode(weights: Weights, input_ids: Tensor) -> Memory:
    vocab_size = weights["output"].shape[-1] + BYTES
    return _encode(weights, *split_input(input_ids, vocab_size), None)


def _decoder_inputs(weights: Weights, previous: Tensor) -> Tensor:
    table = project(weights["letter_embedding"], weights["decoder_input"])
    return look_up(table, _letter_rows(previous))


def _extend_matches(matches: Tensor, same: Tensor) -> Tensor:
    """How many of the letters last written equal those before the pointer, one letter on."""
    return F.pad((matches + 1).clamp(max=LONGEST_MATCH) * same, (1, -1))


def _actions(
    weights: Weights, memory: Memory, states: Tensor, written: Tensor, matches: Tensor
) -> Tensor:
    """Probabilities [runs, words, n, pointer, actions] in `states` [runs, words, n, hidden]."""
    pointer = torch.arange(matches.shape[-1], device=matches.device)
    offsets = (written - pointer).clamp(-FARTHEST_OFFSET, FARTHEST_OFFSET) + FARTHEST_OFFSET
    joint = memory["lemma"].unsqueeze(2) + project(states, weights["from_decoder"]).unsqueeze(3)
    joint += look_up(weights["from_position"], offsets * (LONGEST_MATCH + 1) + matches)
    logits = torch.baddbmm(weights["output_bias"], joint.relu_().flatten(1, 3), weights["output"])
    return logits.softmax(-1, precise(logits.dtype)).view(*matches.shape, -1)


def _moves(letters: Tensor, delete: Tensor, copy: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The log-chance of deleting all before a pointer, that of a copy, and where one may insert."""
    # The end symbol and unseen letters are always copied, and a letter's bytes stay together.
    deletable = letters >= FIRST_BYTE + BYTES
    between_letters = (letters < FIRST_BYTE + 0x80) | (letters >= FIRST_BYTE + 0xC0)
    copy = torch.where(between_letters, copy + delete * ~deletable, 1)
    deleted = F.pad((delete * deletable + _TINY).log().cumsum(-1), (1, -1))
    return deleted, copy, between_letters


def _reach(pointer: Tensor, deleted: Tensor) -> Tensor:
    """The chance of passing each place, from the distribution `pointer`, by deletions alone."""
    return (((pointer + _TINY).log() - deleted).logcumsumexp(-1) + deleted).exp()


def _write(inserted: Tensor, copied: Tensor) -> tuple[Tensor, Tensor]:
    """From the ways to write a letter at each pointer: its probability, and where that ends."""
    probability = (inserted + copied).sum(-1, keepdim=True) + _TINY
    return probability, (inserted + F.pad(copied, (1, -1))) / probability


def log_likelihood(
    weights: Weights,
    letters: Tensor,
    features: Tensor,
    labels: Tensor,
    drop: Dropout | None = None,
) -> Tensor:
    """log p(form | lemma, tags) as [runs, words]."""
    memory = _encode(weights, letters, features, drop)
    previous = F.pad(_hidden(labels, drop.form_letters) if drop else labels, (1, -1), value=BOS)
    inputs = _decoder_inputs(weights, previous.mT) + memory["to_decoder"].unsqueeze(1)
    states = gru_scan(weights["decoder_recurrent"], inputs).transpose(1, 2)
    if drop:
        states = states * drop.decoder.unsqueeze(2)
    same = labels.unsqueeze(-1) == letters.unsqueeze(2)  # [runs, words, steps, pointer]
    matches = torch.zeros_like(same, dtype=torch.long)
    for _ in range(LONGEST_MATCH):
        matches = F.pad(_extend_matches(matches, same), (0, 0, 1, -1))
    written = torch.arange(labels.shape[-1], device=labels.device).unsqueeze(-1)
    actions = _actions(weights, memory, states, written, matches)
    wanted = [torch.full_like(labels, DELETE), torch.full_like(labels, COPY), _letter_rows(labels)]
    chosen = actions.gather(-1, torch.stack(wanted, -1).unsqueeze(-2).expand(*same.shape, -1))
    delete, copy, insert = chosen.unbind(-1)
    deleted, copy, may_insert = _moves(letters.unsqueeze(2), delete, copy)
    insert = insert * may_insert

    pointer = F.pad(insert.new_ones(*labels.shape[:2], 1), (0, letters.shape[-1] - 1))
    probabilities = []
    steps = zip(deleted.unbind(2), insert.unbind(2), (copy * same).unbind(2), strict=True)
    for step_deleted, step_insert, step_copy in steps:
        reached = _reach(pointer, step_deleted)
        probability, pointer = _write(reached * step_insert, reached * step_copy)
        probabilities.append(probability)
    return torch.cat(probabilities, -1).masked_fill(labels == PAD, 1).log().sum(-1)
