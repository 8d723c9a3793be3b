"""The tasks that a study can have. Only this file knows them all by name."""

from typing import Any

from .errors import suggest
from .inflection.study import InflectionStudy
from .io.in_memory import with_named_tables
from .lm.study import LanguageModelStudy
from .studies.definition import Study
from .studies.settings import Invalid, validate
from .studies.study_file import Overrides, StudySource, check_locations, located, read_study

STUDIES: dict[str, type[Study[Any, Any]]] = {
    "inflection": InflectionStudy,
    "lm": LanguageModelStudy,
}


def check_study(values: dict[str, Any]) -> Study[Any, Any]:
    """Everything that can be checked without reading data."""
    task = values.get("task")
    if not isinstance(task, str) or task not in STUDIES:
        problem = "this key is missing." if task is None else f"'{task}' is not a task."
        raise Invalid(("task",), f"{problem} {suggest(str(task or ''), STUDIES)}")
    kind = STUDIES[task]
    for name, other in STUDIES.items():
        for key in values.keys() & other.model_fields.keys() - kind.model_fields.keys():
            raise Invalid((key,), f"this key is for `task: {name}`. Remove it.")
    study = validate(kind, kind.expanded(with_named_tables(values)))
    study.check()
    check_locations(study)
    return study


def load_study(source: StudySource, overrides: Overrides = ()) -> Study[Any, Any]:
    """A checked study from a YAML file, a preset's name or a mapping. Errors name their line."""
    values, places = read_study(source, overrides)
    with located(places):
        study = check_study(values)
        study.places.update(places)
        study.check_all_is_used()
    return study
