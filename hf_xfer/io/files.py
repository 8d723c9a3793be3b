"""Writing files so that a crash, a full disk or a second command cannot damage them."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import UserError

FORMAT_VERSION = 2
LOCK = ".lock"
PARTIAL = ".partial"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` once it is whole and on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}{PARTIAL}")
    try:
        yield scratch
        flush(scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, ensure_ascii=False, indent=1) + "\n")


def damaged(path: Path) -> UserError:
    return UserError(
        f"{path} is damaged, or hf-xfer did not write it. Restore it or use another folder."
    )


def parse_versioned(text: str | bytes, path: Path) -> dict[str, Any]:
    """Parse a JSON object that this package wrote to `path`."""
    try:
        content: dict[str, Any] = json.loads(text)
        is_newer = content["format_version"] > FORMAT_VERSION
    except (ValueError, KeyError, TypeError) as error:
        raise damaged(path) from error
    if is_newer:
        raise UserError(
            f"{path} has format version {content['format_version']}, and this release reads up "
            f"to {FORMAT_VERSION}. Upgrade hf-xfer."
        )
    return content


def read_versioned(path: Path) -> dict[str, Any]:
    return parse_versioned(path.read_bytes(), path)


def digest(value: Any) -> str:
    """A short name for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def check_claimable(folder: Path, *markers: str) -> None:
    """Refuse a folder that is neither empty nor marked as ours by one of `markers`."""
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Give --out a new or empty folder.")
    names = {path.name for path in folder.glob("*") if not path.name.endswith(PARTIAL)} - {LOCK}
    if names and not names.intersection(markers):
        raise UserError(
            f"{folder} already holds something else ({min(names)}). "
            "Give --out a new or empty folder."
        )


@contextmanager
def claimed(folder: Path, *markers: str) -> Iterator[None]:
    """Hold `folder` for this command alone."""
    from filelock import FileLock, Timeout

    check_claimable(folder, *markers)
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK)
    try:
        lock.acquire(timeout=2)  # the workers of a killed command take a moment to follow it
    except Timeout:
        raise UserError(
            f"Another hf-xfer command is working in {folder}. Wait for it, or use another folder."
        ) from None
    try:
        yield
    finally:
        lock.release()
