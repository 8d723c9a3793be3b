"""The settings of the recipes that train a model of transformers. This file needs no torch."""

import math
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, Field, model_validator

from ...studies.settings import Rate, Settings, Share, Width

Layers = Annotated[int, Field(gt=0, le=48)]
Heads = Annotated[int, Field(gt=0, le=64)]
FeedForwardSize = Annotated[int, Field(gt=1, le=16_384)]
Decay = Literal["linear", "inverse-sqrt"]


class AdamSettings(Settings):
    """`batch_size` counts the examples of one update, whatever the launcher's settings are."""

    clip: Rate = 1.0
    warmup: Share = 0.1  # of the updates
    decay: Decay = "linear"
    weight_decay: Share = 0.0
    adam_beta2: Share = 0.999
    label_smoothing: Share = 0.0

    def rate_at(self, update: int, updates: int) -> float:
        """The learning rate of update number `update`, from 1 to `updates`."""
        peak = max(1, round(self.warmup * updates))
        if update <= peak:
            return self.learning_rate * update / peak
        if self.decay == "linear":
            return self.learning_rate * (updates + 1 - update) / (updates + 1 - peak)
        return self.learning_rate * math.sqrt(peak / update)


class TransformerShape(BaseModel):
    """A Transformer's sizes. `size: small` swaps the defaults for those in `small`."""

    small: ClassVar[dict[str, Any]]

    size: Literal["standard", "small"] = "standard"
    hidden_size: Width = 256
    feed_forward_size: FeedForwardSize = 1024
    layers: Layers = 4
    heads: Heads = 4

    @model_validator(mode="before")
    @classmethod
    def _with_defaults_of_size(cls, values: Any) -> Any:
        is_small = isinstance(values, dict) and values.get("size") == "small"
        return cls.small | values if is_small else values

    @model_validator(mode="after")
    def _check_heads(self) -> Self:
        # Positions are encoded in pairs of a sine and a cosine.
        if self.hidden_size % (2 * self.heads) or self.hidden_size < 4:
            raise ValueError(
                f"hidden_size is {self.hidden_size}, but with {self.heads} heads it must be a "
                f"multiple of {2 * self.heads}, and at least 4."
            )
        return self
