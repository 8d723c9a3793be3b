"""The one exception that stands for a user's mistake."""

import difflib
from collections.abc import Iterable


class UserError(ValueError):
    """Something the user can put right. The message names the place and the cure."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence with the choice nearest to `word`, or else with the first of the choices."""
    names = list(choices)
    if nearest := difflib.get_close_matches(word.lower(), names, n=1):
        return f"Did you mean '{nearest[0]}'?"
    return f"Choose from: {', '.join(names[:20])}{', ...' if len(names) > 20 else ''}."


def first_line(error: Exception) -> str:
    """What another library's error has to say, in one line."""
    return (str(error).strip() or type(error).__name__).splitlines()[0]
