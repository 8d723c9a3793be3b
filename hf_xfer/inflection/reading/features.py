"""A line's tags, from the one or more columns that hold them."""

import re
from collections import defaultdict

from ...errors import UserError
from ..tags import DIMENSION, is_known, parse_bundle, tag_bundles
from .forms import GAP
from .headings import ARGUMENTS, FEATURES, GLOSSES, SURE_ROLES, key_of
from .layout import Layout, cell_of

# Alone, these would not say which feature they answer.
_ANSWERS = {"YES", "NO", "Y", "TRUE", "FALSE", "X", "+"}


class TagColumns:
    """Joins the cells of a layout's tag columns into one typed bundle."""

    def __init__(self, layout: Layout) -> None:
        self.keys = [key_of("".join(layout.headings[c : c + 1])) for c in layout.tags]
        self.translations = _stem_translations(layout)
        self._key_of_tag: dict[str, str] = {}

    def typed(self, cells: tuple[str, ...]) -> str:
        if self.translations:
            cells = tuple(_without(self.translations, cell) for cell in cells)
        if len(cells) == 1 and self.keys[0] not in FEATURES.keys() | ARGUMENTS:
            return cells[0]
        pairs = [pair for pair in zip(self.keys, cells, strict=True) if not GAP.fullmatch(pair[1])]
        bundles = [cell for key, cell in pairs if key in SURE_ROLES or key in GLOSSES]
        present = set(parse_bundle(";".join(bundles)))
        parts = []
        for key, cell in pairs:
            part = cell if cell in bundles or not key else self._feature(key, cell)
            # A column may repeat what the bundle beside it says.
            if cell and (cell in bundles or not present.issuperset(parse_bundle(part))):
                parts.append(part)
        return ";".join(parts)

    def _feature(self, key: str, cell: str) -> str:
        """`SG` under `number` is a tag as it stands. `IMP` under `tense` is `Tense=IMP`."""
        if re.fullmatch(r"0[.,]\d+", cell):
            raise UserError(f"'{cell}' is no {key}. Give this line the columns of the others.")
        tags, own = parse_bundle(cell), FEATURES.get(key)
        is_foreign = bool(own and tags) and key != "tam" and DIMENSION.get(tags[0], own) != own
        is_answer = cell.upper() in _ANSWERS or (cell.isdigit() and own != "PERSON")
        if key in ARGUMENTS or is_foreign or is_answer:
            return ";".join(f"{key.title()}={tag}" for tag in tag_bundles.typed_tags(cell))
        if cell and (other := self._key_of_tag.setdefault(cell.upper(), key)) != key:
            raise UserError(
                f"'{cell}' stands under both {other} and {key}, which would make them one tag. "
                f"Under {key}, write {key.title()}={cell}."
            )
        return cell


def _stem_translations(layout: Layout) -> set[str]:
    """The words in lower case of glosses such as `walk-PST`, if each lemma has just one."""
    column = next((c for c in layout.tags if key_of(layout.heading(c)) in GLOSSES), None)
    if column is None:
        return set()
    words: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    for line in layout.body:
        typed = _morphemes(cell_of(line, column)[:2000])
        if any(tag.isupper() for tag in typed):
            words[cell_of(line, layout.lemma)].add(tuple(filter(_is_translation, typed)))
    if 2 * sum(len(found) == 1 and found != {()} for found in words.values()) <= len(words):
        return set()
    return {word for found in words.values() for each in found for word in each}


def _morphemes(gloss: str) -> list[str]:
    """The Leipzig rules also mark clitics, stem changes, reduplication and infixes."""
    return tag_bundles.typed_tags(re.sub(r"[=\\~]|<(\w*)>", r".\1.", gloss))


def _is_translation(tag: str) -> bool:
    return tag.islower() and tag.replace("_", "").isalpha() and not is_known(tag.upper())


def _without(translations: set[str], gloss: str) -> str:
    typed = _morphemes(gloss)
    kept = [tag for tag in typed if tag not in translations]
    # The bare stem is a cell too.
    return gloss if kept == typed else ".".join(kept) or "STEM"
