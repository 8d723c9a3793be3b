"""Where an interrupted stack stands. Reading that needs no torch."""

from pathlib import Path

from pydantic import ValidationError
from safetensors import SafetensorError, safe_open

from ..errors import UserError
from ..io.files import parse_versioned
from .records import Saved

HEADER = "header"  # its key in the metadata of a checkpoint


class Header(Saved):
    format_version: int
    runs: list[str]
    epoch: int
    step: int  # the next to take
    seconds: float
    history: list[list[dict[str, int | float]]]  # scores by run and epoch


def checkpoint_header(path: Path) -> Header:
    try:
        with safe_open(path, "numpy") as file:
            return Header.model_validate(parse_versioned(file.metadata()[HEADER], path))
    except (SafetensorError, KeyError, TypeError, ValidationError):
        raise UserError(f"{path} is damaged. Delete it, and its runs start again.") from None
