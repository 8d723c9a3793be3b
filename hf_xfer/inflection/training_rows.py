"""What a condition does to the training rows (Jin & Kann 2017, section 3.2)."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ..errors import UserError
from .conditions import switches
from .word_lists import Row

COPY_LANGUAGE, COPY_TAG = "<copy>", "COPY"


@dataclass(frozen=True)
class TrainingRows:
    """What one run trains on. The target's rows are never perturbed."""

    target: list[Row]
    source: list[Row]
    switches: frozenset[str]
    cipher: dict[str, dict[str, str]] = field(default_factory=dict)  # "letters" and "tags"

    @property
    def rows(self) -> list[Row]:
        return self.target + self.source


def letters_of(rows: Iterable[Row]) -> set[str]:
    return set("".join(row.lemma + row.form for row in rows))


def tags_of(rows: Iterable[Row]) -> set[str]:
    return {tag for bundle in {row.tags for row in rows} for tag in bundle}


def derangement(symbols: Iterable[str], rng: random.Random) -> dict[str, str]:
    """A bijection without fixed points, drawn uniformly from all of them."""
    plain = sorted(symbols)
    if len(plain) < 2:
        raise UserError("A cipher needs two or more symbols. Use other data or another condition.")
    while True:
        cipher = dict(zip(plain, rng.sample(plain, len(plain)), strict=True))
        if all(symbol != image for symbol, image in cipher.items()):
            return cipher


def copy_rows(target: Sequence[Row], count: int, rng: random.Random) -> list[Row]:
    """Random strings of the target's letters and lengths, each its own form."""
    alphabet = sorted(letters_of(target) - {" "})
    words = ("".join(rng.choices(alphabet, k=len(rng.choice(target).form))) for _ in range(count))
    return [Row(word, word, (COPY_TAG,), COPY_LANGUAGE) for word in words]


def perturb(
    target: list[Row], source: list[Row], condition: str, source_size: int, seed: int
) -> TrainingRows:
    """Apply `condition`. The controls read nothing of the source but `source_size`."""
    active = switches(condition)
    cipher = {}
    if "none" in active:
        source = []
    if "matched" in active:
        source = [target[index % len(target)] for index in range(source_size)]
    if "copy" in active:
        source = copy_rows(target, source_size, random.Random(f"copy {seed}"))
    if "l-ciph" in active:
        alphabet = letters_of(target + source) - {" "}
        cipher["letters"] = derangement(alphabet, random.Random(f"letters {seed}"))
        table = str.maketrans(cipher["letters"])
        source = [
            row._replace(lemma=row.lemma.translate(table), form=row.form.translate(table))
            for row in source
        ]
    if "t-ciph" in active:
        tags = cipher["tags"] = derangement(tags_of(target + source), random.Random(f"tags {seed}"))
        source = [row._replace(tags=tuple(tags[tag] for tag in row.tags)) for row in source]
    return TrainingRows(target, source, active, cipher)
