"""A `Dataset` or a `DataFrame` where a study would name a file."""

import itertools
from collections.abc import Iterator
from typing import Any, Self


class InMemory(str):
    """Reads as a name, such as "DataFrame 2", in messages and records, and carries the table."""

    table: Any

    @classmethod
    def of(cls, table: Any, number: int) -> Self:
        named = cls(f"{type(table).__name__} {number}")
        named.table = table
        return named

    def records(self) -> Iterator[dict[str, Any]]:
        """One dict for each row."""
        is_frame = hasattr(self.table, "to_records")
        yield from self.table.to_dict("records") if is_frame else self.table


def is_table(value: Any) -> bool:
    """Tested by name, because importing pandas or datasets takes seconds."""
    return any(kind.__name__ in {"DataFrame", "Dataset"} for kind in type(value).__mro__)


def with_named_tables(values: Any) -> Any:
    """`values` with each table inside its lists and dicts as an `InMemory`, numbered in order."""
    numbers = itertools.count(1)

    def named(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: named(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [named(inner) for inner in value]
        return InMemory.of(value, next(numbers)) if is_table(value) else value

    return named(values)
