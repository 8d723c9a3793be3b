"""The `best` model's probabilities of whole forms, for a stack of networks.

When all the letters are known, the actions at every point of the lattice are scored at once.
"""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from ..models.edit_transducer import (
    COPY,
    DELETE,
    LONGEST_MATCH,
    extend_matches,
    letter_entries,
    moves,
    reach,
    write,
)
from ..models.modeling_inflector import EditInflector
from ..models.stacked_ops import BOS, PAD, UNK, look_up


class Dropout(NamedTuple):
    """[networks, words, width] each: three masks that scale units, and two that hide letters."""

    bundle: Tensor
    encoder: Tensor
    decoder: Tensor
    lemma_letters: Tensor
    form_letters: Tensor


def _hidden(ids: Tensor, is_hidden: Tensor) -> Tensor:
    """Letters made unknown by `is_hidden` [networks, words, period], repeated along a word."""
    places = torch.arange(ids.shape[-1], device=ids.device) % is_hidden.shape[-1]
    return ids.masked_fill(is_hidden[..., places] & (ids > UNK), UNK)


def log_likelihood(
    model: EditInflector,
    letters: Tensor,
    features: Tensor,
    labels: Tensor,
    drop: Dropout | None = None,
) -> Tensor:
    """log p(form | lemma, tags) as [networks, words], for inputs as `split_input` gives them."""
    encoder, decoder = model.encoder, model.decoder
    encoded = encoder.read_letters(_hidden(letters, drop.lemma_letters) if drop else letters)
    if drop:
        encoded = encoded * drop.encoder.unsqueeze(2)
    memory = decoder.remember(letters, encoded, features, drop.bundle if drop else None)

    previous = F.pad(_hidden(labels, drop.form_letters) if drop else labels, (1, -1), value=BOS)
    inputs = look_up(decoder.from_letter(encoder.embedding.tables), letter_entries(previous.mT))
    states = decoder.recurrence(inputs + memory["to_gates"].unsqueeze(1)).transpose(1, 2)
    if drop:
        states = states * drop.decoder.unsqueeze(2)

    same = labels.unsqueeze(-1) == letters.unsqueeze(2)  # [networks, words, steps, pointer]
    matches = torch.zeros_like(same, dtype=torch.long)
    for _ in range(LONGEST_MATCH):
        matches = F.pad(extend_matches(matches, same), (0, 0, 1, -1))
    written = torch.arange(labels.shape[-1], device=labels.device).unsqueeze(-1)
    actions = decoder.actions(memory, states, written, matches)
    wanted = [
        torch.full_like(labels, DELETE),
        torch.full_like(labels, COPY),
        letter_entries(labels),
    ]
    chosen = actions.gather(-1, torch.stack(wanted, -1).unsqueeze(-2).expand(*same.shape, -1))
    delete, copy, insert = chosen.unbind(-1)
    deleted, copy, may_insert = moves(letters.unsqueeze(2), delete, copy)
    insert = insert * may_insert

    pointer = F.pad(insert.new_ones(*labels.shape[:2], 1), (0, letters.shape[-1] - 1))
    probabilities = []
    steps = zip(deleted.unbind(2), insert.unbind(2), (copy * same).unbind(2), strict=True)
    for step_deleted, step_insert, step_copy in steps:
        reached = reach(pointer, step_deleted)
        probability, pointer = write(reached * step_insert, reached * step_copy)
        probabilities.append(probability)
    return torch.cat(probabilities, -1).masked_fill(labels == PAD, 1).log().sum(-1)
