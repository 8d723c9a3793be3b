"""The arguments and options that several commands have."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..errors import UserError

Model = Annotated[str, Argument(help="A model's folder, or a Hub id.")]
StudyName = Annotated[
    str, Argument(help="A YAML file, or the name of a preset such as jin-kann-2017.")
]
Out = Annotated[Path, Option(metavar="DIR", help="A new folder, or one to resume.")]
Overrides = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a study's key, such as training.epochs=40."),
]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a recipe's setting, such as batch_size=32."),
]
Encoding = Annotated[str, Option(help="The encoding of text files, such as cp1252 or utf-16.")]
Columns = Annotated[
    str | None,
    Option(
        help="Which column is which: by position, such as lemma,tags,form, or by heading, "
        "such as lemma=lexeme,tags=cell."
    ),
]
Language = Annotated[
    str | None, Option(help="Which of the model's languages to use. [default: its target]")
]
Beams = Annotated[
    int | None, Option(help="The width of the search; 1 is greedy. [default: widens as needed]")
]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Trackers = Annotated[
    list[str] | None, Option(help="Log each epoch to a tracker of Accelerate, such as tensorboard.")
]
PushTo = Annotated[str | None, Option(metavar="REPO_ID", help="Upload the result to the Hub.")]
Public = Annotated[bool, Option("--public", help="Let anyone see the upload.")]
WithData = Annotated[
    bool, Option("--with-data", help="Also upload the files that hold your rows or text.")
]


def by_language(option: str, assignments: list[str]) -> list[tuple[str, str]]:
    """Split each `LANGUAGE=FILE`."""
    for assignment in assignments:
        if not all(assignment.partition("=")):
            raise UserError(f"{option} {assignment}: write LANGUAGE=FILE, such as it={assignment}.")
    return [assignment.partition("=")[::2] for assignment in assignments]


def recipe_settings(
    function: Callable[..., Any], assignments: list[str] | None, **options: Any
) -> dict[str, Any]:
    """The recipe's settings, from `--set` and from the options that stand for one."""
    from ..studies.study_file import parse_assignments  # `--help` need not load it

    values = {key: value for key, value in options.items() if value is not None}
    for key, value in parse_assignments(assignments or ()).items():
        name = key.removeprefix("training.")
        if name in values:
            raise UserError(f"{name} is given twice. Keep one.")
        if name in inspect.signature(function).parameters:
            raise UserError(f"--set {key}: this is not a setting of a recipe. See --help.")
        values[name] = value
    return values
