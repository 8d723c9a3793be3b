from collections import Counter

import pytest

from hf_xfer.inflection.folds import Fold, choose_folds
from hf_xfer.inflection.word_lists import Row


def tables(lemmas, cells):
    return [Row(f"l{i}", f"l{i}f{j}", (f"T{j}",)) for i in lemmas for j in cells]


SIX = tables(range(6), range(40))


def test_each_of_a_few_lemmas_is_left_out_whole_and_once():
    folds = choose_folds(SIX, [], 3, seed=1)
    assert Counter(lemma for fold in folds for lemma in fold.lemmas) == dict.fromkeys(
        {row.lemma for row in SIX}, 1
    )
    for fold in folds:
        kept = {row.lemma for row in SIX if not fold.holds(row)}
        assert len(kept) == 4 and {lemma for lemma, _ in fold.cells} <= kept
        assert len(fold.cells) > 10


@pytest.mark.parametrize(
    ("dev", "leaves_lemmas", "leaves_cells"),
    [
        (tables(range(6), range(40, 50)), True, False),
        (tables(range(6, 30), range(2)), False, True),
        (tables(range(6, 8), range(40)), True, True),
        (tables(range(30), range(40, 50)), False, False),
    ],
)
def test_folds_give_what_the_dev_rows_cannot(dev, leaves_lemmas, leaves_cells):
    for fold in choose_folds(SIX, dev, 3, seed=1):
        assert (bool(fold.lemmas), bool(fold.cells)) == (leaves_lemmas, leaves_cells)


@pytest.mark.parametrize("lemmas", [1, 2, 3, 5])
@pytest.mark.parametrize("cells", [1, 2, 60])
def test_every_member_keeps_something_to_learn(lemmas, cells):
    target = tables(range(lemmas), range(cells))
    for fold in choose_folds(target, [], 9, seed=1):
        kept = {row.lemma for row in target if not fold.holds(row)}
        assert kept and kept == {row.lemma for row in target} - fold.lemmas
    assert choose_folds(target[:1], [], 1, seed=1) == [Fold()]
