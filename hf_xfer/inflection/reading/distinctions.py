"""Refusing a table in which reading would merge cells that its data tell apart."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import combinations

from ...errors import UserError
from ..row import Row
from ..tags import DIMENSION, is_known, looks_like_bundle, tag_bundles
from .headings import is_note
from .layout import Layout, cell_of, values


def refuse_merged_cells(name: str, layout: Layout, rows: Sequence[Row]) -> None:
    spellings = {(row.tags, row.typed_tags) for row in rows}
    if len(spellings) > len({tags for tags, _ in spellings}):
        _refuse_meaningful_spellings(name, rows)
    if layout.cells:
        for one, other in _conflicts(rows, lambda row: row.line):
            raise UserError(
                f"{name}, lines {one.line} and {other.line}: '{one.lemma}' has two forms for "
                f"{one.typed_tags}. Add a column `tags` that tells the lines apart, or write both "
                "forms in one cell: a / b."
            )
    elif layout.headings:
        _refuse_meaningful_columns(name, layout, rows)


def _by_cell(rows: Sequence[Row], label: Callable[[Row], Hashable]) -> Iterator[list[list[Row]]]:
    """For each cell whose rows have several labels, its rows by label."""
    cells: dict[Hashable, dict[Hashable, list[Row]]] = defaultdict(dict)
    for row in rows:
        cells[row.language, row.cell].setdefault(label(row), []).append(row)
    return (list(groups.values())[:10] for groups in cells.values() if len(groups) > 1)


def _differ(ones: list[Row], others: list[Row]) -> bool:
    return {row.form for row in ones}.isdisjoint(row.form for row in others)


def _conflicts(rows: Sequence[Row], label: Callable[[Row], Hashable]) -> Iterator[tuple[Row, Row]]:
    """Pairs of rows of one cell whose labels go with different forms."""
    for groups in _by_cell(rows, label):
        yield from ((a[0], b[0]) for a, b in combinations(groups, 2) if _differ(a, b))


def _spelling(typed: str) -> tuple[str, ...]:
    """The order of a bundle's tags, and the letter case of those that we do not know."""
    tags = []
    for each in tag_bundles.typed_tags(typed):
        meant = tag_bundles.meaning(each)
        tags += meant if all(map(is_known, meant)) or "(" in each else [each]
    return tuple(tags)


def _refuse_meaningful_spellings(name: str, rows: Sequence[Row]) -> None:
    """CAUS.PASS beside PASS.CAUS may be two cells, or one cell with two forms."""
    spelling = {typed: _spelling(typed) for typed in {row.typed_tags for row in rows}}
    outcomes: dict[frozenset[tuple[str, ...]], list[tuple[Row, Row] | None]] = defaultdict(list)
    for groups in _by_cell(rows, lambda row: spelling[row.typed_tags]):
        for ones, others in combinations(groups, 2):
            pair = frozenset(spelling[group[0].typed_tags] for group in (ones, others))
            outcomes[pair].append((ones[0], others[0]) if _differ(ones, others) else None)
    for first, *rest in outcomes.values():
        if not first or not all(rest):
            continue
        one, other = first
        # In V;PST and PST;V, order is unlikely to mean anything, so one lemma proves nothing.
        dimensions = {DIMENSION.get(tag) for tag in one.tags} - {None}
        if rest or len(dimensions) < len(one.tags):
            raise UserError(
                f"{name}, lines {one.line} and {other.line}: '{one.typed_tags}' and "
                f"'{other.typed_tags}' have different forms, but the order and letter case of tags "
                "do not count. If they are two cells, give one a tag of its own, or join tags "
                "with +, as in CAUS+PASS. If they are one, spell their tags alike."
            )


def _refuse_meaningful_columns(name: str, layout: Layout, rows: Sequence[Row]) -> None:
    """A column that we would skip may be a feature that we do not know."""
    skipped = set(range(layout.width)) - layout.roles().keys() - set(layout.dismissed)
    columns = [c for c in sorted(skipped) if layout.headings[c] and not is_note(layout.headings[c])]
    if not columns or len({row.cell for row in rows}) == len(rows):
        return
    for column in columns:
        value = {line.number: cell_of(line, column) for line in layout.body}
        pairs = list(_conflicts(rows, lambda row, value=value: value[row.line]))  # type: ignore[misc]
        contrasts = [frozenset((value[one.line], value[other.line])) for one, other in pairs]
        # A feature uses its values again and again, as remarks and ids do not.
        uses = Counter(filter(None, value.values()))
        is_repeated = len(contrasts) >= 2 * len(set(contrasts))
        is_repeated |= any(uses[each] > 1 for contrast in contrasts for each in contrast)
        if pairs and (is_repeated or all(map(looks_like_bundle, values(layout.body, column)))):
            (one, other), heading = pairs[0], layout.headings[column]
            tags = ",".join(f"tags={layout.heading(c)}" for c in sorted([*layout.tags, column]))
            raise UserError(
                f"{name}, lines {one.line} and {other.line}: only the column '{heading}' tells "
                f"these forms apart. Give --columns '{tags}' if it is a feature, or '_={heading}' "
                "if the forms are alternatives."
            )
