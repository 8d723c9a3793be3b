"""A perturbation that a user wrote: `def drop_vowels(rows, rng)`."""

import functools
import random
import sys
import traceback
import types
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ... import limits
from ...errors import UserError
from ...io.files import digest
from ...io.tables import clean
from ...studies.runs import Run
from ...studies.users_code import code_digest
from ..tags import parse_bundle
from ..training_rows import TrainingRows
from ..word_lists import Row
from .base import Perturbation

Function = Callable[[list[dict[str, str]], random.Random], Iterable[Mapping[str, Any]]]


class UsersFunction(Perturbation):
    """Given as a function, or as `FILE.py:NAME`. A file is imported only once rows are needed."""

    def __init__(self, name: str, given: str | Function) -> None:
        self.name, self.given = name, given
        if isinstance(given, str):
            file, _, self.function_name = given.rpartition(":")
            self.path = Path(file)
            if self.path.suffix != ".py" or not self.function_name.isidentifier():
                raise UserError(
                    f"write FILE.py:FUNCTION, such as mine.py:drop_vowels, not {given}."
                )
            if not self.path.is_file():
                raise UserError(f"{self.path} does not exist.")
        else:
            self.function_name = getattr(given, "__name__", type(given).__name__)
        self.description = f"the source as the function {self.function_name} leaves it"

    def fingerprint(self) -> str:
        """Of the whole file, because the function may use anything in it."""
        if isinstance(self.given, str):
            return digest([self.function_name, repr(self.path.read_bytes().splitlines())])
        return code_digest(self.given)

    @functools.cached_property
    def function(self) -> Function:
        if not isinstance(self.given, str):
            return self.given
        name = f"hf_xfer_perturbation_{digest(str(self.path))}"
        module = types.ModuleType(name)
        module.__file__ = str(self.path)
        sys.modules[name] = module  # dataclasses look their module up
        # Compiled from the text that the fingerprint covers, never from cached byte code.
        exec(compile(self.path.read_bytes(), self.path, "exec"), vars(module))
        if not hasattr(module, self.function_name):
            raise UserError(f"{self.path.name} has no function {self.function_name}.")
        function: Function = getattr(module, self.function_name)
        return function

    def apply(self, training: TrainingRows, run: Run) -> TrainingRows:
        """The function is called once for each language of the source."""
        rng, source = random.Random(f"{self.name} {run.seed}"), []
        for language in dict.fromkeys(row.language for row in training.source):
            rows = [
                {"lemma": row.lemma, "form": row.form, "tags": ";".join(row.tags)}
                for row in training.source
                if row.language == language
            ]
            source += [self._as_row(each, language) for each in self._call(rows, rng)]
        if not source:
            raise UserError(f"The perturbation {self.name} returned no rows.")
        return replace(training, source=source)

    def _call(self, rows: list[dict[str, str]], rng: random.Random) -> list[Any]:
        try:
            result: Any = self.function(rows, rng)
            return [] if result is None else list(result)
        except UserError:
            raise
        except Exception as error:
            last = traceback.extract_tb(error.__traceback__)[-1]
            place = "" if last.filename == __file__ else f" at {last.filename}, line {last.lineno}"
            raise UserError(
                f"The perturbation {self.name} failed{place}: {type(error).__name__}: {error}"
            ) from error

    def _as_row(self, given: Any, language: str) -> Row:
        fields = (
            [given.get(key) for key in ("lemma", "form", "tags")] if hasattr(given, "get") else []
        )
        if not fields or not all(isinstance(field, str) for field in fields):
            raise UserError(
                f"The perturbation {self.name} returned {given!r:.100}. "
                "Each row is a dict with the texts `lemma`, `form` and `tags`."
            )
        lemma, form, tags = map(clean, fields)
        if max(len(lemma), len(form)) > limits.WORD_LETTERS:
            raise UserError(
                f"The perturbation {self.name} made a word of over {limits.WORD_LETTERS} letters."
            )
        return Row(lemma, form, parse_bundle(tags), language, tags)
