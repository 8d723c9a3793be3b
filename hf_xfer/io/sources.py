"""Data by name: pinned shared-task files, and data sets on the Hub or in a local folder.

conll2017:catalan                  train-high, dev and test together: 12,000 rows
conll2017:spanish-train-medium     one file
sigmorphon2016:arabic              in Latin letters, with tags mapped to UniMorph
sigmorphon2019:spanish--friulian/friulian-dev
gulordava:italian
hf:wikimedia/wikipedia:20231101.it:train
"""

import contextlib
import functools
import os
import re
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from ..errors import UserError, first_line, suggest
from .files import sha256

DATA_DIR = "HF_XFER_DATA_DIR"
HUB = "hf:"
Location = str | os.PathLike[str]
_RETRIES = 2  # of a download, after one second and after two more
_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]")


class Origin(NamedTuple):
    folder: str  # under the data directory
    url: str
    credit: str
    license: str  # as the Hub names it


_GITHUB = "https://raw.githubusercontent.com"
_UNIMORPH = "sampled from UniMorph and so from the work of Wiktionary's contributors"
ORIGINS = {
    "conll2017": Origin(
        "conll2017",
        f"{_GITHUB}/sigmorphon/conll2017/519bb1677a7c747b3863d37069ffd395062288d8",
        f"CoNLL-SIGMORPHON 2017 shared task (Cotterell et al. 2017), {_UNIMORPH}",
        "cc-by-sa-3.0",
    ),
    "sigmorphon2016": Origin(
        "sigmorphon2016",
        f"{_GITHUB}/ryancotterell/sigmorphon2016/f397ed13b2aac85c08712f984a28a9d9671b2a97",
        f"SIGMORPHON 2016 shared task (Cotterell et al. 2016), {_UNIMORPH}",
        "cc-by-sa-3.0",
    ),
    "sigmorphon2019": Origin(
        "sigmorphon2019",
        f"{_GITHUB}/sigmorphon/2019/8e6abdb405492cf2f92ad93adbe37e9a2d3afc2d",
        f"SIGMORPHON 2019 shared task (McCarthy et al. 2019), {_UNIMORPH}",
        "cc-by-sa-3.0",
    ),
    "gulordava": Origin(
        "benchmarks/gulordava",
        f"{_GITHUB}/facebookresearch/colorlessgreenRNNs/dbffbf0f2ef86c50bac204d7a2292862e1c6036f/data/agreement",
        "Colorless green recurrent networks dream hierarchically (Gulordava et al. 2018)",
        "cc-by-nc-4.0",
    ),
}


def is_named(location: str) -> bool:
    return ":" in location and location.partition(":")[0] in ORIGINS


def is_hub(location: str) -> bool:
    return location.startswith(HUB)


@functools.cache
def _checksums() -> dict[str, str]:
    lines = Path(__file__).with_name("checksums.txt").read_text("utf-8").splitlines()
    return {path: checksum for checksum, path in map(str.split, lines)}


@functools.cache
def _catalogue() -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for path in _checksums():
        parts = path.split("/")
        match parts[0]:
            case "conll2017":
                names[f"conll2017:{parts[-1].replace('-uncovered', '')}"] = [path]
            case "sigmorphon2016":
                names[f"sigmorphon2016:{parts[-1].partition('-')[0]}"] = [path]
            case "sigmorphon2019":
                names[f"sigmorphon2019:{parts[-2]}/{parts[-1]}"] = [path]
            case "benchmarks":
                names[f"gulordava:{parts[-2].lower()}"] = [path]
    for name in [name for name in names if name.startswith("conll") and name.endswith("-high")]:
        language = name.removesuffix("-train-high")
        names[language] = names[name] + names[f"{language}-dev"] + names[f"{language}-test"]
    return names


def pinned_paths(name: str) -> list[str]:
    if name not in _catalogue():
        raise UserError(f"There is no data set '{name}'. {suggest(name, _catalogue())}")
    return _catalogue()[name]


def fetch(name: str) -> list[Path]:
    """The files of a named data set, verified, from the data directory or the cache."""
    return [_fetch_file(ORIGINS[name.partition(":")[0]], path) for path in pinned_paths(name)]


def cache_folder() -> Path:
    import pooch

    return Path(os.environ.get("HF_XFER_CACHE") or pooch.os_cache("hf-xfer"))


def _fetch_file(origin: Origin, path: str) -> Path:
    import pooch

    url, checksum = origin.url + path.removeprefix(origin.folder), _checksums()[path]
    if folder := os.environ.get(DATA_DIR):
        local = Path(folder, path)
        if not local.is_file() or sha256(local) != checksum:
            problem = "does not match its checksum" if local.is_file() else "is missing"
            raise UserError(f"{local} {problem}. Save {url} there, or unset {DATA_DIR}.")
        return local
    cached = cache_folder() / path
    files = pooch.Pooch(cache_folder(), "", {path: f"sha256:{checksum}"}, {path: url}, _RETRIES)
    try:
        files.fetch(path)
    except (OSError, ValueError) as error:
        # A malformed proxy address also raises a ValueError, but of a subclass.
        is_mismatch = type(error) is ValueError and checksum in str(error)
        cause = "what came does not match its checksum" if is_mismatch else first_line(error)
        raise UserError(
            f"Could not download {url}: {cause}. Save it as {cached}, "
            f"or as {path} in a folder named by {DATA_DIR}."
        ) from None
    # pooch leaves a download to its owner alone. The folder was made as the umask says.
    with contextlib.suppress(OSError):  # in a shared cache, it may be another user's
        cached.chmod(cached.parent.stat().st_mode & 0o666)
    return cached


class HubSplit(NamedTuple):
    name: str  # a Hub id or a folder
    config: str  # empty if it was not given, as is `split`
    split: str


def hub_split(location: str) -> HubSplit:
    r"""The parts of `hf:NAME[:CONFIG[:SPLIT]]`. The colon of `C:\data` belongs to the name."""
    text = location.removeprefix(HUB)
    drive = text[:2] if _WINDOWS_PATH.match(text) else ""
    name, config, split = [*text.removeprefix(drive).split(":", 2), "", ""][:3]
    return HubSplit(drive + name, config, split)


def load_hub_split(location: str, *, streaming: bool = False) -> Any:
    """`hf:NAME[:CONFIG[:SPLIT]]`, where NAME is a Hub id or a folder."""
    import datasets

    name, config, split = hub_split(location)
    if (_WINDOWS_PATH.match(name) or os.path.isabs(name)) and not os.path.exists(name):
        raise UserError(f"Could not load {location}: the folder {name} does not exist.")
    try:
        return datasets.load_dataset(
            name, config or None, split=split or "train", streaming=streaming
        )
    except (OSError, ValueError) as error:
        raise UserError(f"Could not load {location}: {error}") from None


def sigmorphon_2019_pairs() -> list[str]:
    return sorted(
        {path.split("/")[2] for path in _checksums() if path.startswith("sigmorphon2019")}
    )


def public_name(location: str) -> str:
    """What a record or a card may say of a location: never a path on this machine."""
    if is_named(location):
        return location
    if is_hub(location):
        name, config, split = hub_split(location)
        if _WINDOWS_PATH.match(name):
            name = PureWindowsPath(name).name
        elif os.path.isabs(name) or os.path.isdir(name):
            name = Path(name).name
        return f"{HUB}{name}:{config}:{split}".rstrip(":")
    return Path(location).name


def language_of(location: str) -> str:
    """Equal for two locations that surely hold one language: the same file, or the same name."""
    if not is_named(location):
        return location if is_hub(location) else os.path.realpath(location)
    return re.sub(r"-(train.*|dev|test)$", "", re.split("[:/]", location)[-1])
