"""Fit the weights with which `check` ranks rows, on mistakes planted in CoNLL 2017's dev files.

Run this after changing a sign in `checking/signs.py`.
"""

import random
import unicodedata
from pathlib import Path

import numpy as np
from measure_check import typo, wrong_tags
from sklearn.linear_model import LogisticRegression
from word_list_samples import LANGUAGES, task_rows

from hf_xfer.inflection.checking import suspects
from hf_xfer.inflection.checking.signs import FOLDS, Examiner, Signs
from hf_xfer.inflection.counts.rewriter import Pair
from hf_xfer.io.files import write_json


def lost_accents(row, rows, rng):
    letters = unicodedata.normalize("NFD", row.form)
    return row._replace(form="".join(each for each in letters if not unicodedata.combining(each)))


def other_form(row, rows, rng):
    return row._replace(form=rng.choice(rows).form)


def misspelt_tag(row, rows, rng):
    wrong = rng.choice(row.tags)
    return row._replace(tags=tuple(tag + "X" * (tag == wrong) for tag in row.tags))


# Each way of damaging a row, its kind of mistake, and the share of rows in which it is expected.
DAMAGES = [
    (typo, "typo", 0.012),
    (lost_accents, "typo", 0.001),
    (other_form, "other_form", 0.001),
    (wrong_tags, "other_tags", 0.004),
    (misspelt_tag, "other_tags", 0.0005),
]
_EXAGGERATION = 15  # mistakes are planted so much more often, to have enough examples


def examples(rows, rng):
    """Signs, with 0 for a right row and otherwise the number of its kind of mistake."""
    noisy = [typo(row, rows, rng) if rng.random() < 0.02 else row for row in rows]
    examiner = Examiner([Pair(*row[:3]) for row in noisy])
    for fold in range(FOLDS):
        kinds = {}
        for row in rows[fold::FOLDS]:
            for damage, kind, share in DAMAGES:
                if rng.random() < share * _EXAGGERATION and (bad := damage(row, rows, rng)) != row:
                    kinds[Pair(*bad[:3])] = 1 + suspects.MISTAKES.index(kind)
            if Pair(*row[:3]) in examiner.odd:
                kinds[Pair(*row[:3])] = 0
        for finding, kind in zip(examiner.examine(list(kinds), fold), kinds.values(), strict=True):
            yield finding.signs, kind


def main():
    found = []
    for language in LANGUAGES:
        rows, rng = task_rows(f"{language}-dev"), random.Random(language)
        found += [*examples(rows, rng), *examples(rows[:200], rng)]
    signs, kinds = zip(*found, strict=True)
    model = LogisticRegression(max_iter=5000).fit(np.arcsinh(signs), kinds)
    model.intercept_[1:] -= np.log(_EXAGGERATION)
    weights = np.column_stack([model.coef_, model.intercept_])
    named = {
        kind: dict(zip([*Signs._fields, "constant"], own.round(3).tolist(), strict=True))
        for kind, own in zip(suspects.MISTAKES, weights[1:] - weights[0], strict=True)
    }
    write_json(Path(suspects.__file__).with_name(suspects.WEIGHTS_FILE), named)


if __name__ == "__main__":
    main()
