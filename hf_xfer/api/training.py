"""Training one model. It is a study of one run, so it resumes and is guarded in the same way."""

import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..errors import UserError
from ..inflection.expectation import expectation
from ..inflection.records import InflectionRecord
from ..inflection.study_data import language_name
from ..io.in_memory import is_table
from ..io.sources import Location
from ..studies import records
from ..studies.model_folder import ModelFolder
from ..studies.records import Record
from ..studies.runs import NO_SOURCE
from ..tasks import check_study
from .running import Push, carry_out, prepare

log = logging.getLogger(__name__)

# A `datasets.Dataset` or a pandas `DataFrame` can stand for a file. Naming their types here would
# take seconds of importing.
Locations = Location | Sequence[Location] | Any


def train(task: str, **options: Any) -> dict[str, Any] | None:
    """Call `train_inflection` for the task "inflection", or `train_lm` for "lm", with `options`."""
    if task not in {"inflection", "lm"}:
        raise UserError(f"'{task}' is not a task. Choose inflection or lm.")
    return train_lm(**options) if task == "lm" else train_inflection(**options)


def train_inflection(
    target: Locations,
    out: Location,
    *,
    source: Locations = (),
    dev: Locations | None = None,
    words: Locations = (),
    recipe: str = "best",
    condition: str | None = None,
    seed: int = 1,
    language: str | None = None,
    encoding: str = "utf-8",
    columns: str | None = None,
    trackers: Sequence[str] = (),
    push_to_hub: str | None = None,
    public: bool = False,
    with_data: bool = False,
    **settings: Any,
) -> dict[str, Any] | None:
    """Train an inflector.

    Args:
        target: One or more word lists of the language to learn: files, Datasets or DataFrames.
        out: A new folder, or that of an interrupted call, to resume it. If it holds a model of
            an earlier state of the same list, the new model replaces that once it is whole.
        source: Word lists of languages that may help, one for each.
        dev: Held-out rows of the target.
        words: Files of plain text or of words in the target language, to improve the spelling.
        recipe: "best", "paper", "transformer", or "hf:MODEL" to fine-tune that model.
        condition: A perturbation of the sources, such as "l-ciph".
        seed: The seed of the weights, the order of rows, dropout and any cipher.
        language: The target's name. By default it is that of its first file.
        encoding: The encoding of text files, such as "cp1252".
        columns: Which column is which, such as "lemma,tags,form".
        trackers: Trackers of Accelerate, such as "tensorboard", which get each epoch's scores.
        push_to_hub: A Hub id to upload the model to.
        public: Allow that repository to be public.
        with_data: Upload the files that hold your rows too.
        **settings: Any of the recipe's settings, such as `epochs=30`.

    Returns:
        The content of the model's `record.json`. Under `accelerate launch`, None in all processes
        but the main one.

    Example:
        ```python
        record = hf_xfer.train_inflection("es.tsv", "spanish", source="ca.tsv", dev="es-dev.tsv")
        print(record["dev_accuracy"])
        ```
    """
    lists, sources = _listed(target), _listed(source)
    name = language or _name(lists, "target")
    helper = _name(sources, "source") if len(sources) == 1 else "sources"
    helper += "-1" if helper.lower() in {name.lower(), NO_SOURCE} else ""
    study: dict[str, Any] = {
        "task": "inflection",
        "target": {
            "name": name,
            "train": lists,
            "dev": _listed(() if dev is None else dev),
            "words": _listed(words),
        },
        "sources": {helper: sources} if sources else {},
        "conditions": [condition or ("original" if sources else "none")],
        "columns": columns,
    }
    study |= {"recipe": [recipe], "seeds": [seed], "encoding": encoding}
    push = Push(push_to_hub, public, with_data)
    if record := _train_one(study, settings, Path(out), trackers, push):
        log.info("%s", expectation(InflectionRecord.model_validate(record)))
    return record


def train_lm(
    text: Mapping[str, Locations],
    out: Location,
    *,
    recipe: str = "lstm",
    condition: str | None = None,
    seed: int = 1,
    encoding: str = "utf-8",
    trackers: Sequence[str] = (),
    push_to_hub: str | None = None,
    public: bool = False,
    with_data: bool = False,
    **settings: Any,
) -> dict[str, Any] | None:
    """Train a language model on one or more languages.

    Args:
        text: Each language's files or data sets. The first language is the target.
        out: A new folder, or that of an interrupted call, to resume it.
        recipe: "lstm" (the paper's), "fast", "transformer", or "hf:MODEL" to fine-tune that model.
        condition: How the other languages are used: "joint", "pretrain", "matched" or "shuffled".
        seed: The seed of the weights, the order of sentences and dropout.
        encoding: The encoding of text files, such as "cp1252".
        trackers: Trackers of Accelerate, such as "tensorboard", which get each epoch's scores.
        push_to_hub: A Hub id to upload the model to.
        public: Allow that repository to be public.
        with_data: Upload the files that hold your text too.
        **settings: Any of the recipe's settings, such as `hidden_size=200`.

    Returns:
        The content of the model's `record.json`. Under `accelerate launch`, None in all processes
        but the main one.

    Example:
        ```python
        record = hf_xfer.train_lm({"it": "it.txt", "fr": "fr.txt"}, "italian", recipe="fast")
        print(record["test_perplexity"])
        ```
    """
    if not text:
        raise UserError("Give --text for the target language.")
    (name, own), *others = ((language, _listed(where)) for language, where in text.items())
    study: dict[str, Any] = {
        "task": "lm",
        "target": {"name": name, "text": own},
        "sources": dict(others),
        "together": True,
        "conditions": [condition or ("joint" if others else "none")],
    }
    study |= {"recipe": [recipe], "seeds": [seed], "encoding": encoding}
    return _train_one(study, settings, Path(out), trackers, Push(push_to_hub, public, with_data))


def _is_location(value: Any) -> bool:
    return isinstance(value, str | os.PathLike) or is_table(value)


def _listed(locations: Locations) -> list[Any]:
    given: Any = locations
    several = [given] if _is_location(given) else list(given)
    for each in several:
        if not _is_location(each):
            raise UserError(
                f"Training reads files, Datasets and DataFrames, and got a {type(each).__name__}. "
                "Put your rows in a DataFrame."
            )
    return [each if is_table(each) else os.fspath(each) for each in several]


def _name(lists: list[Any], fallback: str) -> str:
    return language_name(lists[0]) if lists and not is_table(lists[0]) else fallback


def _train_one(
    study: dict[str, Any], settings: dict[str, Any], out: Path, trackers: Sequence[str], push: Push
) -> dict[str, Any] | None:
    given = {key: value for key, value in settings.items() if value is not None}
    definition = check_study(study | {"training": given})
    if definition.is_sweep:
        raise UserError("`train` takes one value for each setting. A study can try several.")
    folder = ModelFolder(out)
    push.check()
    return carry_out(prepare(definition, folder), folder, _finished_record, trackers, push)


def _finished_record(out: Path) -> dict[str, Any]:
    log.info("The model is in %s.", out)
    return records.read_record(out, Record).as_json()
