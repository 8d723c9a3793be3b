"""Morphological tags: splitting a bundle as typed, and one order for its parts."""

import functools
import re
import unicodedata

# A tag runs up to a separator outside brackets, so DAT(PL;LGSPEC2) and {PRS/FUT} stay whole.
# Group 1 leaves out the keys of the 2016 shared task (pos=V), whose values are UniMorph's.
# Saved tokenizers carry this pattern, so that they split bundles without this package.
TAG_PATTERN = (
    r"(?:(?:POS|MOOD|TENSE|PER|NUM|ASPECT|GEN|CASE|DEF|VOICE|POLITE|POLAR|FINITE|POSS)=)?"
    r"((?:\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|\{[^{}]*\}|[^;,:|\s])+)"
)

# UniMorph's dimensions (Sylak-Glassman 2016), in the order in which the Spanish data lists them.
_DIMENSIONS = (
    "V N ADJ ADV PRO PROPN NUM DET ART ADP AUX PART V.PTCP V.CVB V.MSDR",
    "FIN NFIN",
    "POS NEG",
    "IND SBJV COND IMP OPT POT PURP QUOT REAL IRR OBLIG",
    "PRS PST FUT IMMED RCT RMT",
    "NOM ACC ERG ABS GEN DAT INS ABL ALL ESS LOC VOC COM PRT TRANS TERM PRIV",
    "0 1 2 3 4 INCL EXCL",
    "MASC FEM NEUT ANIM INAN",
    "SG DU PL",
    "IPFV PFV PRF PROG PROSP HAB ITER",
    "ACT MID PASS CAUS",
    "DEF NDEF INDF SPEC CMPR SPRL",
)
UNIMORPH_RANK = {tag: rank for rank, tag in enumerate(" ".join(_DIMENSIONS).split())}

# The 2016 Arabic file lists what a form leaves open; these are the 2017 file's tags for it.
_ARABIC_2016 = {
    "{IND/COND/IMP}": "LGSPEC1",
    "{PRS/FUT}": "IPFV",
    "{IPFV/PFV}": "",
    "{IPFV/PFV/PRF}": "PRF",
    "{NOM/ACC/GEN}": "INFM",
    "INDF": "NDEF",
}


def tag_order(tag: str) -> tuple[int, str]:
    return UNIMORPH_RANK.get(tag, len(UNIMORPH_RANK)), tag


@functools.lru_cache(maxsize=100_000)
def parse_bundle(text: str) -> tuple[str, ...]:
    """The tags of a bundle, whatever their case, order and separators."""
    tags = re.findall(TAG_PATTERN, unicodedata.normalize("NFC", text.upper()))
    return tuple(sorted(tags, key=tag_order))


def looks_like_bundle(text: str) -> bool:
    """Whether a cell is more likely tags than a word: the evidence for a file's column order."""
    if ";" in text or "=" in text:
        return True
    tags = parse_bundle(text)
    known = sum(tag in UNIMORPH_RANK for tag in tags)
    return text.isupper() or (known > 0 and 2 * known >= len(tags))


def unimorph_tags(name: str, tags: tuple[str, ...]) -> tuple[str, ...]:
    if name != "sigmorphon2016:arabic":
        return tags
    return tuple(sorted({_ARABIC_2016.get(tag, tag) for tag in tags} - {""}, key=tag_order))
