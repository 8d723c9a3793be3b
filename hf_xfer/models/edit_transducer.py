"""The encoder and decoder of an edit transducer.

A pointer moves along the lemma. At each point of the lattice (letters written, pointer) the model
deletes the letter under the pointer, copies it, or inserts a letter; copying the end symbol ends
the word. Its state does not depend on the path taken, so the probability of a form is summed
over all alignments exactly, and training needs no aligner.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .configuration_inflector import EditInflectorConfig
from .gru import BidirectionalGru, Recurrence
from .layers import Advance, Decoder, Embedding, Encoder, Linear, Start
from .stacked_ops import (
    BOS,
    EOS,
    NEVER,
    PAD,
    UNK,
    Memory,
    State,
    kept_first,
    left_align,
    look_up,
    precise,
)

# Two symbols are never written, so their output columns stand for the other two actions.
DELETE, COPY = PAD, BOS
FIRST_BYTE, BYTES = UNK + 1, 256
LONGEST_MATCH, FARTHEST_OFFSET = 3, 8
_TINY, _IMPOSSIBLE = 1e-30, 1e-25  # the first keeps logarithms finite; it must not make a form


def _normal(deviation: float | None = None) -> Start:
    def draw(inputs: int, outputs: int, generator: torch.Generator | None) -> Tensor:
        scale = 0.6 * inputs**-0.5 if deviation is None else deviation
        return torch.randn(inputs, outputs, generator=generator) * scale

    return draw


def _is_letter(input_ids: Tensor, vocab_size: int) -> Tensor:
    return (input_ids >= EOS) & (input_ids < vocab_size)


def split_input(input_ids: Tensor, vocab_size: int) -> tuple[Tensor, Tensor]:
    """The lemma's letters with the end symbol, and the set of tags and language (0 is padding)."""
    letters = left_align(input_ids, _is_letter(input_ids, vocab_size))
    return letters, left_align(input_ids - vocab_size + 1, input_ids >= vocab_size)


def letter_entries(ids: Tensor) -> Tensor:
    """Token ids as entries of the letter tables, in which all bytes are the unknown letter."""
    return torch.where(ids >= FIRST_BYTE + BYTES, ids - BYTES, ids.clamp(max=UNK))


class EditEncoder(Encoder):
    """Reads the lemma without the tags, which leaves it less to memorise."""

    def __init__(self, config: EditInflectorConfig) -> None:
        super().__init__()
        networks, width, self.vocab_size = config.members, config.embedding_size, config.vocab_size
        self.embedding = Embedding(networks, config.vocab_size - BYTES, width, _normal(0.2))
        self.gru = BidirectionalGru(networks, width, config.hidden_size, _normal(), _normal())

    def read_letters(self, letters: Tensor) -> Tensor:
        states: Tensor = self.gru(self.embedding.tables, letter_entries(letters))
        return states

    def read(self, input_ids: Tensor) -> Tensor:
        """The states stand where their letters do, and all other places hold zeros."""
        is_letter = _is_letter(input_ids, self.vocab_size)
        states = self.read_letters(left_align(input_ids, is_letter))
        places = kept_first(is_letter).unsqueeze(-1).expand_as(states)
        spread = states.new_zeros(*input_ids.shape, states.shape[-1]).scatter_(2, places, states)
        return spread * is_letter.unsqueeze(-1)


class TagReader(nn.Module):
    """Two ways for tags to act that their sum cannot give.

    Attention picks the tag whose affix comes next, so affixes combine in bundles never seen.
    Scaling the lemma's states lets a tag decide which of the stem's traits matter.
    """

    def __init__(self, config: EditInflectorConfig, features: int) -> None:
        super().__init__()
        networks, width, joint = config.members, config.embedding_size, config.joint_size
        self.query = Linear(networks, config.hidden_size, width, _normal())
        self.values = Embedding(networks, features, width, _normal(0.3))
        self.to_joint = Linear(networks, width, joint, _normal())
        self.scale = Linear(networks, width, joint, _normal(0))

    def lemma_scales(self, bundle: Tensor) -> Tensor:
        scales: Tensor = 1 + self.scale(bundle)
        return scales

    def remember(self, features: Tensor, keys: Tensor) -> Memory:
        return {
            "tag_keys": keys,
            "tag_values": look_up(self.to_joint(self.values.tables), features),
            "tag_padding": (features == PAD).to(keys.dtype).unsqueeze(2) * NEVER,
        }

    def forward(self, memory: Memory, states: Tensor) -> Tensor:
        """What the tags add in each of `states` [networks, words, n, hidden]."""
        energies: Tensor = self.query(states) @ memory["tag_keys"].mT + memory["tag_padding"]
        return energies.softmax(-1) @ memory["tag_values"]


class EditDecoder(Decoder):
    """Scores the actions at every pointer, from the lemma, the tags and the form so far."""

    def __init__(self, config: EditInflectorConfig) -> None:
        super().__init__()
        networks, width, self.vocab_size = config.members, config.embedding_size, config.vocab_size
        hidden, joint = config.hidden_size, config.joint_size
        features = config.input_vocab_size - config.vocab_size + 1
        positions = (2 * FARTHEST_OFFSET + 1) * (LONGEST_MATCH + 1)
        self.features = Embedding(networks, features, width, _normal(0.3))
        self.from_features = Linear(networks, width, 3 * hidden + joint, _normal(), bias=True)
        self.from_letter = Linear(networks, width, 3 * hidden, _normal())
        self.recurrence = Recurrence(networks, hidden, _normal())
        self.from_lemma = Linear(networks, 2 * hidden, joint, _normal())
        self.from_state = Linear(networks, hidden, joint, _normal())
        self.from_position = Embedding(networks, positions, joint, _normal(0))
        self.output = Linear(
            networks,
            joint,
            config.vocab_size - BYTES,
            _normal(),
            bias=True,
            # Starting out by copying draws the alignments to the stem.
            bias_start={COPY: 4, DELETE: 2, EOS: NEVER, UNK: NEVER},
        )
        self.tags = TagReader(config, features) if config.attends_to_tags else None

    def remember(
        self, letters: Tensor, encoded: Tensor, features: Tensor, bundle_mask: Tensor | None = None
    ) -> Memory:
        """All that depends on the input alone. `encoded` has a state for each of `letters`.

        `features` are the tags and the language, and `bundle_mask` is dropout for their sum.
        """
        vectors = look_up(self.features.tables, features) * (features != PAD).unsqueeze(-1)
        bundle = vectors.sum(2) if bundle_mask is None else vectors.sum(2) * bundle_mask
        widths = self.recurrence.weight.shape[-1], self.from_state.weight.shape[-1]
        to_gates, to_joint = self.from_features(bundle).split_with_sizes(widths, -1)
        lemma, memory = self.from_lemma(encoded), {"letters": letters, "to_gates": to_gates}
        if self.tags is not None:
            lemma = lemma * self.tags.lemma_scales(bundle).unsqueeze(2)
            memory |= self.tags.remember(features, vectors)
        return memory | {"lemma": lemma + to_joint.unsqueeze(2)}

    def actions(self, memory: Memory, states: Tensor, written: Tensor, matches: Tensor) -> Tensor:
        """Probabilities [networks, words, n, pointer, actions] in n `states` of each word.

        `written` counts the letters so far, and `matches` comes from `extend_matches`.
        """
        pointer = torch.arange(matches.shape[-1], device=matches.device)
        offsets = (written - pointer).clamp(-FARTHEST_OFFSET, FARTHEST_OFFSET) + FARTHEST_OFFSET
        from_state = self.from_state(states)
        if self.tags is not None:
            from_state = from_state + self.tags(memory, states)
        joint = memory["lemma"].unsqueeze(2) + from_state.unsqueeze(3)
        joint += look_up(self.from_position.tables, offsets * (LONGEST_MATCH + 1) + matches)
        logits: Tensor = self.output(joint.relu_())
        return logits.softmax(-1, precise(logits.dtype))

    def start(self, encoded: Tensor, input_ids: Tensor) -> tuple[Memory, State]:
        """The first state is one in which the start symbol has just been inserted."""
        letters, features = split_input(input_ids, self.vocab_size)
        places = kept_first(_is_letter(input_ids, self.vocab_size))
        encoded = encoded.take_along_dim(places.unsqueeze(-1), 2)
        networks, words, length = letters.shape
        hidden = encoded.new_zeros(networks, words, 1, self.recurrence.weight.shape[1])
        inserted = encoded.new_zeros(networks, words, 1, length, self.output.weight.shape[-1])
        inserted[..., 0, BOS] = 1
        counts = letters.new_zeros(networks, words, 1, length)
        state = hidden, inserted, encoded.new_zeros(counts.shape), counts, counts[..., :1]
        return self.remember(letters, encoded, features), state

    def stepper(self, input_embedding: Embedding) -> Advance:
        to_gates = self.from_letter(input_embedding.tables)

        def advance(memory: Memory, state: State, letter: Tensor) -> tuple[Tensor, State, Tensor]:
            # `inserted` and `copied` are the chances, by pointer, of each way to write `letter`.
            hidden, inserted, copied, matches, written = state
            letters, entry = (
                memory["letters"].unsqueeze(2).expand_as(copied),
                letter_entries(letter),
            )
            same = letters == letter.unsqueeze(-1)
            wanted = entry[..., None, None].expand(*same.shape, 1)
            _, pointer = write(inserted.gather(-1, wanted).squeeze(-1), copied * same)
            matches = extend_matches(matches, same)
            from_input = look_up(to_gates, entry) + memory["to_gates"].unsqueeze(2)
            hidden = self.recurrence.step(from_input, hidden)

            actions = self.actions(memory, hidden, written, matches)
            deleted, copy, may_insert = moves(letters, actions[..., DELETE], actions[..., COPY])
            reached = reach(pointer, deleted)
            inserted, copied = actions * (reached * may_insert).unsqueeze(-1), copy * reached
            by_insertion = F.pad(inserted.sum(-2)[..., FIRST_BYTE:], (FIRST_BYTE + BYTES, 0))
            chances = by_insertion.scatter_add(-1, letters, copied * (letters != PAD))
            return (
                (chances + _TINY).log().masked_fill(chances < _IMPOSSIBLE, NEVER),
                (hidden, inserted, copied, matches, written + 1),
                copied + inserted[..., FIRST_BYTE:].sum(-1),
            )

        return advance


def extend_matches(matches: Tensor, same: Tensor) -> Tensor:
    """How many of the letters last written equal those before the pointer, one letter on."""
    return F.pad((matches + 1).clamp(max=LONGEST_MATCH) * same, (1, -1))


def moves(letters: Tensor, delete: Tensor, copy: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The log-chance of deleting all before a pointer, that of a copy, and where one may insert."""
    # The end symbol and unseen letters are always copied, and a letter's bytes stay together.
    deletable = letters >= FIRST_BYTE + BYTES
    between_letters = (letters < FIRST_BYTE + 0x80) | (letters >= FIRST_BYTE + 0xC0)
    copy = torch.where(between_letters, copy + delete * ~deletable, 1)
    deleted = F.pad((delete * deletable + _TINY).log().cumsum(-1), (1, -1))
    return deleted, copy, between_letters


def reach(pointer: Tensor, deleted: Tensor) -> Tensor:
    """The chance of passing each place, from the distribution `pointer`, by deletions alone."""
    return (((pointer + _TINY).log() - deleted).logcumsumexp(-1) + deleted).exp()


def write(inserted: Tensor, copied: Tensor) -> tuple[Tensor, Tensor]:
    """From the ways to write a letter at each pointer: its probability, and where that ends."""
    probability = (inserted + copied).sum(-1, keepdim=True) + _TINY
    return probability, (inserted + F.pad(copied, (1, -1))) / probability
