"""Renewing a card without losing what its owner has changed."""

import difflib
import logging
import re
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple, Self

import yaml

from ..errors import UserError, first_line
from ..io.files import write_text
from .artefacts import CARD

log = logging.getLogger(__name__)

_AS_WRITTEN = ".card-as-written.md"  # the latest card before any edits
_SET_ASIDE = ".card-set-aside.md"
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE)


class Card(NamedTuple):
    metadata: dict[str, Any]
    body: str

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (front := _FRONT_MATTER.match(text)):
            return cls({}, text)
        try:
            return cls({**(yaml.safe_load(front[1]) or {})}, text[front.end() :].lstrip("\n"))
        except (yaml.YAMLError, TypeError) as error:
            raise UserError(
                f"The metadata at the top of {CARD} is not a YAML mapping ({first_line(error)}). "
                "Correct it, or delete the card to get a new one."
            ) from None

    def __str__(self) -> str:
        front = yaml.safe_dump(self.metadata, sort_keys=False, allow_unicode=True, width=1000)
        return f"---\n{front}---\n\n{self.body}"


def read_card(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8, which the Hub needs. Save it as that.") from None


class _Change(NamedTuple):
    replaced: range  # of the earlier lines; empty for an insertion
    lines: list[str]


def _changes(earlier: list[str], later: list[str]) -> list[_Change]:
    steps = difflib.SequenceMatcher(None, earlier, later, autojunk=False).get_opcodes()
    return [_Change(range(a, b), later[c:d]) for kind, a, b, c, d in steps if kind != "equal"]


def _merged_body(earlier: str, edited: str, new: str) -> str:
    lines = earlier.splitlines()
    edits = _changes(lines, edited.splitlines())
    touched = {index for edit in edits for index in edit.replaced}
    # Not a test of equality, because all empty ranges are equal.
    made = [(edit.replaced.start, edit) for edit in edits]
    renewals = []
    for change in _changes(lines, new.splitlines()):
        if (change.replaced.start, change) in made:
            continue
        if change.replaced and touched.issuperset(change.replaced):
            wanted = " ".join(change.lines).strip() or "(nothing)"
            log.warning("Kept an edit of %s where a new card would say: %s", CARD, wanted)
        else:
            renewals.append(change)
    inserted, removed = defaultdict[int, list[str]](list), set[int]()
    for change in (*renewals, *edits):
        inserted[change.replaced.start] += change.lines
        removed.update(change.replaced)
    result: list[str] = []
    for index, line in enumerate(lines):
        result += inserted[index] if index in removed else [*inserted[index], line]
    return "\n".join([*result, *inserted[len(lines)], ""])


def merged(earlier: str, edited: str, new: str) -> str:
    """`new`, with the changes that turned `earlier` into `edited`. In a clash, the edit stays."""
    if edited == earlier or not edited.strip():
        return new
    if new in (earlier, edited):
        return edited
    before, theirs, ours = map(Card.parse, (earlier, edited, new))
    metadata = {}
    for key in ours.metadata | theirs.metadata:
        is_edited = theirs.metadata.get(key) != before.metadata.get(key)
        if (value := (theirs if is_edited else ours).metadata.get(key)) is not None:
            metadata[key] = value
    if "configs" in ours.metadata:  # they must name the files that are there
        own = {each.get("config_name"): each for each in theirs.metadata.get("configs") or []}
        configs = ours.metadata["configs"]
        metadata["configs"] = [each | own.get(each["config_name"], {}) | each for each in configs]
    return str(Card(metadata, _merged_body(before.body, theirs.body, ours.body)))


def set_aside(folder: Path, as_written: str) -> None:
    """Hide a folder's card until `renew`. `as_written` stands in if the folder has no such copy."""
    if (folder / CARD).is_file():
        Card.parse(read_card(folder / CARD))  # refuse a broken one while it is still in its place
        if not (folder / _AS_WRITTEN).is_file():
            write_text(folder / _AS_WRITTEN, as_written)
        (folder / CARD).replace(folder / _SET_ASIDE)


def renew(folder: Path, new: str) -> str:
    """Write and return the folder's card: `new`, with the edits made to the one before."""
    text, copy = new, folder / _AS_WRITTEN
    if current := next(filter(Path.is_file, (folder / CARD, folder / _SET_ASIDE)), None):
        text = merged(read_card(copy) if copy.is_file() else new, read_card(current), new)
    write_text(folder / CARD, text)
    write_text(copy, new)
    (folder / _SET_ASIDE).unlink(missing_ok=True)
    return text
