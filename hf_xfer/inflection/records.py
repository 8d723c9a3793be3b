"""The fields that an inflection run adds to its record."""

from pydantic import Field

from ..studies.records import Record, Saved


class InflectionResults(Saved):
    # Accuracies are from 0 to 1, and None without that split or for a run that failed.
    dev_accuracy: float | None
    test_accuracy: float | None
    dev_edit_distance: float | None = None
    test_edit_distance: float | None = None
    # One character a row: 1 right, 0 wrong, - left out because the run trained on its cell.
    dev_outcomes: str | None = None
    test_outcomes: str | None = None
    groups: dict[str, list[int]] = Field(default_factory=dict)  # right answers, and items
    cut_off: int = 0
    languages: list[str] = Field(default_factory=list)
    example: list[str] = Field(default_factory=list)
    stopping: str = ""
    best_epoch: int | None = None
    # Of the `best` recipe.
    source_weight: float | None = None
    held_out_items: int = 0
    held_out_accuracy: float | None = None
    calibration_error: float | None = None


class InflectionRecord(Record, InflectionResults):
    pass
