"""Layers that hold the weights of several independent networks, and apply each to its own input.

The networks are the members of an ensemble, or the runs that train together. Every weight is
theirs joined along the first axis, and every input and output starts with an axis of networks.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from transformers import initialization
from transformers.modeling_outputs import BaseModelOutput

from .stacked_ops import PAD, Memory, State, project

# Draws one network's start values, given the matrix's two sizes.
Start = Callable[[int, int, torch.Generator | None], Tensor]
# From the last letters [networks, words, beams]: the next letter's log-probabilities, the new
# state, and where in the input each network looked.
Advance = Callable[[Memory, State, Tensor], tuple[Tensor, State, Tensor]]


class Linear(nn.Module):
    """Maps [networks, ..., inputs] to [networks, ..., outputs].

    The bias starts at zero, except in the columns that `bias_start` names.
    """

    def __init__(
        self,
        networks: int,
        inputs: int,
        outputs: int,
        start: Start,
        *,
        bias: bool = False,
        bias_start: Mapping[int, float] | None = None,
    ) -> None:
        super().__init__()
        self.start, self.bias_start = start, bias_start or {}
        self.weight = nn.Parameter(torch.empty(networks, inputs, outputs))
        self.bias = nn.Parameter(torch.empty(networks, 1, outputs)) if bias else None

    def reset(self, generator: torch.Generator | None) -> None:
        networks, inputs, outputs = self.weight.shape
        drawn = [self.start(inputs, outputs, generator) for _ in range(networks)]
        initialization.copy_(self.weight, torch.stack(drawn))
        if self.bias is not None:
            values = [self.bias_start.get(column, 0.0) for column in range(outputs)]
            initialization.copy_(self.bias, torch.tensor(values))

    def forward(self, inputs: Tensor) -> Tensor:
        return project(inputs, self.weight, self.bias)

    def extra_repr(self) -> str:
        networks, inputs, outputs = self.weight.shape
        return f"{inputs}, {outputs}, bias={self.bias is not None}, networks={networks}"


class Embedding(nn.Embedding):
    """The networks' tables, one below the other. Called with ids, it reads the first."""

    def __init__(self, networks: int, symbols: int, width: int, start: Start) -> None:
        super().__init__(networks * symbols, width)
        self.networks, self.start = networks, start

    @property
    def tables(self) -> Tensor:
        """[networks, symbols, width]"""
        return self.weight.view(self.networks, -1, self.embedding_dim)

    def reset(self, generator: torch.Generator | None) -> None:
        networks, symbols, width = self.tables.shape
        drawn = [self.start(symbols, width, generator) for _ in range(networks)]
        initialization.copy_(self.weight, torch.cat(drawn))


@dataclass
class EncoderOutput(BaseModelOutput):
    """`last_hidden_state` [words, length, networks * width] has the networks side by side.

    `input_ids` go along with it, because the decoder skips padding and may copy letters.
    """

    input_ids: Tensor | None = None


class Encoder(nn.Module):
    """What `get_encoder` returns. Subclasses implement `read`."""

    main_input_name = "input_ids"
    embedding: Embedding

    def read(self, input_ids: Tensor) -> Tensor:
        """States [networks, words, length, width] for ids that are padded on either side."""
        raise NotImplementedError

    def forward(
        self, input_ids: Tensor, attention_mask: Tensor | None = None, **kwargs: Any
    ) -> EncoderOutput:
        """Let every network read the same `input_ids` [words, length]."""
        input_ids = masked(input_ids, attention_mask)
        states: Any = self.read(input_ids.expand(self.embedding.networks, -1, -1))
        return EncoderOutput(states.movedim(0, 2).flatten(2), input_ids=input_ids)


class Decoder(nn.Module):
    """Writes a form letter by letter."""

    def start(self, encoded: Tensor, input_ids: Tensor) -> tuple[Memory, State]:
        """From the encoder's states and its ids: the memory, and a first state of one beam."""
        raise NotImplementedError

    def stepper(self, input_embedding: Embedding) -> Advance:
        """The function for one letter, with all that depends only on the weights worked out.

        `input_embedding` is the encoder's, for a decoder that has none of its own.
        """
        raise NotImplementedError


def masked(input_ids: Tensor, attention_mask: Tensor | None) -> Tensor:
    """The ids, with padding wherever the mask is zero."""
    return input_ids if attention_mask is None else input_ids.masked_fill(attention_mask == 0, PAD)
