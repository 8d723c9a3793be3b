"""Training one model. It is a study of one run, so it resumes and is guarded in the same way."""

import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..errors import UserError
from ..inflection.experiment import language_name
from ..inflection.word_lists import Location
from ..io.files import read_versioned
from ..studies import records
from ..studies.definition import check
from ..studies.folder import ModelFolder
from .studying import prepare

log = logging.getLogger(__name__)

Locations = Location | Sequence[Location]


def train(task: str, **options: Any) -> records.Record | None:
    """`train_inflection` or `train_lm`, for the task "inflection" or "lm"."""
    if task not in {"inflection", "lm"}:
        raise UserError(f"'{task}' is not a task. Choose inflection or lm.")
    return train_lm(**options) if task == "lm" else train_inflection(**options)


def train_inflection(
    target: Location,
    out: Location,
    *,
    source: Locations = (),
    dev: Location | None = None,
    recipe: str = "best",
    condition: str | None = None,
    seed: int = 1,
    language: str | None = None,
    encoding: str = "utf-8",
    columns: str | None = None,
    trackers: Sequence[str] = (),
    push_to_hub: str | None = None,
    public: bool = False,
    **settings: Any,
) -> records.Record | None:
    """Train an inflector into `out`, and return its record. `settings` are such as `epochs=30`."""
    name, sources = language or language_name(os.fspath(target)), _listed(source)
    helper = language_name(sources[0]) if len(sources) == 1 else "sources"
    study = {
        "task": "inflection",
        "target": {"name": name, "train": os.fspath(target), "dev": dev and os.fspath(dev)},
        "sources": {f"{helper}-1" if helper.lower() in {name.lower(), "none"} else helper: sources}
        if sources
        else {},
        "conditions": [condition or ("original" if sources else "none")],
        "recipe": recipe,
        "columns": columns,
    }
    record = _train_one(study, seed, encoding, settings, Path(out), trackers, push_to_hub, public)
    if record:
        log.info("%s", _expectation(record))
    return record


def train_lm(
    text: Mapping[str, Locations],
    out: Location,
    *,
    condition: str | None = None,
    seed: int = 1,
    encoding: str = "utf-8",
    trackers: Sequence[str] = (),
    push_to_hub: str | None = None,
    public: bool = False,
    **settings: Any,
) -> records.Record | None:
    """Train a language model into `out`.

    `text` maps languages to files; the first is the target.
    """
    if not text:
        raise UserError("Give --text for the target language.")
    (name, own), *others = ((language, _listed(where)) for language, where in text.items())
    study = {
        "task": "lm",
        "target": {"name": name, "text": own},
        "sources": dict(others),
        "together": True,
        "conditions": [condition or ("joint" if others else "none")],
    }
    return _train_one(study, seed, encoding, settings, Path(out), trackers, push_to_hub, public)


def _listed(locations: Locations) -> list[str]:
    several = [locations] if isinstance(locations, str | os.PathLike) else locations
    return [os.fspath(location) for location in several]


def _train_one(
    study: dict[str, Any],
    seed: int,
    encoding: str,
    settings: dict[str, Any],
    out: Path,
    trackers: Sequence[str],
    push_to_hub: str | None,
    public: bool,
) -> records.Record | None:
    given = {key: value for key, value in settings.items() if value is not None}
    definition = check(study | {"seeds": [seed], "encoding": encoding, "training": given})
    if definition.axes:
        raise UserError("`train` takes one value for each setting. A study can try several.")
    folder = ModelFolder(out)
    if push_to_hub:
        from ..hub.uploading import check_can_push

        check_can_push(push_to_hub)
    experiment = prepare(definition)
    folder.identity(experiment)
    from ..training.execution import executed

    with executed(experiment, folder, trackers) as is_main:
        if not is_main:
            return None
        record = read_versioned(out / records.RECORD)
        if record["status"] == "failed":
            (out / records.RECORD).unlink()  # so that the folder can take another attempt
            raise UserError("Training diverged. Try again with a lower --set learning_rate=...")
        log.info("The model is in %s.", out)
        if push_to_hub:
            from ..hub.uploading import upload

            upload(out, push_to_hub, public=public)
        return record


def _expectation(record: records.Record) -> str:
    sentences = [f"Training stopped at {record['stopping']}."]
    if record["dev_accuracy"] is not None:
        sentences.append(f"Dev accuracy is {record['dev_accuracy']:.1%}.")
    elif record.get("held_out_items"):
        sentences.append(
            f"Expect an accuracy of about {record['held_out_accuracy']:.0%} or a little more on "
            f"new words: so much did single members get of the {record['held_out_items']} rows "
            "that they had left out for the first two thirds of training."
        )
    else:
        sentences.append("Give --dev to learn what accuracy to expect.")
    if "source_weight" in record and record["source_size"]:
        sentences.append(
            f"Held-out rows gave the source a weight of {record['source_weight']:.0%}."
        )
    return " ".join(sentences)
