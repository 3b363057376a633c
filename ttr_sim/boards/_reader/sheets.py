"""Finding the tables among a sheet's rows, and setting their titles, comments and totals aside."""

import re
from collections.abc import Iterable
from dataclasses import replace

from ttr_sim.boards._reader.cells import TOTAL, is_blank, is_colors, is_number
from ttr_sim.boards._reader.headers import Kind, kind_of, known_headings, role_of
from ttr_sim.boards._reader.table import Row, SourceTable, limited

_RULE = re.compile(r"[-–—=_:+* ]*")
_UNIT = re.compile(r"|-|[(\[].*[)\]]")


def sheet_tables(rows: Iterable[Row], where: str, named: Kind | None) -> list[SourceTable]:
    rows = [row for row in limited(rows, where) if not _RULE.fullmatch("".join(row.cells))]
    data = {cell for row in rows if row.has_number() for cell in row.cells if cell}
    tables = [table for each in _sections(rows, where, named, data) for table in _tables_in(each, data)]
    first, *others = [table for table in tables if table.rows] or tables[-1:]
    return [first, *(replace(table, where=f"{where}#{number}") for number, table in enumerate(others, 2))]


def _sections(rows: list[Row], where: str, named: Kind | None, data: set[str]) -> list[SourceTable]:
    """Cut at each title that announces another kind of table, and at each new header."""
    sections, header, has_data = [SourceTable(where, named)], None, False
    for row in rows:
        is_lone = row.filled() == 1 and not (named == "cities" and header)  # there it is a name
        if is_lone and (title := kind_of(row.cells[-1], whole=True)):
            if title != sections[-1].named:
                sections.append(SourceTable(where, title))
                header = None
            continue
        if row.has_number():
            has_data = True
        elif row.cells != header and known_headings([cell for cell in row.cells if cell not in data]) >= 2:
            if header and has_data:
                above = sections[-1].rows
                sections.append(SourceTable(where, None, [above.pop()] if above[-1].filled() == 1 else []))
            header, has_data = row.cells, False
        sections[-1].rows.append(row)
    return sections


def _tables_in(table: SourceTable, data: set[str]) -> list[SourceTable]:
    """Return a section's table, and any list of cities above it."""
    rows = [row for row in table.rows if row.filled() > 1 or not row.cells[0].startswith(("#", "//"))]
    comments = [row for row in rows if row.cells[0].startswith(("# ", "// "))]
    start = next((at for at, row in enumerate(rows) if row.filled() > 1 and row not in comments), 0)
    if matrix := _matrix(rows[start:]):
        return [replace(table, rows=matrix, named="routes", mirrored=True)]
    if (at := _header_index(rows, start, data)) is not None:
        table.header, start = rows[at], at + 1
    table.notes += [f"{r.place}: skipped the comment {r.text()}" for r in comments if r != table.header]
    table.rows = _body(table.header, [row for row in rows[start:] if row not in comments])
    above = [row for row in rows[:start] if row not in (table.header, *comments)]
    listed = [row for row in above if row.filled() == 1 and not is_number(row.cells[-1])]
    if sum(row.cells[-1] in data for row in listed) > max(2, len(listed) / 2):
        return [SourceTable(table.where, "cities", listed), table]
    for row in reversed(above):
        _check_title(table, row, data)
    return _by_first_cell(table) or [table]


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
    known = [known_headings(row.cells) for row in rows[: min(ends, default=len(rows))]]
    if max(known, default=0) >= 2:
        return known.index(max(known))
    if len(rows) < start + 2 or any(cell in data or is_colors(cell) for cell in rows[start].cells):
        return None
    row, below = rows[start : start + 2]
    names_cities = {*map(role_of, row.cells)} & {"city", "name", "label", "code", "pair"}
    return start if names_cities or (below.has_number() and 1 < below.filled() <= row.filled()) else None


def _body(header: Row, rows: list[Row]) -> list[Row]:
    """Return the rows less repeated headers, a first row of units and a last one of totals."""
    rows = [row for row in rows if row.cells != header.cells or row.filled() == 1]
    words = [cell for row in rows[-1:] for cell in row.cells if cell and not is_number(cell)]
    has_total = len(words) == 1 and TOTAL.fullmatch(words[0]) is not None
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
        table.notes.append(f"{row.place}: took {row.text()} for a title")


def _by_first_cell(table: SourceTable) -> list[SourceTable]:
    """Split a table whose first column says what each row is, as `node` and `path` do."""
    groups: dict[Kind | None, list[Row]] = {}
    for row in table.rows:
        groups.setdefault(kind_of(row.cells[0], whole=True), []).append(Row(row.place, row.cells[1:]))
    header = Row(table.header.place, table.header.cells[1:])
    tables = [replace(table, named=kind, rows=rows, header=header) for kind, rows in groups.items()]
    return tables if len(groups) > 1 and None not in groups else []
