import random

import numpy as np
import pytest

from hf_xfer.inflection.precedents import Precedents
from hf_xfer.inflection.word_lists import Row


def test_weights_make_up_for_the_bundles_that_a_fold_took_away():
    """Each table has a fifth of the cells, and a learner knows exactly the cells that it saw."""
    rng, plain, weighted = random.Random(0), [], []
    for _ in range(40):
        rows = [
            Row(lemma, f"{lemma}{cell}", (str(cell),))
            for lemma in "abcdef"
            for cell in rng.sample(range(200), 40)
        ]
        precedents, levels = Precedents(rows), []
        for fold in ("ab", "cd", "ef"):
            seen = [row for row in rows if row.lemma not in fold]
            levels += precedents.levels([row for row in rows if row.lemma in fold], seen)
        is_right = np.array(levels) == 3
        plain.append(is_right.mean())
        weighted.append(np.mean(is_right * precedents.weights(levels, of_new_lemmas=True)))
    assert np.mean(plain) == pytest.approx(1 - 0.8**4, abs=0.02)
    assert np.mean(weighted) == pytest.approx(1 - 0.8**6, abs=0.02)
