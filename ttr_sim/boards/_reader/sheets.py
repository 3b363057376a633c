"""Finding the tables among a sheet's rows, and setting their titles, comments and totals aside."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile

from ttr_sim.boards._parts import fold
from ttr_sim.boards._reader.cells import is_blank, is_colors, is_number, sheet_error
from ttr_sim.boards._reader.table import Row, SourceTable, limited
from ttr_sim.boards._reader.words import OTHER, kind_of, role_of, says_long

_RULE = re.compile(r"[-–—=_:+* ]*")
_UNIT = re.compile(r"|-|[(\[].*[)\]]")
_PLACES = {"a", "city", "pair"}


def sheet_tables(rows: Iterable[Row], where: str, name: str) -> list[SourceTable]:
    """Return the tables of a sheet or a text file. Of several, its name speaks only for an untitled first one."""
    rows = [row for row in limited(rows, where) if not _RULE.fullmatch("".join(row.cells))]
    data = {cell for row in rows if row.has_number() and not _is_comment(row) for cell in row.cells if cell}
    sections = [each for block in _side_by_side(rows, where) for each in _sections(block, where, name, data)]
    tables = [table for section in sections for table in _tables_in(section, data)]
    tables = [table for table in tables if table.rows] or tables[-1:]
    if len(tables) == 1:
        return [replace(tables[0], name=tables[0].name if kind_of(tables[0].name) else name)]
    for number, table in enumerate(tables, 1):
        table.where += f"#{number}" * (number > 1)
        title = f"{table.name!r} " * (table.name not in ("", name))
        table.section = f" (the section {title}from {table.rows[0].place})"
    return tables


def _is_comment(row: Row) -> bool:
    """Tell a comment from a row numbered `#1`, and from a header that starts with `#`."""
    is_marked = re.match(r"#(?!\d)|//", row.cells[0]) and not sheet_error(row.cells[0])
    return bool(is_marked) and len(row.headings()) < 2


def _side_by_side(rows: list[Row], where: str) -> list[list[Row]]:
    """Cut at an empty column, if the header names cities on both sides of it."""
    header = max(rows[:10], key=lambda row: len(row.headings()), default=Row("", []))
    for gap in (at for at in range(len(header.cells)) if not any(row.cell(at) for row in rows)):
        sides = slice(gap), slice(gap + 1, None)
        if all(_PLACES & {*map(role_of, header.cells[side])} for side in sides):
            left, right = (
                list(limited((Row(r.place, r.cells[side]) for r in rows), where)) for side in sides
            )
            return [left, *_side_by_side(right, where)]
    return [rows]


def _sections(rows: list[Row], where: str, name: str, data: set[str]) -> list[SourceTable]:
    """Cut at each title of another kind of table, at each new header, and where routes may stop at a comment."""
    sections, header, has_data = [SourceTable(where, name)], Row("", []), False
    for at, row in enumerate(rows):
        last, title = sections[-1], row.cells[-1]
        kind = kind_of(last.name)
        if row.filled() == 1 and kind_of(title, whole=True) and not (kind == "cities" and header.cells):
            if (kind_of(title), says_long(title)) != (kind, says_long(last.name)):
                sections.append(SourceTable(where, title))
                header, has_data = Row("", []), False
            continue
        if _is_comment(row):
            could_be_routes = kind in ("routes", None) and not {"points", "lat", "y"} & {*header.headings()}
            if has_data and could_be_routes and not row.has_number() and _lack_colors(rows[at + 1 :]):
                sections.append(SourceTable(where, ", ".join(row.cells)))
                header, has_data = Row("", []), False
        elif row.has_number():
            has_data = True
        elif (
            row.cells != header.cells
            and len(Row("", [c for c in row.cells if c not in data]).headings()) >= 2
        ):
            if header.cells and has_data:
                above = [last.rows.pop()] if last.rows[-1].filled() == 1 else []
                sections.append(SourceTable(where, above[0].cells[-1] if above else "", above))
            header, has_data = row, False
        if not last.rows and last is sections[0] and row.filled() == 1 and kind != "cities":
            last.name = title  # an unknown one, which may mean anything
        sections[-1].rows.append(row)
    return sections


def _lack_colors(rows: list[Row]) -> bool:
    """Tell whether rows follow, before any other comment, that have no more than two cities and numbers."""
    words = [
        [cell for cell in row.cells if cell and not is_number(cell)]
        for row in takewhile(lambda row: not _is_comment(row), rows)
        if row.has_number()
    ]
    return bool(words) and not any(len(row) > 2 or any(map(is_colors, row[1:])) for row in words)


def _tables_in(table: SourceTable, data: set[str]) -> list[SourceTable]:
    """Return a section's table, and any list of cities above it."""
    skipped = [row for row in table.rows if _is_comment(row) and row.filled() > 1]
    table.notes += [f"{table.label(row)}: skipped the comment {row.text()}" for row in skipped]
    rows = [row for row in table.rows if not _is_comment(row)]
    start = next((at for at, row in enumerate(rows) if row.filled() > 1), 0)
    if matrix := _matrix(rows[start:]):
        return [replace(table, rows=matrix, name="routes", mirrored=True)]
    above = rows[:start]
    if (at := _header_index(rows, start, data)) is not None:
        table.header, above, start = rows[at], rows[:at], at + 1
    table.rows = _body(table.header, rows[start:])
    listed = [row for row in above if row.filled() == 1 and not is_number(row.cells[-1])]
    if sum(row.cells[-1] in data for row in listed) > max(2, len(listed) / 2):
        return [SourceTable(table.where, "cities", listed), replace(table, name="")]
    for row in reversed(above):
        _check_title(table, row, data)
    groups: dict[str | None, list[Row]] = {}
    for row in table.rows:  # a first cell such as `node` or `path` may say what each row is
        groups.setdefault(kind_of(row.cells[0], whole=True), []).append(row)
    if not groups or None in groups or role_of(table.header.cell(0)) in _PLACES:
        return [table]
    return [replace(table, name=str(kind), rows=rows) for kind, rows in groups.items()]


def _matrix(rows: list[Row]) -> list[Row]:
    """Return a row for each length in a table of cities against cities, if that is what this is."""
    names = [row.cells[0] for row in rows[1:]]
    if len(names) < 3 or rows[0].cells[-len(names) :] != names:
        return []
    pairs = [(row, b, cell) for row in rows[1:] for b, cell in zip(names, row.cells[1:], strict=False)]
    return [Row(row.place, [row.cells[0], b, n]) for row, b, n in pairs if n != "0" and not is_blank(n)]


def _header_index(rows: list[Row], start: int, data: set[str]) -> int | None:
    """Find the row near the top that names most columns, or else a row of strange words above the numbers."""
    ends = [at for at, row in enumerate(rows) if row.has_number() and row.filled() >= 3][3:4]
    known = [len(row.headings()) for row in rows[: min(ends, default=len(rows))]]
    if max(known, default=0) >= 2:
        return known.index(max(known))
    if len(rows) < start + 2 or any(cell in data or is_colors(cell) for cell in rows[start].cells):
        return None
    row, below = rows[start : start + 2]
    names_cities = {*row.headings()} & {"city", "name", "label", "code", "pair"}
    return start if names_cities or (below.has_number() and 1 < below.filled() <= row.filled()) else None


def _body(header: Row, rows: list[Row]) -> list[Row]:
    """Return the rows less repeated headers, a first row of units and a last one of totals."""
    rows = [row for row in rows if row.cells != header.cells or row.filled() == 1]
    words = [c for row in rows[-1:] for c in row.cells if c and not is_number(c) and not sheet_error(c)]
    is_sum = re.fullmatch(f"{OTHER['total']}:?", fold("".join(words))) is not None
    has_total = is_sum and "lat" not in header.headings()  # where Somme is a place
    has_units = bool(header.cells and rows) and all(map(_UNIT.fullmatch, rows[0].cells))
    return rows[has_units : len(rows) - has_total]


def _check_title(table: SourceTable, row: Row, data: set[str]) -> None:
    """Refuse a row above a table, if it looks like one of its own."""
    if table.header.cells:
        numeric = [at for at, text in enumerate(table.header.cells) if role_of(text) in ("length", "points")]
        if row.filled() >= 3 and any(is_number(row.cell(at)) for at in numeric or range(len(row.cells))):
            table.problem = f"{table.label(row)}: {row.text()} is above the header; move or remove it"
    elif re.search(r"\d", row.text()) and any(map(str.isalpha, data & {*re.split(r"\W+", row.text())})):
        table.problem = f"{table.label(row)}: {row.text()} is not split into columns as the other rows are"
    else:
        table.notes.append(f"{table.label(row)}: took {row.text()} for a title")
