"""Small inflectors with random weights, in float64."""

import torch

from hf_xfer.models.configuration_inflector import EditInflectorConfig, GruInflectorConfig
from hf_xfer.models.modeling_inflector import EditInflector, GruInflector

FIRST_LETTER = {"paper": 4, "best": 260}


def tiny_inflector(recipe, letters=4, noise=0.4, **options):
    """After its `letters` it can read three tags."""
    vocab_size = FIRST_LETTER[recipe] + letters
    sizes = {"vocab_size": vocab_size, "input_vocab_size": vocab_size + 3} | options
    sizes |= {"hidden_size": 6, "embedding_size": 5}
    if recipe == "paper":
        model = GruInflector.from_seed(GruInflectorConfig(**sizes), 0)
    else:
        model = EditInflector.from_seed(EditInflectorConfig(joint_size=7, **sizes), 0)
    generator = torch.Generator().manual_seed(1)
    for weight in model.double().parameters():
        weight.data += torch.randn(weight.shape, generator=generator) * noise
    return model


def assert_same_loss_and_gradients(model, *losses):
    torch.testing.assert_close(*losses)
    torch.testing.assert_close(*(torch.autograd.grad(loss, model.parameters()) for loss in losses))
