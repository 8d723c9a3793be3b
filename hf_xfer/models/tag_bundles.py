"""What a typed bundle of tags means: UniMorph, Leipzig glosses or Universal Dependencies.

Saved tokenizers carry this file, so it needs only the standard library. No rule looks beyond the
bundle itself, so a bundle means the same in every file and call.
"""

import re
import unicodedata

# UniMorph's dimensions (Sylak-Glassman 2016), in the order in which the Spanish data lists them.
_DIMENSIONS = {
    "POS": "V N ADJ ADV PRO PROPN NUM DET ART ADP AUX PART V.PTCP V.CVB V.MSDR",
    "FINITENESS": "FIN NFIN",
    "POLARITY": "POS NEG",
    "MOOD": "IND SBJV COND IMP OPT POT PURP QUOT REAL IRR OBLIG",
    "TENSE": "PRS PST FUT IMMED RCT RMT",
    "CASE": "NOM ACC ERG ABS GEN DAT INS ABL ALL ESS LOC VOC COM PRT TRANS TERM PRIV",
    "PERSON": "0 1 2 3 4",
    "CLUSIVITY": "INCL EXCL",
    "GENDER": "MASC FEM NEUT",
    "ANIMACY": "ANIM INAN",
    "NUMBER": "SG DU PL",
    "ASPECT": "IPFV PFV PRF PROG PROSP HAB ITER",
    "VOICE": "ACT MID PASS CAUS",
    "DEFINITE": "DEF NDEF INDF SPEC",
    "DEGREE": "CMPR SPRL",
}
DIMENSION = {tag: name for name, tags in _DIMENSIONS.items() for tag in tags.split()}
_RANK = {tag: rank for rank, tag in enumerate(DIMENSION)}

# The 2016 shared task writes `per=1,polite=INFM`. Its values are UniMorph's tags already.
_KEYS_2016 = {key: key.upper() for key in "pos mood tense aspect case voice polite poss".split()}
_KEYS_2016 |= {"per": "PERSON", "num": "NUMBER", "gen": "GENDER", "def": "DEFINITE"}
_KEYS_2016 |= {"polar": "POLARITY", "finite": "FINITENESS"}

# Where Universal Dependencies has another name for a UniMorph tag, so that the two share it.
_UD_NAMES = dict(
    pair.split(":")
    for pair in """
    VERB:V NOUN:N NUMBER=SING:SG NUMBER=DUAL:DU NUMBER=PLUR:PL TENSE=PRES:PRS TENSE=PAST:PST
    MOOD=SUB:SBJV MOOD=CND:COND ASPECT=IMP:IPFV ASPECT=PERF:PFV DEFINITE=IND:INDF DEGREE=CMP:CMPR
    DEGREE=SUP:SPRL VERBFORM=FIN:FIN VERBFORM=INF:NFIN VERBFORM=PART:V.PTCP VERBFORM=CONV:V.CVB
    """.split()
)

_BRACKETS = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|\{[^{}]*\}"
# A tag runs up to a separator outside brackets, so DAT(PL;LGSPEC2) and {PRS/FUT} stay whole.
_TYPED_TAG = re.compile(
    rf"""
    (?:pos=)?V\.(?:PTCP|CVB|MSDR|NFIN)\b  # UniMorph's own tags with a dot
    | >(?=\s*\d)                          # the arrow of 1SG>3PL
    | (?: {_BRACKETS}
        | (?<![^;,:|.\s=])-               # the minus of -PL; the hyphen of PST-PL separates
        | >(?!\s*\d)
        | [^;,:|.\s>-]
      )+
    """,
    re.VERBOSE | re.IGNORECASE,
)
_UD_CHOICE = re.compile(r"=[A-Z][a-z]+(?:,[A-Z][a-z]+)+(?=\||$)")  # Case=Acc,Dat is one value
_NESTED = re.compile(r"([^()]*)\((.*)\)")
_MOST_BRACKETS = 20  # bounds the recursion
_FUSED = re.compile(r"([0-4])([MFN])??(N?SG|DU|PL)([MFN]|INCL|EXCL)?|(SG|DU|PL)([0-4])")
# Some traditions write 1s for the singular and 1S for the subject.
_CASE_MATTERS = re.compile(r"[0-4][a-z]")

# What a tag says of one of a verb's arguments, or of a noun's possessor.
_ROLES = "SBJ SUBJ S A AGT ERG NOM OBJ O P PAT ABS ACC IO DAT POSS".split()
_OF_AN_ARGUMENT = re.compile(
    r"(?P<person>(?:CL|NC)?\d+)|(?P<number>N?SG|DU|PL)|(?P<gender>M|F|MASC|FEM|NEUT)"
    rf"|(?P<clusivity>INCL|EXCL)|(?P<role>{'|'.join(_ROLES)})"
)


def tag_order(tag: str) -> tuple[int, str]:
    return _RANK.get(tag, len(_RANK)), tag


def typed_tags(bundle: str) -> list[str]:
    """The tags of a bundle in the order, and the letter case, in which they were typed."""
    text = unicodedata.normalize("NFC", bundle)
    return _TYPED_TAG.findall(_UD_CHOICE.sub(lambda found: found[0].replace(",", "/"), text))


def split_bundle(bundle: str) -> list[str]:
    """The tags that a bundle stands for, in one order: `2pl.fut` gives FUT, 2 and PL."""
    tags = [tag for typed in typed_tags(bundle) for tag in meaning(typed)]
    return sorted(_with_arguments_apart(tags), key=tag_order)


def meaning(typed: str) -> list[str]:
    """The tags that one typed tag stands for."""
    if _CASE_MATTERS.fullmatch(typed):
        return [typed]
    tag = unicodedata.normalize("NFC", typed.upper())
    if tag.count("(") <= _MOST_BRACKETS and (nested := _NESTED.fullmatch(tag)):
        return [f"{nested[1]}({';'.join(split_bundle(nested[2]))})"]
    if fused := _FUSED.fullmatch(tag):
        return sorted(filter(None, fused.groups()), key=tag_order)
    if tag in _UD_NAMES:
        return [_UD_NAMES[tag]]
    key, _, value = typed.partition("=")
    if value:
        # A value loses its key only where it names the key's own dimension, so that the
        # imperfect of Tense=Imp does not become the imperative.
        own, actual = _KEYS_2016.get(key.lower(), key.upper()), DIMENSION.get(value.upper())
        if actual == own or (not actual and key in _KEYS_2016 and value.isupper()):
            return [value.upper()]
    return [tag]


def _with_arguments_apart(tags: list[str]) -> list[str]:
    """Mark the tags of each argument after the first: 1SG>3PL is 1, SG, ARG2(3) and ARG2(PL).

    A bundle is a set, so without the marks this would be the same cell as 3PL>1SG.
    """
    kinds = [found.lastgroup if (found := _OF_AN_ARGUMENT.fullmatch(t)) else None for t in tags]
    roles = sum(tag in {"SBJ", "SUBJ", "OBJ", "POSS"} for tag in tags)
    if ">" not in tags and max(kinds.count("person"), kinds.count("number"), roles) < 2:
        return tags
    arguments: list[dict[str, str]] = [{}]
    for tag, kind, following in zip(tags, kinds, [*kinds[1:], None], strict=True):
        # A person keeps the number that follows it: the noun of PL.1SG.POSS is the plural one.
        takes_number = (kind, following) == ("person", "number") and "number" in arguments[-1]
        if tag == ">" or kind in arguments[-1] or takes_number:
            arguments.append({})
        if kind:
            arguments[-1][kind] = tag
    if all("role" in argument for argument in arguments):
        arguments.sort(key=lambda argument: _ROLES.index(argument["role"]))
    others = [tag for tag, kind in zip(tags, kinds, strict=True) if not kind and tag != ">"]
    return others + [
        f"ARG{place}({tag})" if place > 1 else tag
        for place, argument in enumerate(arguments, 1)
        for tag in argument.values()
    ]
