"""Noticing when a user's own recipe or perturbation has been edited."""

import inspect
from collections.abc import Callable
from types import CodeType
from typing import Any

from ..errors import UserError
from ..io.files import digest


def code_digest(function: Callable[..., Any]) -> str:
    """Of a function's text, or of its byte code where it was typed at a prompt."""
    try:
        return digest(inspect.getsource(function))
    except (OSError, TypeError):
        if not hasattr(function, "__code__"):
            raise UserError(
                f"A change to {function} would go unnoticed. Give a plain function instead."
            ) from None
        return digest(_contents(function.__code__))


def _contents(value: Any) -> Any:
    if isinstance(value, CodeType):
        return [value.co_code.hex(), value.co_names, list(map(_contents, value.co_consts))]
    return sorted(map(repr, value)) if isinstance(value, frozenset) else repr(value)
