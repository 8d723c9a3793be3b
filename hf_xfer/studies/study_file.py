"""Reading a study from YAML, a preset or a mapping, with errors that name the line."""

import contextlib
import copy
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from .. import limits
from ..errors import UserError, suggest
from ..io import sources
from ..io.text_files import numbered_lines
from .definition import Study, check
from .settings import Invalid

PRESETS = Path(__file__).with_name("presets")
Keys = tuple[int | str, ...]
StudySource = str | os.PathLike[str] | Mapping[str, Any]
Overrides = Mapping[str, Any] | Sequence[str]
_MOST_VALUES = 100_000


def load_study(source: StudySource, overrides: Overrides = ()) -> Study:
    """`overrides` are `KEY=VALUE` texts or a mapping, with dots in nested keys."""
    places: dict[Keys, str] = {}
    if isinstance(source, Mapping):
        values, places[()] = copy.deepcopy(dict(source)), "The study"
    else:
        path = _find(os.fspath(source))
        values = _parse("\n".join(line for _, line in numbered_lines(path)), str(path), places)
        if not isinstance(values, dict):
            raise UserError(
                f"{path}: a study file holds keys and values, such as `task: inflection`."
            )
        _change_locations(values, lambda location: _beside(path.parent, location))
    for key, value in _pairs(overrides):
        _override(values, key, value)
        keys = tuple(key.split("."))
        places = {k: place for k, place in places.items() if k[: len(keys)] != keys}
        places[keys] = f"--set {key}"
    _change_locations(values, os.fspath)
    with located(places):
        study = check(_expand_pair(values))
        for where, location in _locations(study):
            _check_location(where, location)
    study.places.update(places)
    return study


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
        values[last] = copy.deepcopy(value)


def _expand_pair(values: dict[str, Any]) -> dict[str, Any]:
    """`pair: spanish--friulian` stands for that pair's files of SIGMORPHON 2019."""
    if "pair" not in values:
        return values
    pair = str(values.pop("pair"))
    pairs = sources.sigmorphon_2019_pairs()
    if pair not in pairs:
        raise Invalid(
            ("pair",), f"'{pair}' is not a pair of SIGMORPHON 2019. {suggest(pair, pairs)}"
        )
    source, target = pair.split("--")
    splits = {"train": "train-low", "dev": "dev", "test": "test"}
    files = {key: f"sigmorphon2019:{pair}/{target}-{split}" for key, split in splits.items()}
    own = values.pop("target", {})
    return {
        "target": {"name": target, **files, **own} if isinstance(own, dict) else own,
        "sources": {source: f"sigmorphon2019:{pair}/{source}-train-high"},
        **values,
    }


def _change_locations(values: dict[str, Any], change: Any) -> None:
    def changed(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [changed(each) for each in value]
        return change(value) if isinstance(value, str | os.PathLike) else value

    for section in ("target", "sources", "benchmarks", "treebanks"):
        if isinstance(entries := values.get(section), dict):
            values[section] = {
                key: value if (section, key) == ("target", "name") else changed(value)
                for key, value in entries.items()
            }


def _beside(folder: Path, location: str) -> str:
    if sources.is_named(location):
        return location
    if sources.is_hub(location):
        name = location.removeprefix(sources.HUB)
        is_local = os.path.isdir(folder / name.partition(":")[0])
        return f"{sources.HUB}{folder / name}" if is_local else location
    return str(folder / os.path.expanduser(location))


def _locations(study: Study) -> Iterator[tuple[Keys, str]]:
    sections: dict[str, dict[str, Any]] = {
        "target": study.target.model_dump(exclude={"name"}, exclude_none=True),
        "sources": study.sources,
        "benchmarks": study.benchmarks,
        "treebanks": study.treebanks,
    }
    for section, entries in sections.items():
        for key, value in entries.items():
            for location in [value] if isinstance(value, str) else value:
                yield (section, key), location


def all_locations(study: Study) -> list[str]:
    return [location for _, location in _locations(study)]


def _check_location(keys: Keys, location: str) -> None:
    if sources.is_named(location):
        try:
            sources.pinned_paths(location)
        except UserError as error:
            raise Invalid(keys, str(error)) from None
    elif not sources.is_hub(location) and not os.path.exists(location):
        raise Invalid(keys, f"{location} does not exist. Paths in a study file are relative to it.")
