"""What a column's heading says about it, and what `--columns` says."""

import re
import unicodedata
from typing import Any

from ...errors import UserError
from ...io.tables import clean

# The column that our own grids end with. See `forms.GuessRecord`.
RECORD_HEADING = "hf-xfer guesses (do not edit)"

# These always give their role. Two of one kind are an error.
_SURE = {
    "lemma": "lemma lemmas lemmata lexeme headword citation citationform baseform dictionaryform "
    "lemme lema lexem lexema grundform лемма лексема",
    "form": "form forms inflected inflectedform inflection wordform surface surfaceform orthform "
    "forme forma wortform форма словоформа",
    "tags": "tags tag features feature feats msd bundle tagbundle morphology unimorph cell "
    "traits rasgos etiquetas merkmale",
    "language": "language lang languageid",
    "record": "hfxferguessesdonotedit",
}
SURE_ROLES = {heading: role for role, names in _SURE.items() for heading in names.split()}
# These give a role, the first of them that is present, only where no sure heading does.
FALLBACKS = {
    "tags": "analysis cellid gloss glosses glose glosa glosse parameterid".split(),
    "lemma": "lexemeid base infinitive stem root verb noun adjective parameterid word".split(),
    "form": "word target phonform segments".split(),
}
GLOSSES = {"gloss", "glosses", "glose", "glosa", "glosse"}

# Columns that hold one feature each, with the dimension of their tags.
FEATURES = {
    name: name.upper()
    for name in """
    pos person number gender case tense aspect mood voice polarity clusivity animacy degree
    finiteness evidentiality politeness tam
    """.split()
} | dict.fromkeys(["upos", "partofspeech", "wordclass"], "POS")
FEATURES |= {"definiteness": "DEFINITE"}
# Their tags are another word's person and number, so they keep their heading: Object=3PL.
ARGUMENTS = {"subject", "object", "possessor", "agent", "patient", "indirectobject"}

# Columns about the lemma or the row, which never hold forms or tags.
_NOTES = re.compile(
    r"\b(notes?|comments?|remarks?|meanings?|translations?|definition|english|sources?|speakers?|"
    r"consultant|dialect|date|page|examples?|frequency|freq|confidence|probability|origin|status|"
    r"checked|id|no|nr|index|unnamed|ipa|pronunciation|variants|value|tag)\b"
)
_CLASSES = {"class", "inflectionclass", "nounclass", "verbclass", "conjugation", "declension"}


def text_of(cell: Any) -> str:
    if isinstance(cell, list | tuple):
        return ";".join(map(text_of, cell))
    return "" if cell is None else clean(str(cell))


def key_of(heading: str) -> str:
    """`lexeme` for `Lexème:`."""
    return "".join(filter(str.isalpha, unicodedata.normalize("NFD", heading.lower())))


def is_note(heading: str) -> bool:
    return bool(_NOTES.search(heading.lower().replace("_", " "))) or heading == "#"


def is_about_the_lemma(heading: str) -> bool:
    """A grid's column that is no cell of the paradigm, though it may tell homonyms apart."""
    key = key_of(heading)
    return key in _CLASSES or key in GLOSSES or key in {"stem", "root", "base", "lexemeid"}


def by_position(columns: str) -> dict[str, list[int]]:
    """`lemma,tags,form`, where `_` skips a column and `tags` may stand several times."""
    roles: dict[str, list[int]] = {}
    for index, name in enumerate(columns.lower().split(",")):
        roles.setdefault(name.strip(), []).append(index)
    roles.pop("_", None)
    is_whole = {"lemma", "tags"} <= roles.keys() <= {"lemma", "form", "tags"}
    if not is_whole or roles["lemma"][1:] or roles.get("form", [])[1:]:
        raise UserError(
            f"--columns {columns}: name lemma, tags and perhaps form in the file's order, such as "
            "lemma,tags,form, with _ for a column to skip. Or use headings: lemma=lexeme,tags=cell."
        )
    return roles


def by_heading(columns: str) -> dict[str, str]:
    """`lemma=lexeme,tags=cell,_=notes` as the role of each heading, in lower case."""
    roles: dict[str, str] = {}
    for part in re.split(r",(?=\s*\w+\s*=)", columns):
        role, _, heading = (clean(each).casefold() for each in part.partition("="))
        is_repeated = role in roles.values() and role in {"lemma", "form", "language"}
        if role not in {"lemma", "form", "tags", "language", "cell", "_"} or is_repeated:
            raise UserError(
                f"--columns {columns}: write ROLE=HEADING, such as lemma=lexeme,tags=cell. The "
                "roles are lemma, form and language, once each, and tags, cell and _ (to skip)."
            )
        roles[heading] = role
    return roles
