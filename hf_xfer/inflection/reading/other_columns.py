"""The columns whose headings give no role: features, the cells of a grid, and notes."""

from collections.abc import Iterable

from ...errors import UserError
from ...io.tables import Line
from ..tags import has_known_tags, names_a_cell, parse_bundle
from . import headings as known
from .forms import GuessRecord, is_guess, resembles
from .headings import key_of
from .layout import Layout, cell_of, share, values


def holds_forms(body: list[Line], column: int, lemma: int) -> bool:
    pairs = [(cell_of(line, column), cell_of(line, lemma)) for line in body[:50]]
    alike = [resembles(*pair) for pair in pairs if pair[0]]
    return column != lemma and 2 * sum(alike) > len(alike)


def assign_the_rest(place: str, layout: Layout, free: list[int]) -> None:
    """Make each column that has no role yet a feature, a cell of the grid, or a note."""
    body, has_tags, unclear = layout.body, bool(layout.tags), []
    record = GuessRecord(() if layout.record is None else values(body, layout.record))
    for column in free:
        heading, cells = layout.headings[column], values(body, column)
        key = key_of(heading)
        has_forms = layout.form is None and holds_forms(body, column, layout.lemma)
        is_feature = (key in known.FEATURES or key in known.ARGUMENTS) and not has_forms
        is_ours = any(map(is_guess, cells)) or (layout.record is not None and heading.isupper())
        if record.names_a_cell(heading):
            layout.cells.append(column)
        elif is_feature:
            if _varies_the_form(key, cells, has_tags):
                layout.tags.append(column)
        elif layout.form is None and names_a_cell(heading):
            layout.cells.append(column)
        elif known.is_note(heading) or known.is_about_the_lemma(heading):
            continue
        elif layout.form is None and heading and is_ours:
            layout.cells.append(column)
        elif cells and not has_tags and heading.isalpha() and all(map(str.isupper, cells)):
            layout.tags.append(column)
        elif has_forms and heading and not has_tags:
            layout.cells.append(column)
        elif not all(map(str.isdigit, cells)):
            unclear.append(column)
    layout.tags.sort()
    layout.cells.sort()
    if layout.cells and unclear:
        heading = layout.headings[unclear[0]]
        advice = f"Give --columns 'cell={heading}' if it holds forms, or '_={heading}' to skip it"
        raise UserError(
            f"{place}: cannot tell what '{layout.heading(unclear[0])}' holds. "
            + (f"{advice}; or" if heading else "Please")
            + " head it with its tags, or `notes`."
        )
    if has_tags and layout.tags[-1] + 1 in free:
        refuse_further_tags(place, body, [each for each in unclear if each > layout.tags[-1]])
    refuse_twin_cells(place, layout)


def refuse_further_tags(place: str, body: list[Line], unnamed: Iterable[int]) -> None:
    """In a file with semicolons between its columns, a bundle without quotes falls apart."""

    def is_tag(cell: str) -> bool:
        return cell.isupper() and has_known_tags(cell)

    if any(share(body, column, is_tag) > 0.5 for column in unnamed):
        raise UserError(
            f"{place}: more tags follow the column of tags. Put each bundle in one cell, in quotes "
            'if semicolons part the columns: "N;PL". Or name every column in --columns, as tags to '
            "join it or as _ to skip it."
        )


def _varies_the_form(key: str, cells: list[str], has_tags: bool) -> bool:
    """`number` may count the rows, and beside a column of tags `person` may name the speaker."""
    if key == "number" and len(set(cells)) > 3 and all(map(str.isdigit, cells)):
        return False
    is_sure = not has_tags or known.FEATURES.get(key) == "POS" or key in known.ARGUMENTS
    return is_sure or 2 * sum(cell.isupper() or names_a_cell(cell) for cell in cells) > len(cells)


def refuse_twin_cells(place: str, layout: Layout) -> None:
    seen: dict[tuple[str, ...], int] = {}
    for column in layout.cells:
        twin = seen.setdefault(parse_bundle(layout.headings[column]), column)
        if twin != column:
            raise UserError(
                f"{place}: '{layout.headings[twin]}' and '{layout.headings[column]}' head the same "
                "cell. Add the tag that tells them apart, or write both forms in one cell: a / b."
            )
