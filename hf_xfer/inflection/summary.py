"""What a report needs to know of one target's data, without the data."""

from collections.abc import Mapping, Sequence

from pydantic import Field

from ..studies.records import Saved
from ..studies.runs import Run
from . import splits
from .records import InflectionResults
from .rule_baseline import RuleBaseline
from .scores import split_scores
from .study_data import TargetData
from .word_lists import Row


class Baseline(InflectionResults):
    """The rule baseline's scores with one training sample."""

    target_size: int
    dev_accuracy: float | None = None
    test_accuracy: float | None = None


class InflectionSummary(Saved):
    # By source and by letters, tags or bundles: how many the source has too, of how many.
    shared: dict[str, dict[str, list[int]]]
    baselines: list[Baseline]
    # The rest is not in format 1. By split: a number for each row, the same for all rows of one
    # lemma, with spaces between.
    clusters: dict[str, str] = Field(default_factory=dict)
    unusable: dict[str, int] = Field(default_factory=dict)  # splits of training rows only: sizes
    test_rows_in_dev: int = 0  # by lemma and tags


def summarise(
    target: TargetData, sources: Mapping[str, list[Row]], runs: Sequence[Run]
) -> InflectionSummary:
    samples = sorted({(run.target_size, run.seed if target.is_resampled else 0) for run in runs})
    baselines = []
    for size, seed in samples:
        training = target.sample(size, seed)
        rules = RuleBaseline(training)
        scores: dict[str, float | str] = {}
        for split, rows in target.held_out.items():
            scores |= split_scores(split, rows, [rules.inflect(*r.cell) for r in rows], training)
        baselines.append(Baseline.model_validate({"target_size": size, **scores}))
    shared = {name: splits.shared_symbols(target.pool, rows) for name, rows in sources.items()}
    return InflectionSummary(
        shared=shared,
        baselines=baselines,
        clusters={split: _clusters(rows) for split, rows in target.held_out.items()},
        unusable=target.unusable,
        test_rows_in_dev=len(target.test) - len(splits.without_cells_of(target.test, target.dev)),
    )


def _clusters(rows: Sequence[Row]) -> str:
    numbers: dict[str, int] = {}
    return " ".join(str(numbers.setdefault(row.lemma, len(numbers))) for row in rows)
