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
    """Write what a study trains on as Parquet files that `datasets.load_dataset` opens.

    Args:
        study: A study file, the name of a preset, or a dict with the same keys.
        out: A new or empty folder, or one that this function wrote. Edits to its card are kept.
        set: Changes to the study, as a dict or as `KEY=VALUE` texts.

    Returns:
        The names of the configs: one for each distinct set of training data.

    Example:
        >>> names = hf_xfer.dataset("jin-kann-2017", "splits")
        >>> "catalan-50-l-ciph" in names
        True
        >>> list(datasets.load_dataset("splits", "catalan-50-l-ciph"))
        ['train', 'validation', 'test']
    """
    definition = load_study(study, set)
    check_claimable(Path(out), DATASET_MANIFEST)
    from ..hub.export import export  # a wrong study fails before pyarrow is loaded

    return export(prepare(definition), Path(out))


def push(
    folder: Location,
    repo_id: str,
    *,
    public: bool = False,
    with_data: bool = False,
    space: bool = False,
) -> str:
    """Upload a model, a data set or a study to the Hugging Face Hub.

    Only what has changed is sent, so a push that broke off carries on. Files that an earlier push
    sent and this one does not are removed, though the repository's history keeps them.

    Args:
        folder: The `out` of `train_inflection`, `train_lm`, `dataset` or `study`, or one run.
        repo_id: Such as "owner/name". The repository is made if need be.
        public: Make a new repository public. For one that exists, this must say what it is.
        with_data: Also send the rows that a model or study keeps: the lexicon, the predictions and
            the report's examples. A data set always goes up with its rows.
        space: Make a Space, with a page on which to try this one inflector.

    Returns:
        The repository's URL.

    Example:
        >>> hf_xfer.push("spanish", "me/spanish-inflector")
        'https://huggingface.co/me/spanish-inflector'
    """
    from .pushing import upload  # only a push needs the Hub's client

    if with_data and not space and (Path(folder) / records.MANIFEST).is_file():
        report(folder)
    return upload(Path(folder), repo_id, public=public, with_data=with_data, space=space)
