"""The one path from a finished folder to the Hub. `push` and `--push-to-hub` both take it."""

import contextlib
import logging
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ..errors import UserError
from ..hub.artefacts import matching
from ..hub.contents import Contents, gather, kind_of
from ..hub.space import MODEL, check_is_inflector, space_contents
from ..hub.uploading import check_can_push, send
from ..inflection.cells import write_cells
from ..inflection.tags import parse_bundle
from ..inflection.word_lists import Row
from ..io.files import read_versioned
from ..studies.records import CELLS, LEXICON, RUNS
from .reporting import report_without_data

log = logging.getLogger(__name__)


def upload(
    folder: Path, repo_id: str, *, public: bool, with_data: bool, space: bool = False
) -> str:
    """Returns the repository's URL. With data, a study's report goes up as it lies in `folder`."""
    repo_type = "dataset" if kind_of(folder) == "data set" else "model"
    if space:
        check_is_inflector(folder)
        repo_type = "space"
    try:
        repo_id = check_can_push(repo_id, public=public, repo_type=repo_type)
    except UserError as error:  # this may come at the end of days of training
        raise UserError(f"{error} Then upload {folder} with `hf-xfer push`.") from None
    # A model's card shows how to load it, and in a Space it lies in a folder.
    with gathered(folder, MODEL if space else repo_id, with_data=with_data) as contents:
        url = send(
            space_contents(folder, contents) if space else contents,
            repo_id,
            public=public,
            repo_type=repo_type,
        )
    if repo_type != "dataset" and not with_data:
        log.info("None of your rows or sentences went up. --with-data adds those that runs keep.")
    return url


@contextlib.contextmanager
def gathered(folder: Path, repo_id: str, *, with_data: bool) -> Iterator[Contents]:
    """What a push of `folder` sends. Some of these files last only until the block ends."""
    with tempfile.TemporaryDirectory() as scratch:
        stand_ins = Path(scratch)
        _write_missing_cells(folder, stand_ins)
        if not with_data and kind_of(folder) == "study":
            report_without_data(folder, stand_ins)
        yield gather(folder, repo_id, stand_ins, with_data=with_data)


def _write_missing_cells(folder: Path, stand_ins: Path) -> None:
    """In format 1, only the lexicon knows the cells of a paradigm."""
    for name, lexicon in matching(folder, [LEXICON, f"{RUNS}/*/{LEXICON}"]).items():
        if not lexicon.with_name(CELLS).is_file():
            typed = dict.fromkeys(tags for _, _, tags, *_ in read_versioned(lexicon)["rows"])
            rows = (Row("", "", parse_bundle(tags), typed_tags=tags) for tags in typed)
            write_cells((stand_ins / name).parent, rows)
