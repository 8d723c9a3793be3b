"""The layout of a table without a header that we understand."""

from collections import Counter

from ...errors import UserError
from ...io.tables import Line
from ..tags import has_known_tags, looks_like_bundle, parse_bundle
from .forms import has_our_columns, resembles
from .headings import SURE_ROLES, by_position, key_of, text_of
from .layout import Layout, NoLayoutError, cell_of, filled_width, share, values
from .other_columns import refuse_further_tags


def bare_layout(name: str, table: list[Line], columns: str | None) -> Layout:
    """`columns` gives the order. Without it, we look for the order of the shared tasks."""
    # Lines that were appended from `paradigm` have its order and width, and not the list's.
    sample = [line for line in table[:1000] if not has_our_columns(line.cells)]
    sample = sample or [Line(number, cells[:3]) for number, cells in table[:1000]]
    width = Counter(map(filled_width, sample)).most_common(1)[0][0]
    roles = by_position(columns) if columns else _inferred_roles(name, sample, width)
    last = max(map(max, roles.values()))
    if last in roles["tags"]:
        refuse_further_tags(
            f"{name}, line {sample[0].number}",
            sample,
            range(max(last, (columns or "").count(",")) + 1, width),
        )
    width = max(width, last + 2 if width > 3 else last + 1, 3)
    layout = Layout(table, width, roles["lemma"][0], roles.get("form", [None])[0], roles["tags"])
    if not _starts_with_header(layout, is_sure_of_order=bool(columns)):
        return layout
    if not columns:
        headings = [cell_of(table[0], roles[role][0]) for role in ("lemma", "form", "tags")]
        raise UserError(
            f"{name}, line {table[0].number}: this looks like a header with unknown names. Call "
            "the columns lemma, form and tags, or give "
            "--columns 'lemma={},form={},tags={}'.".format(*headings)
        )
    layout.headings = [text_of(cell) for cell in table[0].cells]
    layout.body = [line for line in table if line.cells != table[0].cells]
    layout.width = max(width, filled_width(table[0]))
    layout.dismissed = list(set(range(layout.width)) - layout.roles().keys())
    return layout


def _inferred_roles(name: str, table: list[Line], width: int) -> dict[str, list[int]]:
    """The shared tasks put the lemma first, and the tags second or third."""
    place = f"{name}, line {table[0].number}"
    if width < 2:
        raise NoLayoutError(f"{place}: only one column. Separate lemma, form and tags by tabs.")
    first, second, third = (share(table, column, looks_like_bundle) for column in range(3))
    fourth = share(table, 3, looks_like_bundle) if width > 3 else 0
    is_numbered = values(table[:4], 0) in (["0", "1", "2", "3"], ["1", "2", "3", "4"])
    tags = None
    if first < 0.5 and fourth < 0.5 and not is_numbered:
        if width == 2 and second >= 0.5:
            tags = 1
        elif abs(second - third) >= 0.5:
            tags = 1 if second > third else 2
    if not tags and not is_numbered:
        # Words in capitals look like tags too, but have no separators.
        separated = [c for c in range(width) if share(table, c, lambda cell: ";" in cell) > 0.5]
        if separated[:1] in ([1], [2]) and 3 - separated[0] not in separated:
            tags = separated[0]
    if not tags:
        raise NoLayoutError(
            f"{place}: cannot tell which column holds the tags. Add a header row (lemma, form, "
            "tags) or give the order with --columns (`columns` in a study file), such as "
            "lemma,form,tags. For a grid, head the first column `lemma`, or name the headings: "
            "lemma=HEADING,cell=HEADING,cell=..."
        )
    return {"lemma": [0], "tags": [tags], "form": [3 - tags]}


def _starts_with_header(layout: Layout, *, is_sure_of_order: bool) -> bool:
    first, rest, column = layout.body[0], layout.body[1:], layout.tags[0]
    cell = cell_of(first, column)
    if not cell or has_known_tags(cell):
        return False
    if sum(key_of(text_of(each)) in SURE_ROLES for each in first.cells) > 1:
        return True
    stands_out = share(rest, column, looks_like_bundle) > 0.9 and not looks_like_bundle(cell)
    if not is_sure_of_order or layout.form is None:
        return stands_out
    # The line will be left out rather than refused, so it must look like no row in any way.
    others = {tag for typed in values(rest, column) for tag in parse_bundle(typed)}
    if not rest or others.intersection(parse_bundle(cell)):
        return False

    def is_inflected(line: Line) -> bool:
        return resembles(cell_of(line, layout.form or 0), cell_of(line, layout.lemma))

    are_the_rest = len(rest) >= 20 and sum(map(is_inflected, rest[:20])) >= 16
    return not is_inflected(first) and (stands_out or are_the_rest)
