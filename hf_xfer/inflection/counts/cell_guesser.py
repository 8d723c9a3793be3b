"""Which cell of its lemma's table a form belongs to."""

from collections.abc import Sequence

from ..cells import Tags
from ..edits import edit_between
from .mixture import Context, Mixture
from .rewriter import Pair


class CellGuesser:
    """Learns from pairs of a lemma and a form, with their tags. Folds are those of `Rewriter`."""

    def __init__(self, pairs: Sequence[Pair], folds: Sequence[int]) -> None:
        self.mixture = Mixture(map(_contexts, pairs), [pair.tags for pair in pairs], folds)

    def guess(
        self, pairs: Sequence[Pair], count: int, without: int | None = None
    ) -> list[dict[Tags, float]]:
        """The `count` likeliest bundles of each pair, best first, with their probabilities."""
        chances = self.mixture.predict(map(_contexts, pairs), without)[:, :-1]
        ranked = (-chances).argsort(1, kind="stable")[:, :count].tolist()
        return [
            {self.mixture.outcomes[number]: float(own[number]) for number in numbers}
            for own, numbers in zip(chances, ranked, strict=True)
        ]


def _contexts(pair: Pair) -> list[Context]:
    lemma, form, _ = pair
    edit = edit_between(lemma, form)
    return [
        (0,),
        (1, edit),
        (2, edit.new_start, edit.new_end),
        (3, edit.new_end),
        (4, edit.new_start),
        (5, edit.old_end, edit.new_end),
        (6, lemma[-2:]),
        (7, lemma[-2:], form[-2:]),
        (8, lemma[-1:], form[-3:], edit.new_start),
        (9, edit.new_end[:4]),
        (10, form[:2], form[-2:]),
        *((11 + size, form[-1 - size :]) for size in range(6)),
    ]
