"""Inflection by analogy: prefix and suffix changes, remembered for each tag bundle."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from .cells import Tags
from .edits import around_stem
from .word_lists import Row


class RuleBaseline:
    """Applies the change seen for the longest matching ending, then the commonest prefix change.

    A language that changes the start of its words more than the end is read backwards. A bundle
    that was never seen leaves the lemma as it is.
    """

    def __init__(self, rows: Sequence[Row]) -> None:
        splits = [around_stem(row.lemma, row.form) for row in rows]
        at_start = sum(len(old) + len(new) for (old, _, _), (new, _, _) in splits)
        at_end = sum(len(old) + len(new) for (_, _, old), (_, _, new) in splits)
        self.direction = -1 if at_start > at_end else 1
        self.endings: dict[tuple[Tags, str], Counter[str]] = defaultdict(Counter)
        self.starts: dict[Tags, Counter[tuple[str, str]]] = defaultdict(Counter)
        for row, pair in zip(rows, splits, strict=True):
            (old_start, stem, old_end), (new_start, _, new_end) = (
                [part[:: self.direction] for part in parts[:: self.direction]] for parts in pair
            )
            self.starts[row.tags][old_start, new_start] += 1
            for cut in range(len(stem) + 1):
                self.endings[row.tags, stem[cut:] + old_end][stem[cut:] + new_end] += 1

    def inflect(self, lemma: str, tags: Tags) -> str:
        word = lemma[:: self.direction]
        for cut in range(len(word) + 1):
            if changes := self.endings.get((tags, word[cut:])):
                word = word[:cut] + changes.most_common(1)[0][0]
                break
        for (old, new), _ in self.starts.get(tags, Counter()).most_common():
            if word.startswith(old):
                word = new + word.removeprefix(old)
                break
        return word[:: self.direction]
