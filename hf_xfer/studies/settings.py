"""Training settings of the three recipes, and the description of one run."""

import re
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ..errors import UserError, suggest

Count = Annotated[int, Field(gt=0, le=10**12)]
Width = Annotated[int, Field(gt=1, le=4096)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Rate = Annotated[float, Field(gt=0)]
Share = Annotated[float, Field(ge=0, lt=1)]
Model = TypeVar("Model", bound=BaseModel)


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)


class Settings(Strict):
    epochs: Annotated[int, Field(gt=0, le=100_000)]
    batch_size: Annotated[int, Field(gt=0, le=4096)]
    learning_rate: Rate
    clip: Rate  # the largest norm of a gradient
    hidden_size: Width
    # "auto" multiplies large matrices in bfloat16 where the hardware has it.
    precision: Literal["auto", "float32", "float64"] = "auto"


class PaperSettings(Settings):
    """Jin & Kann (2017), section 2."""

    epochs: Annotated[int, Field(gt=0, le=100_000)] = 150
    batch_size: Annotated[int, Field(gt=0, le=4096)] = 20
    learning_rate: Rate = 1.0
    clip: Rate = 1.0
    hidden_size: Annotated[int, Field(gt=1, le=4096, multiple_of=2)] = 100
    embedding_size: Width = 300
    readout: Literal["maxout", "tanh"] = "maxout"
    initialization: Literal["identity", "random"] = "identity"
    # Batches of like length need less padding, but the model learns less from each epoch.
    sort_batches: bool = False


class BestSettings(Settings):
    """The ensemble of edit transducers. An epoch is 100 updates, or one pass if that is more."""

    epochs: Annotated[int, Field(gt=0, le=100_000)] = 20
    batch_size: Annotated[int, Field(gt=0, le=4096)] = 32
    learning_rate: Rate = 0.01
    clip: Rate = 5.0
    hidden_size: Width = 64
    embedding_size: Width = 64
    joint_size: Width = 96
    dropout: Share = 0.3
    letter_dropout: Share = 0.2  # in the form so far; half of it in the lemma
    weight_decay: Share = 0.2
    hallucination: Share = 0.7  # of the target's examples
    source_share: Share = 0.85  # of a batch, at the start
    members: Annotated[int, Field(gt=0, le=64)] = 3  # and as many again that read the source


class LanguageModelSettings(Settings):
    """Gulordava et al. (2018), as Dhar & Bisazza (2018) use it."""

    epochs: Annotated[int, Field(gt=0, le=100_000)] = 40
    batch_size: Annotated[int, Field(gt=0, le=4096)] = 64
    learning_rate: Rate = 20.0
    clip: Rate = 0.25
    hidden_size: Width = 650
    layers: Annotated[int, Field(gt=0, le=16)] = 2
    dropout: Share = 0.2
    bptt: Annotated[int, Field(gt=0, le=4096)] = 35
    vocab_size: Annotated[int, Field(gt=0, le=2_000_000)] = 50_000  # words of each language
    # The share of the words spelt alike in two languages that are one entry.
    vocabulary: Literal["disjoint", "shared"] | Annotated[float, Field(ge=0, le=1)] = "disjoint"


RECIPES: dict[str, type[Settings]] = {
    "paper": PaperSettings,
    "best": BestSettings,
    "lm": LanguageModelSettings,
}
NO_SOURCE = "none"


def slug(name: str) -> str:
    """A name as it can stand in a path."""
    return re.sub(r"^\.|[^\w.+-]", "_", name)


class Run(Strict):
    """One model to train: a cell of a study's table, and a seed."""

    source: str
    source_size: int  # rows or tokens; the controls have a size but no source
    target_size: int
    condition: str
    seed: int
    variant: dict[str, Any] = Field(default_factory=dict)  # the swept settings

    @property
    def cell(self) -> str:
        """The name without seed and variant, such as `catalan-50-l-ciph`."""
        if self.source != NO_SOURCE:
            return f"{slug(self.source)}-{self.target_size}-{self.condition}"
        size = f"-{self.source_size}" if self.source_size else ""
        return f"{NO_SOURCE}-{self.target_size}-{self.condition}{size}"

    @property
    def id(self) -> str:
        variant = "".join(f"-{key}={value}" for key, value in sorted(self.variant.items()))
        return f"{self.cell}{variant}-seed{self.seed}"


class Invalid(UserError):
    """A wrong value, with the keys that lead to it."""

    def __init__(self, keys: tuple[int | str, ...], problem: str) -> None:
        self.keys, self.problem = keys, problem
        path = ".".join(key for key in keys if isinstance(key, str))
        super().__init__(f"{path}: {problem}" if path else problem)


def validate(model: type[Model], values: Any, within: tuple[int | str, ...] = ()) -> Model:
    """Build `model`, or explain the first thing wrong with `values` in a sentence."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        # A misspelt key also makes the right one missing; the misspelling is the cause.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    keys = first["loc"]
    if first["type"] == "extra_forbidden":
        owner: Any = model
        for key in keys[:-1]:
            owner = owner.model_fields[key].annotation
        problem = f"unknown key. {suggest(str(keys[-1]), owner.model_fields)}"
    elif first["type"] == "missing":
        problem = "this key is missing. Add it."
    elif first["type"] == "value_error":
        problem = str(first["ctx"]["error"])
    else:
        given = first["input"]
        shown = f"a {type(given).__name__}" if isinstance(given, list | dict) else repr(given)
        problem = f"{first['msg'].replace('Input', 'the value')}, but it is {shown:.60}."
    raise Invalid((*within, *keys), problem)
