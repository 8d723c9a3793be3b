"""What the two inflection modules of `evaluate` share."""

from typing import Any

import datasets
import evaluate

from ..inflection.scores import edit_distances, inflection_scores


class InflectionMetric(evaluate.Metric):
    """`references` holds a form for each prediction, or a list of forms that all count as right."""

    score: str

    def _info(self) -> Any:
        text = datasets.Value("string")
        features = [
            datasets.Features({"predictions": text, "references": references})
            for references in (text, datasets.Sequence(text))
        ]
        return evaluate.MetricInfo(self.__doc__, "", features, InflectionMetric.__doc__)

    def _compute(self, predictions: list[str], references: list[Any]) -> dict[str, float]:
        accepted = [[forms] if isinstance(forms, str) else forms for forms in references]
        return {self.score: inflection_scores(edit_distances(predictions, accepted))[self.score]}
