"""Bringing a repository up to date, in small commits that a later push can carry on from."""

import hashlib
import json
import logging
from pathlib import Path

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, RepoFile
from huggingface_hub.errors import EntryNotFoundError
from pydantic import Field

from ..errors import UserError
from ..io.files import FORMAT_VERSION, read_versioned, sha256
from ..studies import records
from ..studies.records import Saved
from . import format_1
from .artefacts import CARD, DATASET_MANIFEST
from .card_edits import merged, read_card
from .contents import Contents

log = logging.getLogger(__name__)

PUSHED = ".hf-xfer.json"
_FILES_IN_A_COMMIT = 99  # the Hub advises fewer than 100
_KINDS = {records.MANIFEST: "study", records.RECORD: "model", DATASET_MANIFEST: "data set"}


class Pushed(Saved):
    """What the latest push sent, so that the next can tell it from the work of others."""

    format_version: int = FORMAT_VERSION
    files: list[str] = Field(default_factory=list)
    card: str | None = ""  # without the edits made on the Hub; None if that is not known
    run_cards: dict[str, str] = Field(default_factory=dict)  # hashes, by path

    def encode(self) -> bytes:
        return json.dumps(self.model_dump(), ensure_ascii=False, indent=1).encode() + b"\n"


def _git_hash(content: bytes, algorithm: str = "sha1") -> str:
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(content), content)).hexdigest()


class Repository:
    def __init__(self, api: HfApi, repo_id: str, repo_type: str, cache: Path) -> None:
        """`cache` takes the few downloads, so that the user's own cache stays as it is."""
        self.api, self.id, self.type, self.cache = api, repo_id, repo_type, cache
        try:
            entries = list(api.list_repo_tree(repo_id, recursive=True, repo_type=repo_type))
        except EntryNotFoundError:  # it is empty
            entries = []
        self.files = {entry.path: entry for entry in entries if isinstance(entry, RepoFile)}

    def update(self, contents: Contents) -> None:
        """Send what has changed, and remove what an earlier push sent and this one does not."""
        self._check_kind(contents)
        earlier = self._earlier_push()
        cards = {name: text for name, text in contents.items() if isinstance(text, bytes)}
        run_cards = {name: _git_hash(cards[name]) for name in cards if name.endswith(f"/{CARD}")}
        now = Pushed(files=sorted(contents), card=cards[CARD].decode(), run_cards=run_cards)
        sent = contents | self._edited_cards(earlier, now) | {PUSHED: now.encode()}
        stale = sorted((self.files.keys() & earlier.files) - sent.keys())
        changed = [name for name in sent if not self._holds(name, sent[name])]
        changed.sort(key=lambda name: (name == PUSHED, name == CARD))
        # Removals come first, in case they are of rows. None stands for a removal.
        steps = [*((name, None) for name in stale), *((name, sent[name]) for name in changed)]
        if len(steps) > _FILES_IN_A_COMMIT:
            # If this push breaks off, the next must know that these files are ours.
            both = earlier.model_copy(update={"files": sorted({*earlier.files, *contents})})
            steps = [(PUSHED, both.encode()), *(step for step in steps if step[0] != PUSHED)]
            steps.append((PUSHED, sent[PUSHED]))
        self._commit(steps)
        log.info(
            "Uploaded %d files; %d were already there.", len(changed), len(sent) - len(changed)
        )
        if stale:
            log.warning(
                "Removed %d files of an earlier push, such as %s. The history of %s still has "
                "them: to erase it, call huggingface_hub.super_squash_history.",
                len(stale),
                stale[0],
                self.id,
            )

    def _commit(self, steps: list[tuple[str, Path | bytes | None]]) -> None:
        # Counted from the end, so that the card and the note of it always share a commit.
        ends = range(len(steps), 0, -_FILES_IN_A_COMMIT)[::-1]
        for number, end in enumerate(ends, 1):
            operations = [
                CommitOperationDelete(name) if sent is None else CommitOperationAdd(name, sent)
                for name, sent in steps[max(0, end - _FILES_IN_A_COMMIT) : end]
            ]
            message = "Upload with hf-xfer"
            if len(ends) > 1:
                message += f" ({number} of {len(ends)})"
                log.info("Commit %d of %d.", number, len(ends))
            self.api.create_commit(self.id, operations, commit_message=message, repo_type=self.type)

    def _download(self, name: str) -> Path:
        return Path(
            self.api.hf_hub_download(self.id, name, repo_type=self.type, cache_dir=self.cache)
        )

    def _holds(self, name: str, content: Path | bytes) -> bool:
        size = content.stat().st_size if isinstance(content, Path) else len(content)
        if not (remote := self.files.get(name)) or remote.size != size:
            return False
        if remote.lfs:
            if isinstance(content, Path):
                return remote.lfs.sha256 == sha256(content)
            return remote.lfs.sha256 == hashlib.sha256(content).hexdigest()
        if remote.xet_hash:  # the client knows how to compare these, and skips them itself
            return False
        data = content.read_bytes() if isinstance(content, Path) else content
        return remote.blob_id == _git_hash(data, "sha256" if len(remote.blob_id) == 64 else "sha1")

    def _check_kind(self, contents: Contents) -> None:
        held, new = ({_KINDS[n] for n in _KINDS if n in each} for each in (self.files, contents))
        if held and held.isdisjoint(new):
            raise UserError(
                f"{self.id} holds a {held.pop()}, which this {new.pop()} would replace. "
                "Give another id."
            )

    def _earlier_push(self) -> Pushed:
        if PUSHED in self.files:
            return Pushed.model_validate(read_versioned(self._download(PUSHED)))
        if DATASET_MANIFEST in self.files:
            files = read_versioned(self._download(DATASET_MANIFEST))["files"]
            return Pushed(files=files, card=None)
        if self.files.keys() & _KINDS.keys():
            return Pushed(files=list(filter(format_1.PUSHED.fullmatch, self.files)), card=None)
        return Pushed()

    def _edited_cards(self, earlier: Pushed, now: Pushed) -> dict[str, bytes]:
        """The cards that someone has changed on the Hub, with those changes kept."""
        cards = {}
        if CARD in self.files and earlier.card is not None and now.card:
            cards[CARD] = merged(earlier.card, read_card(self._download(CARD)), now.card).encode()
        for name in self.files.keys() & earlier.run_cards.keys() & now.run_cards.keys():
            # A run's card is replaced only if it was edited here.
            if earlier.run_cards[name] == now.run_cards[name] != self.files[name].blob_id:
                cards[name] = self._download(name).read_bytes()
        return cards
