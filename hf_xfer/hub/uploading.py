"""Sending files to the Hub, once it is sure that the user may and means to."""

import contextlib
import tempfile
import textwrap
from collections.abc import Iterator
from http import HTTPStatus
from pathlib import Path

import huggingface_hub
from huggingface_hub import HfApi
from huggingface_hub.errors import HfHubHTTPError, RepositoryNotFoundError
from huggingface_hub.utils import validate_repo_id

from ..errors import UserError
from .contents import Contents
from .repository import Repository

_LOG_IN = "Run `hf auth login`, or set HF_TOKEN."


def check_can_push(repo_id: str, *, public: bool, repo_type: str = "model") -> str:
    """Refuse all that can be known before there is anything to upload. Returns the full id."""
    try:
        validate_repo_id(repo_id)
    except ValueError:
        raise UserError(f"'{repo_id}' is not a Hub id. Write it as owner/name.") from None
    if not huggingface_hub.get_token():
        raise UserError(f"Pushing needs a Hub token. {_LOG_IN}")
    api = HfApi()
    with _explained(f"Could not ask the Hub about {repo_id}", "Nothing was uploaded."):
        _check_token(api)
        repo_id = repo_id if "/" in repo_id else api.get_full_repo_name(repo_id)
        with contextlib.suppress(RepositoryNotFoundError):
            _check_visibility(api, repo_id, repo_type, public)
    return repo_id


def _check_token(api: HfApi) -> None:
    try:
        token = api.whoami().get("auth", {}).get("accessToken", {})
    except HfHubHTTPError as error:
        if error.response.status_code == HTTPStatus.UNAUTHORIZED:
            raise UserError(f"The Hub does not accept your token. {_LOG_IN}") from None
        return  # the Hub limits how often one may ask, and the upload does not need the answer
    if token.get("role") == "read":
        raise UserError(f"Your Hub token may only read. Make one that may write. {_LOG_IN}")


def _check_visibility(api: HfApi, repo_id: str, repo_type: str, public: bool) -> None:
    is_private = api.repo_info(repo_id, repo_type=repo_type).private
    if is_private is False and not public:
        raise UserError(
            f"{repo_id} exists and is public. Give --public to publish there, or another id."
        )
    if is_private and public:
        raise UserError(
            f"{repo_id} exists and is private. Making it public would publish its history too, so "
            "do that in its settings on the Hub, or leave out --public."
        )


@contextlib.contextmanager
def _explained(problem: str, advice: str) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # the client raises those of whichever HTTP library it is built on
        cause = textwrap.shorten(str(error), 500) or type(error).__name__
        raise UserError(f"{problem} ({cause}). {advice}") from None


def send(contents: Contents, repo_id: str, *, public: bool, repo_type: str = "model") -> str:
    """Make the repository if need be, bring it up to date, and return its URL.

    `repo_id` comes from `check_can_push`. `contents` must have a card, as bytes.
    """
    api, sdk = HfApi(), "gradio" if repo_type == "space" else None
    advice = "Nothing is lost here, and `hf-xfer push` carries on from where this stopped."
    with (
        tempfile.TemporaryDirectory() as downloads,
        _explained(f"The upload to {repo_id} failed", advice),
    ):
        url = api.create_repo(
            repo_id, private=not public, repo_type=repo_type, exist_ok=True, space_sdk=sdk
        )
        _check_visibility(api, repo_id, repo_type, public)  # it may have appeared meanwhile
        Repository(api, repo_id, repo_type, Path(downloads)).update(contents)
    return str(url)
