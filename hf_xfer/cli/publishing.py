"""The commands that share data and results."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import hf_xfer

from .options import (
    Out,
    Overrides,
    Public,
    StudyName,
    WithData,
)


def dataset(study: StudyName, out: Out, overrides: Overrides = None) -> None:
    """Write a study's data for datasets.load_dataset."""
    print("\n".join(hf_xfer.dataset(study, out, set=overrides or ())))


def push(
    folder: Annotated[Path, Argument(help="A model, a data set or a study.")],
    repo_id: Annotated[str, Argument(help="Such as owner/name.")],
    public: Public = False,
    with_data: WithData = False,
    space: Annotated[
        bool, Option("--space", help="Publish a page on which to try this inflector.")
    ] = False,
) -> None:
    """Upload to the Hugging Face Hub, privately by default."""
    print(hf_xfer.push(folder, repo_id, public=public, with_data=with_data, space=space))


COMMANDS = [dataset, push]
