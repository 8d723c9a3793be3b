"""Checked values, and errors that say in a sentence what is wrong with one."""

import contextlib
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ..errors import UserError, suggest

Count = Annotated[int, Field(gt=0, le=10**12)]
Epochs = Annotated[int, Field(gt=0, le=100_000)]
BatchSize = Annotated[int, Field(gt=0, le=4096)]
Width = Annotated[int, Field(gt=1, le=4096)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Rate = Annotated[float, Field(gt=0)]
Share = Annotated[float, Field(ge=0, lt=1)]
Keys = tuple[int | str, ...]  # the way to a value within a study file


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)


class Settings(Strict):
    """What every recipe can be told. A recipe's subclass gives the defaults, and adds its own."""

    # Unless they are given, these come from the recipe's `fitted_to_data`.
    follow_data: ClassVar[frozenset[str]] = frozenset()

    epochs: Epochs
    batch_size: BatchSize
    learning_rate: Rate
    clip: Rate  # the largest norm of a gradient
    # "auto" multiplies large matrices in bfloat16 where the hardware has it.
    precision: Literal["auto", "float32", "float64"] = "auto"


class Invalid(UserError):
    """A wrong value, with the keys that lead to it."""

    def __init__(self, keys: Keys, problem: str) -> None:
        self.keys, self.problem = keys, problem
        path = ".".join(key for key in keys if isinstance(key, str))
        super().__init__(f"{path}: {problem}" if path else problem)

    def __reduce__(self) -> tuple[type["Invalid"], tuple[Keys, str]]:
        return Invalid, (self.keys, self.problem)  # so that it can travel between processes


@contextlib.contextmanager
def blamed_on(*keys: int | str) -> Iterator[None]:
    """Make a user's mistake name the keys of the value that caused it."""
    try:
        yield
    except Invalid:
        raise
    except UserError as error:
        raise Invalid(keys, str(error)) from None


def validate[Model: BaseModel](model: type[Model], values: Any, within: Keys = ()) -> Model:
    """Build `model`, or explain the first thing wrong with `values` in a sentence."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        # A misspelt key also makes the right one missing; the misspelling is the cause.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    keys = first["loc"]
    if first["type"] == "extra_forbidden":
        owner = _model_at(model, keys[:-1])
        problem = f"unknown key. {suggest(str(keys[-1]), owner.model_fields)}"
    elif first["type"] == "missing":
        problem = "this key is missing. Add it."
    elif first["type"] == "value_error":
        problem = str(first["ctx"]["error"])
    else:
        given = first["input"]
        shown = f"a {type(given).__name__}" if isinstance(given, list | dict) else repr(given)
        problem = f"{first['msg'].replace('Input', 'the value')}, but it is {shown:.60}."
        if first["type"] == "string_type" and isinstance(given, dict):
            problem += " If it has a colon, put no space after that."
    raise Invalid((*within, *keys), problem)


def _model_at(model: type[BaseModel], keys: Keys) -> type[BaseModel]:
    """The innermost model on the way down `keys`. Keys of lists and mappings are passed over."""
    for key in keys:
        waiting = [model.model_fields[key].annotation] if key in model.model_fields else []
        while waiting:
            if isinstance(kind := waiting.pop(), type) and issubclass(kind, BaseModel):
                model = kind
            waiting += get_args(kind)
    return model
