"""Data set repositories, and uploads."""

from pathlib import Path

from ..hub.artefacts import DATASET_MANIFEST
from ..io.files import check_claimable
from ..io.sources import Location
from ..studies import records
from ..studies.study_file import Overrides, StudySource
from ..tasks import load_study
from .reporting import report
from .running import prepare


def dataset(study: StudySource, out: Location, *, set: Overrides = ()) -> list[str]:  # noqa: A002
    """Write what a study trains on as a repository for `load_dataset`.

    Returns its configs' names.
    """
    definition = load_study(study, set)
    check_claimable(Path(out), DATASET_MANIFEST)
    from ..hub.export import export

    return export(prepare(definition), Path(out))


def push(folder: Location, repo_id: str, *, public: bool = False, with_data: bool = False) -> str:
    """Upload a model, a data set or a study, and return its URL. A new repository is private."""
    from ..hub.uploading import check_can_push, upload

    check_can_push(repo_id, public=public)
    if (Path(folder) / records.MANIFEST).is_file():
        report(folder)
    return upload(Path(folder), repo_id, public=public, with_data=with_data)
