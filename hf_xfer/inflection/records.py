"""The fields that an inflection run adds to its record."""

from typing import Self

from pydantic import Field

from ..studies.records import Record, Saved


class Scores(Saved):
    """How one model did on the dev and test rows."""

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


class InflectionResults(Scores):
    """The scores at the top level are always those of the model in the run's folder."""

    languages: list[str] = Field(default_factory=list)
    example: list[str] = Field(default_factory=list)  # a made-up lemma, and a bundle
    stopping: str = ""
    best_epoch: int | None = None
    # The rest is of the `best` recipe, whose model mixes members with and without the source.
    source_weight: float | None = None
    spelling_weight: float | None = None  # None without `words`, and 0 if they did not help
    unweighted: Scores | None = None  # of the members that read the source, on their own
    # What to expect on new lemmas. A range is a 95% interval.
    held_out_items: int = 0
    held_out_lemmas: int = 0
    held_out_accuracy: float | None = None
    held_out_range: list[float] | None = None
    calibration_error: float | None = None
    # What to expect on new cells of the lemmas that it trained on.
    known_lemma_items: int = 0
    known_lemma_accuracy: float | None = None
    known_lemma_range: list[float] | None = None

    def for_comparison(self) -> Self:
        """These results with the scores that show what reading the source does, harm included."""
        return self.model_copy(update=dict(self.unweighted)) if self.unweighted else self


class InflectionRecord(Record, InflectionResults):
    pass
