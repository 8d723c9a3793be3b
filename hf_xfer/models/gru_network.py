"""The paper's encoder-decoder as functions of stacked weights. Axis 0 always counts runs."""

import torch
import torch.nn.functional as F
from torch import Tensor

from .attention_decoder import Attended, decoder_scan, decoder_step, exponential_keys
from .configuration_inflector import GruInflectorConfig
from .gru import bidirectional_gru
from .stacked_ops import (
    BOS,
    NEVER,
    PAD,
    UNK,
    Memory,
    State,
    Weights,
    look_up,
    precise,
    project,
    tanh,
)


def initial_weights(config: GruInflectorConfig, generator: torch.Generator | None) -> Weights:
    """One run's weights, without the leading axis.

    Kann et al. (2017): biases are zero and every matrix but the decoder GRU's is the identity.
    """
    hidden, embedding = config.hidden_size, config.embedding_size
    pieces = 2 if config.readout == "maxout" else 1

    def random(rows: int, columns: int, blocks: int = 1) -> Tensor:
        bound = hidden**-0.5
        return torch.empty(rows, columns * blocks).uniform_(-bound, bound, generator=generator)

    def identity(rows: int, columns: int, blocks: int = 1) -> Tensor:
        return torch.eye(rows, columns).repeat(1, blocks)

    matrix = identity if config.initialization == "identity" else random
    output_bias = torch.zeros(1, config.vocab_size)
    output_bias[:, [PAD, BOS, UNK]] = NEVER
    return {
        "input_embedding": matrix(config.input_vocab_size, embedding),
        "encoder_input": matrix(embedding, hidden, 6),
        "encoder_bias": torch.zeros(1, 6 * hidden),
        "encoder_recurrent": torch.stack([matrix(hidden, hidden, 3) for _ in range(2)]),
        "initial_state": matrix(hidden, hidden),
        "attention_key": matrix(2 * hidden, hidden),
        "attention_vector": matrix(hidden, 1),
        "output_embedding": matrix(config.vocab_size, embedding),
        # The previous letter feeds the three gates and the readout.
        "decoder_input": torch.cat([random(embedding, hidden, 3), matrix(embedding, hidden)], 1),
        "decoder_bias": torch.zeros(1, 4 * hidden),
        "decoder_recurrent": torch.cat([random(hidden, hidden, 3), matrix(hidden, hidden)], 1),
        "decoder_context": random(2 * hidden, hidden, 3),
        "readout": torch.cat([matrix(hidden, hidden), matrix(2 * hidden, hidden)]),
        "output": matrix(hidden // pieces, config.vocab_size),
        "output_bias": output_bias,
    }


def encode(weights: Weights, input_ids: Tensor) -> Memory:
    """Read `input_ids` [runs, words, length], padded on either side."""
    table = project(weights["input_embedding"], weights["encoder_input"]) + weights["encoder_bias"]
    values = bidirectional_gru(table, weights["encoder_recurrent"], input_ids)
    return {
        "values": values,
        "keys": exponential_keys(project(values, weights["attention_key"])),
        "padding": (input_ids == PAD).to(values.dtype) * NEVER,
    }


def start(weights: Weights, memory: Memory) -> State:
    """The first state, from the backward encoder's last, with a beam axis of one."""
    backward = memory["values"][:, :, :1].chunk(2, -1)[1]
    return (project(backward, weights["initial_state"]).tanh(),)


def _attended(weights: Weights, memory: Memory) -> Attended:
    return Attended(
        memory["keys"],
        memory["values"],
        memory["padding"],
        weights["attention_vector"].mT * 2,
        weights["decoder_recurrent"],
        weights["decoder_context"],
    )


def _embed_previous(weights: Weights, ids: Tensor) -> tuple[Tensor, Tensor]:
    """What the previous letter adds to the gates and to the readout."""
    table = project(weights["output_embedding"], weights["decoder_input"]) + weights["decoder_bias"]
    hidden = table.shape[-1] // 4
    to_gates, to_readout = table.split_with_sizes((3 * hidden, hidden), -1)
    return look_up(to_gates, ids), look_up(to_readout, ids)


def _read_out(weights: Weights, state_and_context: Tensor, from_previous: Tensor) -> Tensor:
    """Log-probabilities [runs, ..., letters] of the next letter."""
    readout = project(state_and_context, weights["readout"]) + from_previous
    is_maxout = weights["output"].shape[1] < readout.shape[-1]
    features = torch.maximum(*readout.chunk(2, -1)) if is_maxout else tanh(readout)
    logits = project(features.flatten(1, -2), weights["output"]) + weights["output_bias"]
    return logits.log_softmax(-1, precise(logits.dtype)).view(*readout.shape[:-1], -1)


def teacher_forced(weights: Weights, input_ids: Tensor, labels: Tensor) -> Tensor:
    """Log-probabilities [runs, words, steps, letters] along `labels` [runs, words, steps]."""
    memory = encode(weights, input_ids)
    to_gates, to_readout = _embed_previous(weights, F.pad(labels, (1, -1), value=BOS).mT)
    initial = start(weights, memory)[0].squeeze(2)
    outputs = decoder_scan(_attended(weights, memory), to_gates, initial)
    return _read_out(weights, outputs, to_readout).transpose(1, 2)


def log_likelihood(weights: Weights, input_ids: Tensor, labels: Tensor) -> Tensor:
    """log p(form | lemma, tags) as [runs, words]. A row of padding alone scores zero."""
    chosen = teacher_forced(weights, input_ids, labels).gather(-1, labels.unsqueeze(-1))
    return chosen.squeeze(-1).masked_fill(labels == PAD, 0).sum(-1)


def advance(
    weights: Weights, memory: Memory, state: State, previous: Tensor
) -> tuple[Tensor, State, Tensor]:
    """After `previous` [runs, words, beams]: next-letter log-probabilities, state, attention."""
    to_gates, to_readout = _embed_previous(weights, previous.flatten(1))
    step = decoder_step(_attended(weights, memory), to_gates, state[0].flatten(1, 2))
    log_probs = _read_out(weights, torch.cat([step.state, step.context], -1), to_readout)
    shape = (*previous.shape, -1)
    return log_probs.view(shape), (step.state.view(shape),), step.attention
