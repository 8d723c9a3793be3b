"""What the page keeps on disk: a word list, corrections to it, and the model of both."""

import functools
import os
import shutil
import tempfile
import threading
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from pydantic import Field

import hf_xfer

from ..errors import UserError
from ..inflection.cells import Cell
from ..inflection.expectation import expectation
from ..inflection.given_rows import rows_of
from ..inflection.open_inflector import OpenInflector
from ..inflection.records import InflectionRecord
from ..inflection.study_data import language_name
from ..inflection.tags import parse_bundle
from ..inflection.word_lists import Reading
from ..io.files import FORMAT_VERSION, read_versioned, sha256, write_json
from ..io.sources import Location
from ..studies.records import RECORD, Saved

WORK = "work.json"
Triple = tuple[str, str, str]  # lemma, form and tags


class Work(Saved):
    format_version: int = FORMAT_VERSION
    word_list: str | None = None  # a path inside the folder
    encoding: str = "utf-8"
    columns: str | None = None
    corrections: list[Triple] = Field(default_factory=list)
    lemmas: list[str] = Field(default_factory=list)  # those of the latest table


class Line(NamedTuple):
    """A line of a table on the page."""

    lemma: str
    tags: str
    form: str
    confidence: str
    is_known: bool


def lines_of(cells: list[Cell], corrections: list[Triple]) -> list[Line]:
    """One line for each cell. A correction stands as it was typed, be it -- or a / b."""
    typed = {(lemma, parse_bundle(tags)): form for lemma, form, tags in corrections}
    lines: dict[tuple[str, str], Line] = {}
    for lemma, form, tags, confidence, origin in cells:
        earlier, own = lines.get((lemma, tags)), typed.get((lemma, parse_bundle(tags)))
        text = own or (f"{earlier.form} / {form}" if earlier else form)
        is_known = bool(own) or origin != "predicted"
        sure = "" if is_known else f"{confidence:.0%}"
        lines[lemma, tags] = Line(lemma, tags, text, sure, is_known)
    return list(lines.values())


class Workspace:
    """`model` serves until one has been trained here, and is never changed."""

    def __init__(self, folder: Path, model: Location | None, settings: dict[str, Any]) -> None:
        self.folder, self.own_model, self.settings = folder, folder / "model", settings
        self.lock = threading.Lock()  # the page answers in several threads
        has_work = (folder / WORK).is_file()
        self.work = Work.model_validate(read_versioned(folder / WORK)) if has_work else Work()
        self.model = self.own_model if (self.own_model / RECORD).is_file() else model
        self._inflector = hf_xfer.open_inflector(self.model) if self.model else None
        self._save()

    def _save(self, **changes: Any) -> None:
        work = self.work.model_copy(update=changes)
        write_json(self.folder / WORK, work.model_dump())
        self.work = work

    @property
    def inflector(self) -> OpenInflector:
        if self._inflector is None:
            raise UserError("There is no model yet. Upload a word list, and train.")
        return self._inflector

    def take_list(self, upload: Path, encoding: str, columns: str | None) -> None:
        """A list that cannot be read changes nothing. Earlier lists stay in the folder."""
        try:
            hf_xfer.describe_word_list(upload, encoding=encoding, columns=columns)
        except UserError as error:
            raise UserError(str(error).replace(f"{upload.parent}{os.sep}", "")) from None
        name = f"lists/{sha256(upload)[:8]}/{upload.name}"
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(upload, self.folder / name)
        with self.lock:
            self._save(word_list=name, encoding=encoding, columns=columns)

    def account(self) -> str:
        if not (name := self.work.word_list):
            return ""
        reading = self.work.model_dump(include={"encoding", "columns"})
        return f"{Path(name).name} is {hf_xfer.describe_word_list(self.folder / name, **reading)}."

    def listed(self) -> list[Triple]:
        """The uploaded list, or else the one that came with the model."""
        if self.work.word_list:
            path = self.folder / self.work.word_list
            return _read(path, self.work.encoding, self.work.columns)
        lexicon = self._inflector.lexicon if self._inflector else []
        return [(row.lemma, row.form, row.typed_tags) for row in lexicon]

    def known(self) -> list[Triple]:
        """The list, in which each correction takes the place of its cell's forms."""
        corrections = self.work.corrections
        corrected = {(lemma, parse_bundle(tags)) for lemma, _, tags in corrections}
        kept = [row for row in self.listed() if (row[0], parse_bundle(row[2])) not in corrected]
        return kept + corrections

    def correct(self, lemma: str, form: str, tags: str) -> None:
        """Without a form, this takes a correction back."""
        rows_of([(lemma, form, tags)], Reading())  # refuses what no word list could hold
        cell = lemma, parse_bundle(tags)
        with self.lock:
            others = [
                row for row in self.work.corrections if (row[0], parse_bundle(row[2])) != cell
            ]
            self._save(corrections=others + [(lemma, form, tags)] * bool(form))

    def train(self) -> str:
        """Returns what to expect of the new model."""
        if not self.listed():
            raise UserError("Upload a word list first.")
        if not (self.own_model / RECORD).is_file():
            # An unfinished first model may be of other rows, and would then refuse these.
            shutil.rmtree(self.own_model / ".checkpoints", ignore_errors=True)
        words = pd.DataFrame(self.known(), columns=["lemma", "form", "tags"])
        name = Path(self.work.word_list).stem if self.work.word_list else self.inflector.language
        language = language_name(name)
        record = hf_xfer.train_inflection(words, self.own_model, language=language, **self.settings)
        self.model, self._inflector = self.own_model, hf_xfer.open_inflector(self.own_model)
        return expectation(InflectionRecord.model_validate(record))

    def table(self, lemmas: list[str]) -> list[Line]:
        if not lemmas:
            raise UserError("Type a lemma.")
        cells = hf_xfer.paradigm(self.inflector, lemmas, known=self.known())
        with self.lock:
            self._save(lemmas=lemmas)
        return lines_of(cells, self.work.corrections)

    def questions(self, count: int) -> list[Line]:
        return lines_of(hf_xfer.paradigm(self.inflector, known=self.known(), ask=count), [])

    def grid(self, folder: Path, suffix: str) -> Path:
        """The latest table's lemmas, and all that have a correction."""
        if not (lemmas := [*self.work.lemmas, *(row[0] for row in self.work.corrections)]):
            raise UserError("Fill a table first.")
        path = Path(tempfile.mkdtemp(dir=folder), f"paradigms{suffix}")
        hf_xfer.paradigm(self.inflector, lemmas, known=self.known(), out=path)
        return path


@functools.lru_cache(maxsize=1)
def _read(path: Path, encoding: str, columns: str | None) -> list[Triple]:
    rows = hf_xfer.read_word_list(path, encoding=encoding, columns=columns, as_typed=True).to_dict()
    return list(zip(rows["lemma"], rows["form"], rows["tags"], strict=True))
