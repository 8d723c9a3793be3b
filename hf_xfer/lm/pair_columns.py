"""Which columns of a table hold the members of its minimal pairs."""

import re
from typing import NamedTuple

from ..errors import UserError, suggest


class PairColumns(NamedTuple):
    good: str
    bad: str
    prefix: str = ""

    def are_in(self, headings: list[str]) -> bool:
        return all(column in headings for column in self if column)


KNOWN_COLUMNS = [
    PairColumns("sentence_good", "sentence_bad"),  # BLiMP
    PairColumns("sen", "wrong_sen"),  # MultiBLiMP
    PairColumns("good_sentence", "bad_sentence"),  # JBLiMP
    PairColumns("source_sentence", "target_sentence"),  # RuBLiMP
    PairColumns("good", "bad"),
]


def heading(text: str) -> str:
    return re.sub("[ -]", "_", text.strip().lower())


def chosen_columns(
    name: str, option: str, first_lines: list[list[str]]
) -> tuple[PairColumns, list[str], int]:
    """What `--columns` chooses, the table's headings, and how many lines precede its pairs.

    The option is `good=A,bad=B` with perhaps `prefix=C`, or `A,B` for short. For a table without
    a header it gives the order of the columns, such as `id,bad,good`.
    """
    parts = [heading(part) for part in re.sub(r"\s*=\s*", "=", option).split(",")]
    roles = dict(part.partition("=")[::2] for part in parts)
    is_order = "=" not in option and {"good", "bad"} <= roles.keys()
    if is_order:
        roles = {role: role for role in PairColumns._fields if role in roles}
    elif "=" not in option and len(parts) == 2:
        roles = dict(zip(("good", "bad"), parts, strict=True))
    are_distinct = len(set(roles.values()) - {""}) == len(roles)
    if not (are_distinct and {"good", "bad"} <= roles.keys() <= set(PairColumns._fields)):
        raise UserError(
            f"--columns {option}: for minimal pairs, name two columns as good=HEADING,bad=HEADING."
        )
    chosen = PairColumns(**roles)
    for number, headings in enumerate(first_lines, 1):
        if chosen.are_in(headings):
            return chosen, headings, number
    if is_order:
        if first_lines and any(known.are_in(first_lines[0]) for known in KNOWN_COLUMNS):
            return chosen, parts, 1
        return chosen, parts, 0
    headings = max(first_lines, key=len, default=[])
    missing = next(column for column in chosen if column and column not in headings)
    raise UserError(f"{name} has no column '{missing}'. {suggest(missing, headings)}")
