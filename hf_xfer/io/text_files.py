"""Lines of a text file, which may be compressed."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from .. import limits
from ..errors import UserError

STANDARD_INPUT = "-"
COMPRESSORS: dict[str, Any] = {".gz": gzip, ".bz2": bz2, ".xz": lzma}
# Bytes that do not decode arrive as lone surrogates. NUL is what UTF-16 looks like as UTF-8.
_UNDECODED = re.compile("[\x00\udc80-\udcff]")


def plain_suffix(path: Path) -> str:
    """`.tsv` for both `words.tsv` and `words.tsv.gz`."""
    return (path.with_suffix("") if path.suffix in COMPRESSORS else path).suffix.lower()


def _open(path: Path) -> IO[bytes]:
    if str(path) == STANDARD_INPUT:
        return sys.stdin.buffer
    if not path.exists() or path.is_dir():
        problem = "is a folder" if path.is_dir() else "does not exist"
        raise UserError(f"{path} {problem}. Give the path of a file.")
    stream: IO[bytes] = COMPRESSORS.get(path.suffix, io).open(path, "rb")
    return stream


def numbered_lines(path: Path, encoding: str = "utf-8") -> Iterator[tuple[int, str]]:
    """Each line with its number, without its ending and without a byte-order mark."""
    number = 0
    try:
        with io.TextIOWrapper(_open(path), encoding, errors="surrogateescape") as file:
            while line := file.readline(limits.LINE_CHARACTERS):
                number += 1
                if len(line) == limits.LINE_CHARACTERS:
                    raise UserError(
                        f"{path}, line {number}: longer than {len(line):,} characters. Split it."
                    )
                if _UNDECODED.search(line):
                    raise _wrong_encoding(path, number, encoding)
                yield number, line.rstrip("\n").lstrip("\ufeff")
    except LookupError:
        raise UserError(f"--encoding {encoding} is not an encoding. Try cp1252.") from None
    except UnicodeError:
        raise _wrong_encoding(path, number + 1, encoding) from None
    except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
        raise UserError(f"{path}, line {number + 1}: cannot be read ({error}).") from None


def _wrong_encoding(path: Path, line: int, encoding: str) -> UserError:
    return UserError(
        f"{path}, line {line}: this is not {encoding.upper()} text. Save the file as UTF-8, or "
        "name its encoding with --encoding (`encoding` in a study file), such as cp1252 or utf-16. "
        "That holds for every file of the command, so it suits only if all are saved alike."
    )
