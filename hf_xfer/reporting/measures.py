"""One kind of score for every cell that has it, and how to show that score."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from .cells import Cell
from .statistics import Sample, estimate, share_interval
from .wording import number


class Point(NamedTuple):
    """A value and its 95% interval, in the unit that a report shows."""

    value: float
    low: float  # NaN where no interval can be given
    high: float

    def __str__(self) -> str:
        interval = "" if math.isnan(self.low) else f" ({number(self.low)} to {number(self.high)})"
        return number(self.value) + interval

    def data(self, name: str) -> dict[str, float]:
        return {name: self.value, "low": self.low, "high": self.high}


@dataclass
class Measure:
    """A share of right answers. A subclass may show another score, if higher is better there."""

    name: str  # such as "agreement, nonce"
    quantity: str  # such as "accuracy"
    samples: dict[Cell, Sample] = field(default_factory=dict)
    # Given where each seed has a training sample of its own, which all conditions share.
    seeds: dict[Cell, list[int]] = field(default_factory=dict)

    level_unit, unit = "%", " points"  # of a score, and of a difference

    @property
    def phrase(self) -> str:
        """The name within a sentence, such as `nonce agreement`."""
        return " ".join(self.name.rsplit(", ", 1)[::-1])

    @property
    def axis(self) -> str:
        return f"{self.quantity.capitalize()} (%)"

    @property
    def difference_axis(self) -> str:
        return f"Difference in {self.quantity} (points)"

    def level(self, cell: Cell) -> Point:
        sample = self.samples[cell]
        return Point(*(100 * share for share in (sample.mean, *share_interval(sample))))

    def shown(self, difference: float) -> float:
        return math.copysign(min(100 * abs(difference), 100), difference)


class Perplexity(Measure):
    """Its samples hold log-probabilities, so a difference is a ratio of perplexities."""

    level_unit, unit = "", "%"

    @property
    def axis(self) -> str:
        return self.quantity.capitalize()

    @property
    def difference_axis(self) -> str:
        return f"Change in {self.quantity} (%, lower is better)"

    def level(self, cell: Cell) -> Point:
        result = estimate(self.samples[cell])
        low, high = result.interval
        return Point(*(_exp(-each) for each in (result.value, high, low)))

    def shown(self, difference: float) -> float:
        return 100 * (_exp(-difference) - 1)


def _exp(value: float) -> float:
    return math.exp(min(value, 100))
