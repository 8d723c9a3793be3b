"""From the name that a user gave a language to the code that the sentence splitter knows."""

import functools
import re

from babel import Locale, localedata
from babel.core import get_global


@functools.cache
def language_code(name: str) -> str | None:
    """`it` for `it`, `ita`, `it-IT`, `Italian`, `italiano` or `old_italian`. None if unknown."""
    name = name.casefold()
    if len(name) <= 2:
        return name or None
    english = Locale("en").languages
    parts = re.findall(r"[^\W\d_]+", name)
    by_name = {title.casefold(): code for code, title in english.items()}
    # Names go first: in `new_italian`, `new` is not the code of Newari.
    found = [by_name.get(each) for each in (name, *parts)]
    aliases = get_global("language_aliases")
    for part in sorted(parts, key=len):
        found.append(part if part in english else aliases.get(part))
    code = next(filter(None, found), None) or next(
        filter(None, map(_native_names().get, (name, *parts))), None
    )
    return code and code.partition("_")[0]


@functools.cache
def _native_names() -> dict[str, str]:
    codes = (code for code in localedata.locale_identifiers() if len(code) == 2)
    return {(Locale(code).language_name or code).casefold(): code for code in sorted(codes)}
