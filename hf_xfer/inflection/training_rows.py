"""What one inflection run trains on."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from .word_lists import Row


@dataclass(frozen=True)
class TrainingRows:
    """The target's rows, which are never perturbed, and the source's after any perturbation."""

    target: list[Row]
    source: list[Row]
    cipher: dict[str, dict[str, str]] = field(default_factory=dict)  # "letters" and "tags"
    # The letters, or tags, that a source still shares with the target. None stands for all.
    shared_letters: frozenset[str] | None = None
    shared_tags: frozenset[str] | None = None
    has_separator: bool = False  # a symbol between the tags and the letters

    @property
    def rows(self) -> list[Row]:
        return self.target + self.source

    @property
    def changes_vocabulary(self) -> bool:
        """Whether the rows alone do not show what the model reads."""
        return self.has_separator or (self.shared_letters, self.shared_tags) != (None, None)


def letters_of(rows: Iterable[Row]) -> set[str]:
    return set("".join(row.lemma + row.form for row in rows))


def tags_of(rows: Iterable[Row]) -> set[str]:
    return {tag for bundle in {row.tags for row in rows} for tag in bundle}
