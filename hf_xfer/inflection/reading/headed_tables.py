"""The layout of a table with a header: a list, or a grid with a heading for each cell."""

from collections import defaultdict

from ...errors import UserError, suggest
from ...io.tables import Line
from ..tags import has_known_tags, looks_like_bundle, names_a_cell
from . import headings as known
from .headings import key_of, text_of
from .layout import Layout, cell_of, filled_width, share
from .other_columns import assign_the_rest, holds_forms, refuse_twin_cells

_MOST_TITLE_LINES = 10
Roles = dict[str, list[int]]


def headed_layout(
    name: str, table: list[Line], named: dict[str, str], *, has_order: bool = False
) -> Layout | None:
    """None if the table has no header.

    `named` has the roles that the user gave to headings. If they gave the columns' order instead,
    only a header that names all of a list's columns overrules it.
    """
    for start, line in enumerate(table[: _MOST_TITLE_LINES + 1]):
        headings, below = _texts(line), table[start + 1 : start + 201]
        if has_order:
            roles = _roles_by_name(headings, below, {})
            if {"lemma", "tags"} <= roles.keys() and ("form" in roles or len(headings) == 2):
                return _under_header(name, table, start, {})
        elif _is_header(headings, below, named):
            return _under_header(name, table, start, named)
        elif _is_turned_grid(headings, below):
            return _turned_grid(name, table, start)
    return None


def _texts(line: Line) -> list[str]:
    return [text_of(cell) for cell in line.cells[: filled_width(line)]]


def _is_header(headings: list[str], below: list[Line], named: dict[str, str]) -> bool:
    if sum(heading.casefold() in named for heading in headings) >= min(2, len(named)) > 0:
        return True
    roles = _roles_by_name(headings, below, {})
    if "lemma" in roles and {"tags", "record"} & roles.keys():
        return True
    features = [c for c, heading in enumerate(headings) if key_of(heading) in known.FEATURES]
    cells = [c for c, heading in enumerate(headings) if c not in features and names_a_cell(heading)]
    # The row `verb verbs N;PL` is no header, because the cells below N;PL are tags too.
    if not below or any(share(below[1:] or below, c, names_a_cell) > 0.5 for c in cells):
        return False
    if "lemma" not in roles:
        return len(cells) > 1
    if cells or features:
        return True
    # With headings that we do not know, the lemma's must be beyond doubt.
    lemma = roles["lemma"][0]
    if key_of(headings[lemma]) not in known.SURE_ROLES:
        return False
    has_forms = any(holds_forms(below, column, lemma) for column in range(len(headings)))
    return "form" in roles or (has_forms and not any(map(looks_like_bundle, _texts(below[0]))))


def _roles_by_name(headings: list[str], below: list[Line], named: dict[str, str]) -> Roles:
    roles: Roles = defaultdict(list)
    free = {}
    for column, heading in enumerate(headings):
        if heading.casefold() in named:
            roles[named[heading.casefold()]].append(column)
        elif (role := known.SURE_ROLES.get(key_of(heading))) and role not in named.values():
            roles[role].append(column)
        else:
            free[key_of(heading)] = column
    for role, keys in known.FALLBACKS.items():
        for key in (key for key in keys if key in free and role not in roles):
            # A gloss may be a translation, and CLDF's parameter may be a concept or a cell.
            may_be_other = role == "tags" and (key in known.GLOSSES or key == "parameterid")
            if not may_be_other or share(below, free[key], _has_tags) > 0.5:
                roles[role].append(free.pop(key))
    return dict(roles)


def _has_tags(cell: str) -> bool:
    return looks_like_bundle(cell) or (" " not in cell and cell[1:] != cell[1:].lower())


def _under_header(name: str, table: list[Line], start: int, named: dict[str, str]) -> Layout:
    place = f"{name}, line {table[start].number}"
    first, last = _header_lines(table, start)
    headings = _joined_headings(table[first : last + 1])
    repeated = [_texts(line) for line in table[first : last + 1]]
    corner = {line.cells[0] for line in table[first : last + 1] if isinstance(line.cells[0], str)}
    body = [
        line
        for line in table[last + 1 :]
        if not (str(line.cells[0]) in corner and _texts(line) in repeated)
    ]
    present = {heading.casefold() for heading in headings}
    # One `--columns` serves all the files of a command, and some of them may need none.
    if {"lemma", "form", "tags"} <= present and present.isdisjoint(named):
        named = {}
    if missing := named.keys() - present:
        wanted = min(missing)
        raise UserError(f"{place}: no column is headed '{wanted}'. {suggest(wanted, headings)}")
    roles = _roles_by_name(headings, body, named)
    for role, (one, *more) in roles.items():
        if more and role in known.SURE_ROLES.values() and role not in named.values():
            raise UserError(
                f"{place}: several columns give the {role}. "
                + ("Join them with " if role == "tags" else "Keep one, or choose with ")
                + f"--columns '{role}={headings[one]}'."
            )
    single = {role: columns[0] for role, columns in roles.items()}
    taken = {column for columns in roles.values() for column in columns}
    free = [column for column in range(len(headings)) if column not in taken]
    lemma = single["lemma"] if "lemma" in single else _unnamed_lemma(place, headings, body, free)
    layout = Layout(body, len(headings), lemma, single.get("form"), roles.get("tags", []))
    layout.language, layout.record = single.get("language"), single.get("record")
    layout.cells, layout.dismissed = roles.get("cell", []), roles.get("_", [])
    layout.headings, layout.titles = headings, [line.number for line in table[:first]]
    assign_the_rest(place, layout, [column for column in free if column != lemma])
    if not layout.tags and not layout.cells:
        raise UserError(
            f"{place}: no column holds tags. Head it `tags`, or give --columns tags=HEADING."
        )
    for title in table[:first]:
        if all(cell_of(title, column) for column in layout.roles()):
            raise UserError(f"{name}, line {title.number}: a row above the header. Move it below.")
    return layout


def _header_lines(table: list[Line], start: int) -> tuple[int, int]:
    """A grid's header may have several lines, such as tenses above persons."""

    def has_only_cells(line: Line) -> bool:
        corner, *rest = _texts(line)
        names = [text for text in rest if text and not known.is_note(text)]
        is_corner = not corner or known.SURE_ROLES.get(key_of(corner)) == "lemma"
        return is_corner and bool(names) and 2 * sum(map(names_a_cell, names)) > len(names)

    first = last = start
    if any(map(names_a_cell, _texts(table[start]))):
        while first and has_only_cells(table[first - 1]):
            first -= 1
        while last + 1 < len(table) and has_only_cells(table[last + 1]):
            last += 1
    return first, last


def _joined_headings(lines: list[Line]) -> list[str]:
    """An upper heading reaches to the next one, as a merged cell does."""
    headings = [cell_of(lines[-1], column) for column in range(max(map(filled_width, lines)))]
    for line in reversed(lines[:-1]):
        above = ""
        for column, lower in enumerate(headings):
            own = cell_of(line, column)
            above = (own or above) if lower else ""
            is_cell = key_of(lower) not in known.SURE_ROLES and not known.is_note(lower)
            is_below = above and is_cell and above != lower
            headings[column] = f"{above};{lower}" if is_below else lower or own
    return headings


def _unnamed_lemma(place: str, headings: list[str], body: list[Line], free: list[int]) -> int:
    """A grid's lemmas stand first, after any row numbers."""
    column = next((c for c in free if share(body, c, str.isdigit) < 0.5), None)
    if (
        column is None
        or names_a_cell(headings[column])
        or share(body, column, has_known_tags) > 0.5
    ):
        raise UserError(
            f"{place}: no column holds lemmas. Head it `lemma`, or give --columns lemma=HEADING. "
            "A grid has a line for each lemma, and a column for each cell."
        )
    return column


def _is_turned_grid(headings: list[str], below: list[Line]) -> bool:
    """Lemmas along the top, and cells down the side."""
    if len(headings) < 2 or (headings[0] and known.SURE_ROLES.get(key_of(headings[0])) != "tags"):
        return False
    if any(key_of(heading) in known.SURE_ROLES for heading in headings[1:]):
        return False
    return share(below, 0, names_a_cell) > 0.5 and not any(map(names_a_cell, headings[1:]))


def _turned_grid(name: str, table: list[Line], start: int) -> Layout:
    header, *lines = table[start:]
    for line in lines:
        if not cell_of(line, 0):
            raise UserError(f"{name}, line {line.number}: no tags. Fill in the first column.")
    body = [
        Line(
            header.number,
            [cell_of(header, column)]
            + [line.cells[column] if column < len(line.cells) else None for line in lines],
        )
        for column in range(1, max(map(filled_width, table[start:])))
        if not known.is_note(cell_of(header, column))
    ]
    layout = Layout([line for line in body if filled_width(line)], len(lines) + 1, 0)
    layout.headings = ["lemma", *(cell_of(line, 0) for line in lines)]
    layout.lines_of_cells = {column: line.number for column, line in enumerate(lines, 1)}
    layout.cells = list(layout.lines_of_cells)
    layout.titles = [line.number for line in table[:start]]
    refuse_twin_cells(name, layout)
    return layout
