"""An `evaluate` module. It is loaded by path, so its imports are absolute."""

from typing import Any

import datasets
import evaluate

from hf_xfer.lm import scores


class Agreement(evaluate.Metric):
    """The share of minimal pairs whose good member scores strictly higher."""

    def _info(self) -> Any:
        score = datasets.Value("float64")
        features = datasets.Features({"good": score, "bad": score})
        inputs = "`good` and `bad` hold the members' log-probabilities, or None if not covered."
        return evaluate.MetricInfo(self.__doc__, "", features, inputs)

    def _compute(self, good: list[float | None], bad: list[float | None]) -> dict[str, Any]:
        return scores.agreement_scores(scores.judge_pairs(good, bad))
