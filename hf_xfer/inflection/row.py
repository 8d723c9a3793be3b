"""A line of a word list."""

from typing import NamedTuple


class Row(NamedTuple):
    lemma: str
    form: str  # empty where the list gives none
    tags: tuple[str, ...]  # in canonical order
    language: str = ""
    typed_tags: str = ""
    line: int = 0
    gap: str = ""  # what the list has in the form's place to say that there is none, such as "--"

    @property
    def cell(self) -> tuple[str, tuple[str, ...]]:
        return self.lemma, self.tags
