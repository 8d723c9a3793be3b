"""The files of a Space on which one inflector can be tried."""

import importlib.metadata
from pathlib import Path

from ..errors import UserError
from ..io import escaping
from ..studies import records
from ..studies.records import Record
from .artefacts import CARD, matching
from .card_edits import Card
from .contents import Contents, kind_of

MODEL = "model"
_PACKAGE = Path(__file__).parents[1]
_PACKAGE_FILES = [f"**/*.{suffix}" for suffix in ("py", "txt", "json", "yaml", "jinja", "css")]
_APP = f'from hf_xfer.page.trying import serve\n\nserve("{MODEL}")\n'.encode()
_GRADIO = "6.34.0"  # the page is tested with it


def check_is_inflector(folder: Path) -> None:
    if kind_of(folder) != "model" or records.read_record(folder, Record).task != "inflection":
        raise UserError(f"--space is for one inflector, and {folder} is none. Give such a folder.")


def space_contents(folder: Path, model: Contents) -> Contents:
    """`model` is what a push of `folder` sends. This release's code goes along."""
    language = records.read_record(folder, Record).target
    metadata = {
        "title": f"Inflect {language}",
        "sdk": "gradio",
        "sdk_version": _GRADIO,
        "python_version": "3.15",
        "app_file": "app.py",
        "tags": ["hf-xfer"],
    }
    body = (
        f"Type a lemma of {escaping.markdown(language)}, and get its inflection table. The model "
        f"is in the folder `{MODEL}`, with its card.\n"
    )
    requirements = [
        each for each in importlib.metadata.requires("hf-xfer") or () if ";" not in each
    ]
    package = matching(_PACKAGE, _PACKAGE_FILES)
    return {
        **{f"{MODEL}/{name}": content for name, content in model.items()},
        **{f"hf_xfer/{name}": path for name, path in package.items()},
        "app.py": _APP,
        "requirements.txt": "".join(f"{each}\n" for each in requirements).encode(),
        CARD: str(Card(metadata, body)).encode(),
    }
