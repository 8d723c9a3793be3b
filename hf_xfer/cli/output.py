"""Results as lines of standard output."""

import json
import sys
from collections.abc import Iterable
from typing import Any


def print_rows(rows: Iterable[Iterable[Any]]) -> None:
    cells = ((f"{cell:.6g}" if isinstance(cell, float) else cell for cell in row) for row in rows)
    sys.stdout.write("".join("\t".join(row) + "\n" for row in cells))
    sys.stdout.flush()


def print_scores(scores: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print(json.dumps(scores, ensure_ascii=False))
        return
    for name, value in scores.items():
        if isinstance(value, dict):
            print(name.replace("_", " "))
            for group, inner in value.items():
                print(f"  {group}:", ", ".join(f"{k} {_number(v)}" for k, v in inner.items()))
        else:
            print(name.replace("_", " "), _number(value))


def _number(value: Any) -> str:
    return f"{value:.4f}" if isinstance(value, float) else "-" if value is None else str(value)
