import pytest
import torch

from hf_xfer.training.stack import ADAM_BETAS, adadelta, adadelta_state, adam


@pytest.mark.parametrize("name", ["adadelta", "adam"])
def test_optimisers_agree_with_torch(name):
    ours = torch.randn(2, 30, dtype=torch.float64)
    theirs, rate = ours.clone().requires_grad_(), torch.full((2, 1), 0.5, dtype=torch.float64)
    if name == "adam":
        reference, state = (
            torch.optim.Adam([theirs], 0.5, ADAM_BETAS),
            torch.zeros(2, 2, 30).double(),
        )
    else:
        reference, state = torch.optim.Adadelta([theirs], 0.5, 0.95), adadelta_state(ours)
    for step in range(1, 6):
        theirs.grad = torch.randn_like(ours)
        correction = (1 - ADAM_BETAS[1] ** step) ** 0.5 / (1 - ADAM_BETAS[0] ** step)
        update, factor = (adam, correction) if name == "adam" else (adadelta, 1)
        update(ours, theirs.grad.clone(), *state, rate * factor, torch.ones_like(rate))
        reference.step()
    torch.testing.assert_close(ours, theirs.detach(), rtol=1e-5, atol=1e-5)
