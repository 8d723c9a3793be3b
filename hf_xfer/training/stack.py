"""Many networks' weights in one tensor, and optimisers that keep the networks apart."""

import functools

import torch
from torch import Tensor, nn

from ..models.stacked_ops import NEVER, Weights, precise

RHO, ADADELTA_EPSILON = 0.95, 1e-6  # Zeiler (2012)
ADAM_BETAS, _ADAM_EPSILON = (0.9, 0.98), 1e-8
_ALIGNMENT = 16


class Stack:
    """`flat` [networks, weights] is what the optimiser changes, in float32 or better.

    `weights` are its parts in the working `dtype`, each padded to the largest vocabulary.
    """

    def __init__(self, networks: list[Weights], device: torch.device, dtype: torch.dtype) -> None:
        self.shapes = [
            {name: weight.shape for name, weight in network.items()} for network in networks
        ]
        self.padded = {
            name: torch.Size(
                map(max, zip(*(network[name].shape for network in networks), strict=True))
            )
            for name in networks[0]
        }
        self.sizes = [
            -(-shape.numel() // _ALIGNMENT) * _ALIGNMENT for shape in self.padded.values()
        ]
        self.flat = torch.zeros(len(networks), sum(self.sizes), device=device, dtype=precise(dtype))
        views = self.views(self.flat)
        for name, view in views.items():
            if name.endswith("output.bias"):
                view.fill_(NEVER)  # takes another network's letters out of this one's softmax
        for index, network in enumerate(networks):
            for name, weight in network.items():
                views[name][index][tuple(map(slice, weight.shape))] = weight
        self._sources = list(views.values())
        # Contiguous copies, or each product with one would begin by making such a copy.
        self.weights = {
            name: torch.empty(view.shape, device=device, dtype=dtype, requires_grad=True)
            for name, view in views.items()
        }
        self.working = [weight.detach() for weight in self.weights.values()]
        self.refresh()

    @functools.cached_property
    def gradient(self) -> Tensor:
        return torch.zeros_like(self.flat)

    @functools.cached_property
    def _gradients(self) -> list[Tensor]:
        return list(self.views(self.gradient).values())

    def attach(self, model: nn.Module) -> None:
        """Make `weights` those of `model`, which holds as many networks as the stack."""
        joined = {name: weight.detach().flatten(0, 1) for name, weight in self.weights.items()}
        model.load_state_dict(joined, assign=True)
        self.weights = {name: model.get_parameter(name) for name in self.weights}

    def views(self, flat: Tensor) -> Weights:
        pieces = zip(self.padded.items(), flat.split(self.sizes, 1), strict=True)
        return {name: piece[:, : shape.numel()].view(-1, *shape) for (name, shape), piece in pieces}

    def unstack(self, flat: Tensor, network: int) -> Weights:
        """One network's weights, without the padding, and with a first axis of one."""
        return {
            name: view[network][tuple(map(slice, self.shapes[network][name]))].unsqueeze(0).clone()
            for name, view in self.views(flat).items()
        }

    def differentiate(self, losses: Tensor, *, add: bool = False) -> None:
        """Fill `gradient`, or `add` to it, from `losses` [networks].

        A network's loss depends on that network alone, so one pass over their sum serves all.
        """
        self.keep(torch.autograd.grad(losses.sum(), list(self.weights.values())), add=add)

    def keep(self, gradients: tuple[Tensor, ...], *, add: bool) -> None:
        for new, old in zip(gradients, self._gradients, strict=True):
            (old.add_ if add else old.copy_)(new.reshape(old.shape))

    def gradient_norms(self) -> Tensor:
        norms: Tensor = self.gradient.norm(dim=1, keepdim=True)
        return norms

    def clipping(self, clip: Tensor) -> Tensor:
        """The factor [networks, 1] that brings each network's gradient within the norm `clip`."""
        return clip / torch.maximum(self.gradient_norms(), clip)

    def adadelta(self, squares: Tensor, updates: Tensor, rate: Tensor, scale: Tensor) -> None:
        """Update `flat` and `weights` by the gradient times `scale`."""
        adadelta(self.flat, self.gradient, squares, updates, rate, scale)
        self.refresh()

    @torch.no_grad()
    def refresh(self) -> None:
        """Bring `weights` up to date with `flat`."""
        for working, source in zip(self.working, self._sources, strict=True):
            working.copy_(source)


def adadelta_state(weights: Tensor) -> Tensor:
    """Both running means, which are kept with epsilon already added."""
    return weights.new_full((2, *weights.shape), ADADELTA_EPSILON)


def adadelta(
    weights: Tensor, gradient: Tensor, squares: Tensor, updates: Tensor, rate: Tensor, scale: Tensor
) -> None:
    """One step in place, for [networks, weights] with `rate` and `scale` [networks, 1]."""
    gradient.mul_(scale)
    floor = weights.new_full((), ADADELTA_EPSILON)
    squares.lerp_(floor, 1 - RHO).addcmul_(gradient, gradient, value=1 - RHO)
    update = gradient.mul_((squares / updates).rsqrt_())
    updates.lerp_(floor, 1 - RHO).addcmul_(update, update, value=1 - RHO)
    weights.addcmul_(update, rate, value=-1)


def adam(
    weights: Tensor, gradient: Tensor, means: Tensor, squares: Tensor, rate: Tensor, scale: Tensor
) -> None:
    """One step in place. `rate` [networks, 1] includes the bias correction."""
    gradient.mul_(scale)
    means.lerp_(gradient, 1 - ADAM_BETAS[0])
    squares.mul_(ADAM_BETAS[1]).addcmul_(gradient, gradient, value=1 - ADAM_BETAS[1])
    weights.addcmul_((squares + _ADAM_EPSILON**2).rsqrt_().mul_(means), rate, value=-1)
