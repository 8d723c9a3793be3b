"""What the page keeps on disk: a word list, corrections to it, and the model of both."""

import functools
import os
import shutil
import tempfile
import threading
from pathlib import Path
from typing import Any, Literal, NamedTuple

import pandas as pd
from pydantic import Field

import hf_xfer

from ..errors import UserError
from ..inflection.cells import Cell, Place
from ..inflection.expectation import expectation
from ..inflection.given_rows import rows_of
from ..inflection.open_inflector import OpenInflector
from ..inflection.records import InflectionRecord
from ..inflection.study_data import language_name
from ..inflection.tags import parse_bundle
from ..inflection.word_lists import Reading
from ..io.files import FORMAT_VERSION, read_versioned, sha256, write_json
from ..io.sources import Location
from ..studies.records import Saved
from ..studies.runs import slug

WORK = "work.json"
Triple = tuple[str, str, str]  # lemma, form and tags


class WordList(Saved):
    path: str  # inside the folder
    encoding: str = "utf-8"
    columns: str | None = None


class Work(Saved):
    format_version: int = FORMAT_VERSION
    lists: list[WordList] = Field(default_factory=list)
    corrections: list[Triple] = Field(default_factory=list)
    lemmas: list[str] = Field(default_factory=list)  # those of the latest table
    models: int = 0  # how many have been trained here


class Line(NamedTuple):
    """A line of a table on the page."""

    lemma: str
    tags: str
    form: str
    confidence: float
    origin: Literal["guess", "list", "correction"]


def lines_of(cells: list[Cell], corrections: list[Triple]) -> list[Line]:
    """One line for each cell. A correction stands as it was typed, be it -- or a / b."""
    typed = {_cell(row): row[1] for row in corrections}
    lines: dict[tuple[str, str], Line] = {}
    for lemma, form, tags, confidence, origin in cells:
        line = Line(lemma, tags, form, confidence, "guess" if origin == "predicted" else "list")
        if own := typed.get(_cell((lemma, form, tags))):
            line = line._replace(form=own, origin="correction")
        elif earlier := lines.get((lemma, tags)):
            line = line._replace(form=f"{earlier.form} / {form}")
        lines[lemma, tags] = line
    return list(lines.values())


def _cell(row: Triple) -> Place:
    return row[0], parse_bundle(row[2])


def _overlaid(earlier: list[Triple], later: list[Triple]) -> list[Triple]:
    """A later form takes the place of its cell's earlier ones."""
    cells = set(map(_cell, later))
    return [row for row in earlier if _cell(row) not in cells] + later


class Workspace:
    """`model` serves until one has been trained here, and is never changed."""

    def __init__(self, folder: Path, model: Location | None, settings: dict[str, Any]) -> None:
        self.folder, self.settings = folder, settings
        self.lock = threading.Lock()  # the page answers in several threads
        is_new = not (folder / WORK).is_file()
        self.work = Work() if is_new else Work.model_validate(read_versioned(folder / WORK))
        self.model = self._model_folder(self.work.models) if self.work.models else model
        self._inflector = hf_xfer.open_inflector(self.model) if self.model else None
        self._save()
        if (
            self._inflector
            and self._inflector.lexicon
            and not self.work.lists
            and not self.work.models
        ):
            self._take_lexicon(self._inflector)

    def _model_folder(self, number: int) -> Path:
        return self.folder / "models" / str(number)

    def _take_lexicon(self, inflector: OpenInflector) -> None:
        rows = [(row.lemma, row.form, row.typed_tags) for row in inflector.lexicon]
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, f"{slug(inflector.language)}.parquet")
            _frame(rows).to_parquet(path, index=False)
            self.take_list(path, "utf-8", None)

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
        """Add a list, in place of any of its name. One that cannot be read changes nothing."""
        try:
            hf_xfer.describe_word_list(upload, encoding=encoding, columns=columns)
        except UserError as error:
            raise UserError(str(error).replace(f"{upload.parent}{os.sep}", "")) from None
        path = f"lists/{sha256(upload)[:8]}/{upload.name}"
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(upload, self.folder / path)
        with self.lock:
            others = [each for each in self.work.lists if Path(each.path).name != upload.name]
            self._save(lists=[*others, WordList(path=path, encoding=encoding, columns=columns)])

    def drop_latest_list(self) -> None:
        """Its file stays in the folder."""
        with self.lock:
            self._save(lists=self.work.lists[:-1])

    def _contents(self) -> list[tuple[str, list[Triple]]]:
        return [_read(self.folder / x.path, x.encoding, x.columns) for x in self.work.lists]

    def accounts(self) -> list[str]:
        return [account for account, _ in self._contents()]

    def listed(self) -> list[Triple]:
        return functools.reduce(_overlaid, (rows for _, rows in self._contents()), [])

    def known(self) -> list[Triple]:
        return _overlaid(self.listed(), self.work.corrections)

    def correct(self, lemma: str, form: str, tags: str) -> None:
        """Without a form, this takes a correction back."""
        row = lemma, form, tags
        try:
            rows_of([row], Reading())  # refuses what no word list could hold
        except UserError as error:
            raise UserError(str(error).partition(": ")[2]) from None  # without "item 1"
        with self.lock:
            corrected = _overlaid(self.work.corrections, [row])
            self._save(corrections=[each for each in corrected if each[1]])

    def train(self) -> str:
        """Returns what to expect of the new model. The old one serves until that is whole."""
        if not self.work.lists:
            raise UserError("Upload a word list first.")
        folder = self._model_folder(self.work.models + 1)
        shutil.rmtree(folder, ignore_errors=True)  # an unfinished one may be of other rows
        language = language_name(self.work.lists[0].path)
        words = _frame(self.known())
        record = hf_xfer.train_inflection(words, folder, language=language, **self.settings)
        self.model, self._inflector = folder, hf_xfer.open_inflector(folder)
        with self.lock:
            self._save(models=self.work.models + 1)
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


def _frame(rows: list[Triple]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=["lemma", "form", "tags"])


@functools.lru_cache(maxsize=32)
def _read(path: Path, encoding: str, columns: str | None) -> tuple[str, list[Triple]]:
    """How a list is read, in a sentence, and its rows."""
    account = hf_xfer.describe_word_list(path, encoding=encoding, columns=columns)
    rows = hf_xfer.read_word_list(path, encoding=encoding, columns=columns, as_typed=True).to_dict()
    triples = zip(rows["lemma"], rows["form"], rows["tags"], strict=True)
    return f"{path.name} is {account}.", list(triples)
