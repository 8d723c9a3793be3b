"""Start values of the encoder-decoder's matrices. Biases start at zero."""

from typing import NamedTuple

import torch
from torch import Tensor

from .configuration_inflector import GruInflectorConfig
from .layers import Start


class StartValues(NamedTuple):
    plain: Start
    encoder_gates: Start
    decoder_gates: Start
    decoder_state: Start


def start_values(config: GruInflectorConfig) -> StartValues:
    """Kann et al. (2017): every matrix is the identity, except those of the decoder's GRU."""
    hidden = config.hidden_size

    def uniform(inputs: int, outputs: int, generator: torch.Generator | None) -> Tensor:
        bound = hidden**-0.5
        return torch.empty(inputs, outputs).uniform_(-bound, bound, generator=generator)

    def identity(inputs: int, outputs: int, generator: torch.Generator | None) -> Tensor:
        return torch.eye(inputs, outputs)

    def identity_by_gate(inputs: int, outputs: int, generator: torch.Generator | None) -> Tensor:
        return torch.eye(inputs, hidden).repeat(1, outputs // hidden)

    if config.initialization == "random":
        return StartValues(uniform, uniform, uniform, uniform)
    return StartValues(identity, identity_by_gate, uniform, uniform)
