"""An LSTM run at a width that suits a GPU's matrix units, with unchanged results.

The added units have zero weights, so their state stays zero and nothing depends on them.
"""

import functools

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ...models.modeling_lstm import LstmState

_ALIGNMENT = 16


def widen_lstms(model: nn.Module) -> None:
    """Make the one-layer LSTMs of `model` run widened while it trains."""
    for layer in model.modules():
        if isinstance(layer, nn.LSTM) and layer.hidden_size % _ALIGNMENT:
            layer.forward = functools.partial(_forward, layer)  # type: ignore[method-assign, assignment]


def _widened(tensor: Tensor) -> Tensor:
    return F.pad(tensor, (0, -tensor.shape[-1] % _ALIGNMENT))


def _forward(layer: nn.LSTM, inputs: Tensor, state: LstmState) -> tuple[Tensor, LstmState]:
    if not layer.training:
        return nn.LSTM.forward(layer, inputs, state)
    hidden, extra = layer.hidden_size, -layer.hidden_size % _ALIGNMENT
    from_input, from_state, *biases = layer.parameters()
    # Each weight holds four gates, one below the other, and each gate is padded.
    weights = [
        F.pad(matrix.view(4, hidden, -1), (0, -matrix.shape[1] % _ALIGNMENT, 0, extra))
        for matrix in (from_input, from_state)
    ] + [_widened(bias.view(4, hidden)) for bias in biases]
    outputs, last, cell = torch.lstm(
        _widened(inputs),
        [_widened(part) for part in state],
        [weight.flatten(0, 1) for weight in weights],
        has_biases=True,
        num_layers=1,
        dropout=0,
        train=True,
        bidirectional=False,
        batch_first=layer.batch_first,
    )
    return outputs[..., :hidden], (last[..., :hidden], cell[..., :hidden])
