"""Morphological tags: what a typed bundle means, and whether a cell holds one."""

import functools
import importlib.util
import re
import unicodedata
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..models import tag_bundles
else:
    # The rules live beside the tokenizer, which ships them. We load the file by its path, because
    # importing `models` imports transformers, and reading a word list must not wait for that.
    _spec = importlib.util.spec_from_file_location(
        "tag_bundles", Path(__file__).parents[1] / "models" / "tag_bundles.py"
    )
    tag_bundles = importlib.util.module_from_spec(_spec)
    _spec.loader.exec_module(tag_bundles)

DIMENSION, tag_order = tag_bundles.DIMENSION, tag_bundles.tag_order

# Leipzig abbreviations that UniMorph lacks. They only help to recognise a column of tags.
_ABBREVIATIONS = frozenset(
    """
    ANTIP AOR APPL BEN COMPL CVB DECL DIST DUR FOC HORT IMPF INF INST INTR NMLZ NPST NSG OBJ OBL
    PERF POSS PRES PRET PROH PROX PTCP RECP REFL REL SBJ SUBJ TR
    """.split()
)
# Names of categories. They tell a grid's heading from a note's, but in a cell they may be words.
_CATEGORIES = frozenset(
    """
    ABLATIVE ABSOLUTIVE ACCUSATIVE ACTIVE AORIST COMPARATIVE CONDITIONAL DATIVE DEFINITE DUAL
    ERGATIVE FEMININE FUTURE GENITIVE GERUND IMPERATIVE IMPERFECT IMPERFECTIVE INDEFINITE INDICATIVE
    INFINITIVE INSTRUMENTAL LOCATIVE MASCULINE NEGATIVE NEUTER NOMINATIVE PARTICIPLE PASSIVE PAST
    PERFECT PERFECTIVE PLURAL PRESENT PRETERITE PROGRESSIVE SINGULAR SUBJUNCTIVE SUPERLATIVE
    VOCATIVE
    """.split()
)

# The 2016 Arabic file lists what a form leaves open; these are the 2017 file's tags for it.
_ARABIC_2016 = {
    "{IND/COND/IMP}": "LGSPEC1",
    "{PRS/FUT}": "IPFV",
    "{IPFV/PFV}": "",
    "{IPFV/PFV/PRF}": "PRF",
    "{NOM/ACC/GEN}": "INFM",
    "INDF": "NDEF",
}


@functools.lru_cache(maxsize=100_000)
def parse_bundle(text: str) -> tuple[str, ...]:
    """The tags of a bundle, whatever their notation, case, order and separators."""
    return tuple(tag_bundles.split_bundle(text))


def tags_as_trained(tags: tuple[str, ...], typed: str, pattern: str | None) -> tuple[str, ...]:
    """A row's tags as a model knows them. One of format 1 split bundles by its own `pattern`."""
    if pattern is None or parse_bundle(typed) != tags:  # the latter were mapped after reading
        return tags
    found = re.findall(pattern, unicodedata.normalize("NFC", typed.upper()))
    return tuple(sorted(found, key=tag_order))


def is_known(tag: str) -> bool:
    return tag in DIMENSION or tag in _ABBREVIATIONS or tag.startswith("ARG2(")


def has_known_tags(text: str) -> bool:
    """Whether at least half of a cell is tags that we know."""
    tags = parse_bundle(text)
    return bool(tags) and 2 * sum(map(is_known, tags)) >= len(tags)


def names_a_cell(heading: str) -> bool:
    """Whether a heading surely stands for a cell of a paradigm."""
    tags = parse_bundle(heading)
    is_spelt_out = bool(tags) and all(is_known(tag) or tag in _CATEGORIES for tag in tags)
    is_notation = " " not in heading and (has_known_tags(heading) or bool(set(heading) & set(";=")))
    return is_spelt_out or is_notation


def looks_like_bundle(text: str) -> bool:
    """Whether a cell is more likely tags than a word: the evidence for a file's column order."""
    if ";" in text or "=" in text or text.isupper():
        return True
    if text.replace(" ", "").isalpha():
        # Words and phrases are the common case. The n and v of spaced phonemes are no tags.
        words = text.upper().split()
        return 2 * sum(len(word) > 1 and word in DIMENSION for word in words) >= len(words)
    return has_known_tags(text) and not re.fullmatch(r"0[.,]\d+", text)


def unimorph_tags(name: str, tags: tuple[str, ...]) -> tuple[str, ...]:
    if name != "sigmorphon2016:arabic":
        return tags
    return tuple(sorted({_ARABIC_2016.get(tag, tag) for tag in tags} - {""}, key=tag_order))
