"""An `evaluate` module. It is loaded by path, so its imports are absolute."""

import hf_xfer.metrics.inflection_metric as base


class InflectionEditDistance(base.InflectionMetric):
    """The mean Levenshtein distance to the nearest accepted form."""

    score = "edit_distance"
