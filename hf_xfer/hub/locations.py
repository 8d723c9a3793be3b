"""Where a model's name points: a folder, or a place in a repository on the Hub.

out/spanish                   a folder, if it exists
gpt2, me/model                a repository
me/study/runs/ID              a folder in a repository
me/model@v2                   at a branch, tag or commit
me/study/runs/ID@v2           the same as me/study@v2/runs/ID
"""

import os
import posixpath
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import UserError, first_line
from ..io.sources import Location
from ..studies import records

_CONFIG = "config.json"


class Place(NamedTuple):
    name: str  # a folder or a repository's id: the first argument of `from_pretrained`
    subfolder: str = ""
    revision: str | None = None

    def __str__(self) -> str:
        path = f"{self.name}/{self.subfolder}" if self.subfolder else self.name
        return f"{path}@{self.revision}" if self.revision else path

    @property
    def is_local(self) -> bool:
        return os.path.isdir(self.name)

    def options(self, subfolder: str = "") -> dict[str, Any]:
        """The keywords for `from_pretrained`. `subfolder` is one inside the model's own."""
        inner = posixpath.join(self.subfolder, subfolder).rstrip("/")
        return {"subfolder": inner, "revision": self.revision}

    def file(self, name: str) -> Path | None:
        """One of the model's files, downloaded if need be, or None if the model has no such file.

        Not being able to find out is an error, so that a lost connection changes no result.
        """
        inner = posixpath.join(self.subfolder, name)
        if self.is_local:
            return path if (path := Path(self.name, inner)).is_file() else None
        from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

        try:
            return Path(hf_hub_download(self.name, inner, revision=self.revision))
        except errors.RemoteEntryNotFoundError:
            return None
        except errors.RevisionNotFoundError:
            raise UserError(f"{self.name} has no branch, tag or commit {self.revision}.") from None
        except errors.GatedRepoError:
            raise UserError(
                f"{self.name} is gated. Ask for access on its page, and run `hf auth login`."
            ) from None
        except errors.RepositoryNotFoundError:
            raise UserError(
                f"{self} does not exist, as a folder or on the Hub. If it is private, run "
                "`hf auth login`."
            ) from None
        except Exception as error:  # the client passes on those of its HTTP library
            # Neither None nor a path: the cache remembers that the repository lacks the file.
            cached = try_to_load_from_cache(self.name, inner, revision=self.revision)
            if cached is not None and not isinstance(cached, str):
                return None
            cause = error.__cause__ if isinstance(error.__cause__, Exception) else error
            raise UserError(
                f"{self} does not exist as a folder, and its {name} could not be fetched from "
                f"the Hub: {first_line(cause)}"
            ) from None


def locate(location: Location) -> Place:
    """What a model's name means. This needs no network, so the place may turn out to be empty."""
    text = os.fspath(location)
    if os.path.isdir(folder := os.path.expanduser(text)):
        return Place(folder)
    if os.path.exists(folder):
        raise UserError(f"{text} is a file. Give a model's folder, or a Hub id such as org/name.")
    from huggingface_hub.utils import validate_repo_id

    path, has_revision, revision = text.rstrip("/").partition("@")
    revision, runs, run_id = revision.partition(f"/{records.RUNS}/")
    parts = (path + runs + run_id).split("/")
    place = Place("/".join(parts[:2]), "/".join(parts[2:]), revision or None)
    missing = f"{text} does not exist. Give a model's folder, or a Hub id such as org/name."
    try:
        validate_repo_id(place.name)
    except ValueError:
        raise UserError(missing) from None
    if (has_revision and not revision) or {"", ".", ".."} & {*parts}:
        raise UserError(missing)
    # transformers would read a folder that is named like the repository, whatever the revision.
    if place.is_local and revision:
        raise UserError(
            f"{place.name} is a folder here, which has no revisions. Leave out @{revision}, or "
            "work in another folder to load from the Hub."
        )
    if place.is_local:
        raise UserError(missing)
    return place


def find_model(location: Location) -> Place:
    """Like `locate`, but refuses a place that holds no model."""
    place = locate(location)
    if place.file(_CONFIG):
        return place
    if place.file(records.MANIFEST):
        run = place._replace(subfolder=posixpath.join(place.subfolder, records.RUNS, "RUN_ID"))
        raise UserError(f"{place} is a study. Give one of its models: {run}.")
    advice = " If its training was interrupted, run that again." if place.is_local else ""
    raise UserError(f"{place} holds no model.{advice}")
