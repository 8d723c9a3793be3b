"""Publishing a model, a data set or a study as one commit. The folder itself is only read."""

import contextlib
import logging
import re
from collections.abc import Iterator
from pathlib import Path

import huggingface_hub
from huggingface_hub import CommitOperationAdd, HfApi
from huggingface_hub.utils import validate_repo_id

from ..errors import UserError, first_line
from ..io.files import read_versioned
from ..studies import records
from . import artefacts, cards

log = logging.getLogger(__name__)


def check_can_push(repo_id: str, *, public: bool) -> None:
    """All that can be known before there is anything to upload."""
    try:
        validate_repo_id(repo_id)
    except ValueError:
        raise UserError(f"'{repo_id}' is not a Hub id. Write it as owner/name.") from None
    if not huggingface_hub.get_token():
        raise UserError("Pushing needs a Hub token. Run `hf auth login`, or set HF_TOKEN.")


def _repository_type(folder: Path) -> str:
    if (folder / artefacts.DATASET_MANIFEST).is_file():
        return "dataset"
    is_model = (folder / records.RECORD).is_file() and (folder / "config.json").is_file()
    if is_model or (folder / records.MANIFEST).is_file():
        return "model"
    raise UserError(f"{folder} is not a finished model, a data set or a study. Give such a folder.")


def _contents(folder: Path, repo_id: str) -> dict[str, Path | bytes]:
    """By path in the repository. Cards are written again, to load the Hub id."""
    if (folder / artefacts.DATASET_MANIFEST).is_file():
        paths = artefacts.dataset_files(folder)
        description = read_versioned(folder / artefacts.DATASET_MANIFEST)
        texts = {artefacts.CARD: cards.dataset_card(description, repo_id)}
    elif (folder / records.MANIFEST).is_file():
        paths = artefacts.study_files(folder)
        finished = [
            run for run in records.read_records(folder, records.Record) if run.status == "finished"
        ]
        texts = {
            artefacts.CARD: cards.study_card(records.read_manifest(folder), len(finished), repo_id)
        }
        for run in finished:
            if (folder / (subfolder := f"{records.RUNS}/{run.id}")).is_dir():
                texts[f"{subfolder}/{artefacts.CARD}"] = cards.model_card(run, repo_id, subfolder)
    else:
        paths = artefacts.model_files(folder)
        texts = {artefacts.CARD: _with_id(folder, repo_id)}
    files: dict[str, Path | bytes] = {path.relative_to(folder).as_posix(): path for path in paths}
    # transformers looks for a model's code at the top, even when the model is in a subfolder.
    code = {path.name: path for path in paths if path.suffix == ".py"}
    return files | code | {name: text.encode() for name, text in texts.items()}


def _with_id(folder: Path, repo_id: str) -> str:
    """The model's card as its owner has left it, but loading the Hub id."""
    card = folder / artefacts.CARD
    if not card.is_file():
        return cards.model_card(records.read_record(folder, records.Record), repo_id)
    return re.sub(
        r'(?<=from_pretrained\()"(?:[^"\\]|\\.)*"', f'"{repo_id}"', card.read_text("utf-8")
    )


@contextlib.contextmanager
def _explained(folder: Path, repo_id: str) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # the client raises those of whichever HTTP library it is built on
        raise UserError(
            f"The upload to {repo_id} failed ({first_line(error)}). Everything is still in "
            f"{folder}: try again with `hf-xfer push`."
        ) from None


def upload(folder: Path, repo_id: str, *, public: bool, with_data: bool) -> str:
    repo_type = _repository_type(folder)
    check_can_push(repo_id, public=public)
    api = HfApi()
    with _explained(folder, repo_id):
        url = api.create_repo(repo_id, private=not public, repo_type=repo_type, exist_ok=True)
        contents = _contents(folder, url.repo_id)
        operations = [CommitOperationAdd(name, content) for name, content in contents.items()]
        api.create_commit(
            url.repo_id, operations, commit_message="Upload with hf-xfer", repo_type=repo_type
        )
    log.info("Uploaded %d files to %s.", len(operations), url)
    return str(url)
