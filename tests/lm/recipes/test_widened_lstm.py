import torch
from torch import nn

from hf_xfer.lm.recipes.widened_lstm import widen_lstms


def test_widening_changes_no_result_and_no_gradient():
    layer = nn.LSTM(5, 10, batch_first=True).double()
    inputs, state = torch.randn(3, 4, 5).double(), torch.randn(2, 1, 3, 10).double().unbind()

    def results():
        outputs, last = layer(inputs, state)
        return outputs, last, torch.autograd.grad(outputs.square().sum(), layer.parameters())

    plain = results()
    widen_lstms(layer)
    torch.testing.assert_close(results(), plain)
