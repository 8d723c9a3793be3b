"""The command line. Each command is one call of the public function of the same name."""

from collections import Counter
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

import hf_xfer

from ..errors import UserError
from . import evaluating, inflecting, publishing, studying, training

_PLAIN: dict[str, Any] = {
    "rich_markup_mode": None,  # rich takes longer to import than all the rest
    "pretty_exceptions_enable": False,
    "no_args_is_help": True,
    "add_completion": False,
    "context_settings": {"help_option_names": ["-h", "--help"]},
}


class _Command(TyperCommand):
    """Refuses an option that is given twice, where the parser would keep only the last value."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        given = Counter(self.make_parser(ctx).parse_args(args=list(args))[2])
        for option, count in given.items():
            if count > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                raise UserError(f"{option.opts[0]} is given {count} times, but takes one value.")
        return super().parse_args(ctx, args)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"hf-xfer {hf_xfer.__version__}")
        raise typer.Exit


def _about(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Does language A help a model learn language B, and why?"""


def _group(*subjects: Any, **options: Any) -> typer.Typer:
    group = typer.Typer(**options, **_PLAIN)
    for subject in subjects:
        for command in subject.COMMANDS:
            group.command(cls=_Command)(command)
    return group


app = _group(studying, inflecting, evaluating, publishing, callback=_about)
app.add_typer(_group(training, help="Train one model."), name="train")
