"""Reading a study from YAML, a preset or a mapping, with errors that name the line."""

import contextlib
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from .. import limits
from ..errors import UserError, suggest
from ..io import sources
from ..io.in_memory import InMemory
from ..io.text_files import numbered_lines
from .definition import Study
from .settings import Invalid, Keys, blamed_on

PRESETS = Path(__file__).with_name("presets")
StudySource = str | os.PathLike[str] | Mapping[str, Any]
Overrides = Mapping[str, Any] | Sequence[str]
_MOST_VALUES = 100_000
_SECTIONS_OF_PATHS = {"target", "targets", "sources", "benchmarks", "treebanks", "perturbations"}


class Written(NamedTuple):
    """A study as it was given, before any check."""

    values: dict[str, Any]
    places: dict[Keys, str]  # where each value was written, for messages


def read_study(source: StudySource, overrides: Overrides = ()) -> Written:
    """`overrides` are `KEY=VALUE` texts or a mapping, with dots in nested keys."""
    places: dict[Keys, str] = {}
    if isinstance(source, Mapping):
        values, places[()] = _copied(source), "The study"
    else:
        path = _find(os.fspath(source))
        values = _parse("\n".join(line for _, line in numbered_lines(path)), str(path), places)
        if not isinstance(values, dict):
            raise UserError(
                f"{path}: a study file holds keys and values, such as `task: inflection`."
            )
        _anchor_paths(values, path.parent)
    for key, value in _pairs(overrides):
        _override(values, key, value)
        keys = tuple(key.split("."))
        places = {k: place for k, place in places.items() if k[: len(keys)] != keys}
        places[keys] = f"--set {key}"
    return Written(values, places)


def _copied(value: Any) -> Any:
    """Lists and mappings are copied, so that overrides leave the caller's alone."""
    if isinstance(value, Mapping):
        return {key: _copied(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_copied(inner) for inner in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


@contextlib.contextmanager
def located(places: dict[Keys, str]) -> Iterator[None]:
    """Say where the wrong value behind an error was written."""
    try:
        yield
    except Invalid as error:
        known = (error.keys[:end] for end in range(len(error.keys), -1, -1))
        place = next((f"{places[keys]}: " for keys in known if keys in places), "")
        raise UserError(f"{place}{error}") from None


def _find(name: str) -> Path:
    presets = {path.stem: path for path in sorted(PRESETS.glob("*.yaml"))}
    path = Path(name)
    if path.is_file():
        if path.stat().st_size > limits.STUDY_FILE_BYTES:
            raise UserError(f"{name} is over {limits.STUDY_FILE_BYTES:,} bytes: not a study file.")
        return path
    if name not in presets:
        raise UserError(f"{name} is neither a file nor a preset. {suggest(name, presets)}")
    return presets[name]


def _parse(text: str, name: str, places: dict[Keys, str]) -> Any:
    """Scalars stay text until the schema types them, so Norwegian `no` is not `false`."""

    def convert(node: Any, keys: Keys) -> Any:
        places.setdefault(keys, f"{name}, line {node.start_mark.line + 1}")
        if len(places) > _MOST_VALUES or len(keys) > 10:
            raise UserError(f"{places[keys]}: too many values, or too deep, for a study file.")
        if isinstance(node, yaml.ScalarNode):
            return None if not node.style and node.value in {"", "~", "null"} else node.value
        if isinstance(node, yaml.SequenceNode):
            return [convert(item, (*keys, index)) for index, item in enumerate(node.value)]
        mapping = {}
        for key_node, value in node.value:
            place = f"{name}, line {key_node.start_mark.line + 1}"
            if not isinstance(key := key_node.value, str) or key in mapping:
                raise UserError(f"{place}: a key must be plain text, and be given only once.")
            places[(*keys, key)] = place
            mapping[key] = convert(value, (*keys, key))
        return {key: value for key, value in mapping.items() if value is not None}

    try:
        root = yaml.compose(text.replace("\u00a0", " "), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or "it cannot be parsed"
        raise UserError(
            f"{name}, line {mark.line + 1 if mark else 1}: not valid YAML ({problem}). "
            "Check the brackets, and indent with spaces."
        ) from None
    return root and convert(root, ())


def parse_assignments(assignments: Sequence[str]) -> dict[str, Any]:
    values = {}
    for assignment in assignments:
        key, has_value, text = assignment.partition("=")
        if not has_value or not key.strip():
            raise UserError(f"--set {assignment}: write KEY=VALUE, such as training.epochs=40.")
        if key.strip() in values:
            raise UserError(f"--set {key} is given twice. For several values, write {key}=[A, B].")
        values[key.strip()] = _parse(text, f"--set {key}", {})
    return values


def _pairs(overrides: Overrides) -> Any:
    return (overrides if isinstance(overrides, Mapping) else parse_assignments(overrides)).items()


def _override(values: dict[str, Any], key: str, value: Any) -> None:
    *parents, last = key.split(".")
    for parent in parents:
        values = values.setdefault(parent, {})
        if not isinstance(values, dict):
            raise UserError(f"--set {key}: `{parent}` has no keys of its own. Set it as a whole.")
    if value is None:
        values.pop(last, None)
    else:
        values[last] = _copied(value)


def _anchor_paths(values: dict[str, Any], folder: Path) -> None:
    """Paths in a study file are relative to the file's `folder`."""

    def anchored(value: Any, is_target: bool = False) -> Any:
        if isinstance(value, dict):
            return {k: v if is_target and k == "name" else anchored(v) for k, v in value.items()}
        if isinstance(value, list):
            return [anchored(each) for each in value]
        return _beside(folder, value) if isinstance(value, str) else value

    for section in values.keys() & _SECTIONS_OF_PATHS:
        values[section] = anchored(values[section], section == "target")
    if "recipe" in values:  # `hf:MODEL` may name a folder
        recipes = values["recipe"] if isinstance(values["recipe"], list) else [values["recipe"]]
        values["recipe"] = [anchored(r) if sources.is_hub(str(r)) else r for r in recipes]


def _beside(folder: Path, location: str) -> str:
    if sources.is_named(location):
        return location
    if sources.is_hub(location):
        name = location.removeprefix(sources.HUB)
        is_local = os.path.isdir(folder / name.partition(":")[0])
        return f"{sources.HUB}{folder / name}" if is_local else location
    return str(folder / os.path.expanduser(location))


def check_locations(study: Study[Any, Any]) -> None:
    for keys, location in study.locations():
        if isinstance(location, InMemory):
            continue
        if sources.is_named(location):
            with blamed_on(*keys):
                sources.pinned_paths(location)
        elif not sources.is_hub(location) and not os.path.exists(location):
            raise Invalid(keys, f"{location} does not exist.")
