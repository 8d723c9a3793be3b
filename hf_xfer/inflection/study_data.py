"""The word lists of an inflection study, read and cut to size."""

import functools
import logging
from collections.abc import Sequence

from ..io.files import digest
from ..io.in_memory import InMemory
from ..io.sources import is_hub, is_named, public_name
from ..studies.settings import Invalid
from . import splits
from .plain_words import read_plain_words
from .study import InflectionStudy, InflectionTarget
from .word_lists import Reading, Row, read_rows

log = logging.getLogger(__name__)


class TargetData:
    """`pool` holds the rows that training samples come from."""

    def __init__(self, study: InflectionStudy, name: str, target: InflectionTarget) -> None:
        self.name, self.is_resampled = name, study.resample_target

        def read(locations: Sequence[str], role: str) -> list[Row]:
            # The lists take turns, so that a smaller training size samples them all.
            rows = splits.interleave([_read(study, where, name, role) for where in locations])
            if study.single_words and rows and not (rows := [r for r in rows if " " not in r.form]):
                raise Invalid(("single_words",), f"this leaves no {role} row of {name}.")
            return rows

        self.dev = read(target.dev, "dev")[: study.dev_size]
        test = read(target.test, "test") if study.lemma_disjoint or not study.is_sweep else []
        # A sweep never scores the test set, so that nothing can be chosen by it.
        self.test = [] if study.is_sweep else test
        self.pool = read(target.train, "train")
        if study.lemma_disjoint:
            self.pool = splits.without_lemmas_of(self.pool, self.dev + test)
            log.info("%s: %d rows have a lemma in neither dev nor test.", name, len(self.pool))
        parts = {"train": self.pool, "dev": self.dev, "test": self.test}
        self.digests = {key: rows_digest(rows) for key, rows in parts.items()}
        if any(
            isinstance(each, InMemory) or is_hub(each) or is_named(each) for each in target.words
        ):
            raise Invalid((*study.keys_of(name), "words"), "give files of text here.")
        self.words = read_plain_words(target.words, study.encoding)
        if self.words:  # they are training data too
            self.digests["train"] = digest([self.digests["train"], self.words])
            log.info("%s words: %s distinct ones.", name, f"{len(self.words):,}")
        largest = max(study.target_sizes, default=len(self.pool))
        if not 0 < largest <= len(self.pool):
            raise Invalid(
                ("target_sizes",),
                f"{largest:,} is beyond the {len(self.pool):,} usable rows of "
                f"{', '.join(target.train)}. Lower it, or add rows.",
            )
        self.unusable: dict[str, int] = {}  # splits with nothing but training rows, and their sizes
        for seed in study.seeds if self.is_resampled else study.seeds[:1]:
            self._drop_splits_within(self.sample(largest, seed))
        self._describe_overlaps(self.pool if self.is_resampled else self.pool[:largest])

    @property
    def held_out(self) -> dict[str, list[Row]]:
        return {split: rows for split, rows in (("dev", self.dev), ("test", self.test)) if rows}

    def sample(self, size: int, seed: int) -> list[Row]:
        return splits.sample(self.pool, size, seed if self.is_resampled else None)

    def _drop_splits_within(self, training: list[Row]) -> None:
        for split, rows in self.held_out.items():
            if not splits.without_cells_of(rows, training):
                log.warning(
                    "All %d %s rows of %s are among its training rows, so they are not scored.",
                    *(len(rows), split, self.name),
                )
                self.unusable[split] = len(rows)
                setattr(self, split, [])

    def _describe_overlaps(self, training: list[Row]) -> None:
        for name, rows, other_name, other in (
            ("dev", self.dev, "train", training),
            ("test", self.test, "train", training),
            ("test", self.test, "dev", self.dev),
        ):
            if rows and other:
                overlap = splits.describe_overlap(rows, other)
                log.info("%s %s rows also in %s: %s.", self.name, name, other_name, overlap)


class SourceData:
    """Several files under one name are several languages, which help together."""

    def __init__(self, study: InflectionStudy, name: str) -> None:
        locations = study.sources[name]
        self.languages = [name] if len(locations) == 1 else _names(locations, [*study.all_targets])
        pairs = zip(locations, self.languages, strict=True)
        self.rows = splits.interleave([_read(study, where, own, "source") for where, own in pairs])
        if (largest := max(study.source_size, default=0)) > len(self.rows):
            raise Invalid(
                ("source_size",),
                f"{largest:,} is beyond the {len(self.rows):,} rows of {name}. "
                "Lower it, or leave it out.",
            )
        self.sample = functools.cache(self._sample)

    def _sample(self, size: int) -> list[Row]:
        return sorted(self.rows[:size], key=lambda row: self.languages.index(row.language))


def rows_digest(rows: Sequence[Row]) -> str:
    return digest([(row.lemma, row.form, row.tags, row.language) for row in rows])


def language_name(location: str) -> str:
    """`catalan` for `data/catalan.tsv` and for `conll2017:catalan`."""
    file = public_name(location).rpartition(":")[2].rpartition("/")[2]
    return file.partition(".")[0] or "language"


def _names(locations: Sequence[str], taken: list[str]) -> list[str]:
    names: list[str] = []
    for number, name in enumerate(map(language_name, locations), 1):
        names.append(f"{name}-{number}" if name in taken + names else name)
    return names


def _read(study: InflectionStudy, location: str, language: str, role: str) -> list[Row]:
    given = location.table if isinstance(location, InMemory) else location
    rows = read_rows(given, Reading(study.encoding, study.columns))
    rows = splits.as_language(rows, language, location)
    log.info("%s %s: %s.", language, role, splits.describe(rows))
    return rows
