"""Numbers and lists as a report writes them."""

import math
from collections.abc import Sequence

import numpy as np

MISSING = "\u2013"
_MOST_LISTED = 3


def number(value: float | None, digits: int = 1, sign: str = "") -> str:
    if value is None or math.isnan(value):
        return MISSING
    shape = "z.1e" if abs(value) >= 1e7 else f"z.{digits}f"
    return f"{value:{sign}{shape}}".replace("-", "\u2212")


def signed(value: float, digits: int = 1) -> str:
    return number(value, digits, "+")


def percent(share: float | None) -> str:
    return number(None if share is None else 100 * share)


def p_text(p_value: float | None) -> str:
    return "<0.001" if p_value is not None and p_value < 0.001 else number(p_value, 3)


def deviation(values: Sequence[float]) -> float | None:
    return float(np.std(values, ddof=1)) if len(values) > 1 else None


def mean_and_deviation(shares: Sequence[float]) -> str:
    spread = f" \u00b1 {percent(deviation(shares))}" if len(shares) > 1 else ""
    return percent(float(np.mean(shares))) + spread


def span(values: Sequence[int]) -> str:
    """`3`, or `3 to 5`."""
    return " to ".join(f"{value:,}" for value in sorted({min(values), max(values)}))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(items: Sequence[str], separator: str = ", ", most: int = _MOST_LISTED) -> str:
    """The first few, and how many more there are."""
    if len(items) > most + 1:
        return (
            f"{separator.join(items[:most])}{separator.rstrip(', ')} and {len(items) - most:,} more"
        )
    if separator != ", ":
        return separator.join(items)
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."
