"""Compiling the element-wise parts of a step, where a long study on a GPU wins back the wait."""

import functools
import logging
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, ParamSpec, TypeVar

import torch

log = logging.getLogger(__name__)

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Not a context variable: on a GPU, autograd runs the backward pass in a thread of its own.
compiler = SimpleNamespace(enabled=False)


def fusable(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """`function`, through `torch.compile` while `compiler.enabled`, and plain if that fails."""
    compiled = functools.cache(lambda: torch.compile(function))

    @functools.wraps(function)
    def choose(*args: Any, **kwargs: Any) -> Any:
        if compiler.enabled:
            try:
                return compiled()(*args, **kwargs)
            except torch._dynamo.exc.TorchDynamoException:  # raised before any of the work is done
                log.warning("The compiler does not work here, so training goes on without it.")
                compiler.enabled = False
        return function(*args, **kwargs)

    return choose
