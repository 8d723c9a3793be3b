import pytest
import torch

from hf_xfer.lm.recipes.output_layer import OutputLayer


@pytest.mark.parametrize(("dtype", "error"), [(torch.float64, 1e-10), (torch.bfloat16, 0.02)])
def test_chunked_output_layer_equals_cross_entropy(dtype, error):
    head = torch.nn.Linear(10, 2500).to(torch.promote_types(dtype, torch.float32))
    states = torch.randn(50, 10, dtype=head.weight.dtype, requires_grad=True)
    targets = torch.randint(20, (50,)) * 120
    expected = torch.nn.functional.cross_entropy(head(states), targets)
    expected.backward()
    layer = OutputLayer(head, dtype)
    loss, d_states = layer.differentiate(states.detach(), targets, 1 / 50)
    for found, wanted in [
        (loss / 50, expected),
        (d_states, states.grad),
        (layer.gradient[:2500, :10], head.weight.grad),
        (layer.gradient[:2500, 10], head.bias.grad),
    ]:
        assert (found - wanted).norm() < error * wanted.norm()
