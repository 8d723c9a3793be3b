"""An `evaluate` module. It is loaded by path, so its imports are absolute."""

import hf_xfer.metrics.inflection_metric as base


class InflectionAccuracy(base.InflectionMetric):
    """The share of predictions that equal an accepted form."""

    score = "accuracy"
