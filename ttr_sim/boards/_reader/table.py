"""A file's rows, with its header found and its titles, comments and totals set aside."""

import re
import warnings
from typing import NamedTuple

from ttr_sim._support.errors import BoardError
from ttr_sim.boards._reader.cells import TOTAL, is_number
from ttr_sim.boards._reader.headers import Kind, role_of

_RULE = re.compile(r"[-–—=_:+* ]*")
_UNIT = re.compile(r"|-|[(\[].*[)\]]")


class Row(NamedTuple):
    place: str  # "line 7", or "route 7" in JSON
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def text(self) -> str:
        return repr(", ".join(self.cells).strip(", ")[:80])


class SourceTable(NamedTuple):
    file: str
    kind: Kind
    header: Row | None
    rows: list[Row]
    is_sheet: bool = False  # whether names may carry a spreadsheet's apostrophe

    def label(self, row: Row) -> str:
        return f"{self.file}, {row.place}"

    def values(self, column: int) -> list[str]:
        """Return the cells of a column that are not empty."""
        return [row.cell(column) for row in self.rows if row.cell(column)]

    def width(self) -> int:
        return max(len(row.cells) for row in [*self.rows, self.header or Row("", [])])


def warn(message: str) -> None:
    warnings.warn(message, stacklevel=2)


def sheet(file: str, kind: Kind, rows: list[Row]) -> SourceTable:
    """Return the table in the rows of a spreadsheet."""
    table = SourceTable(
        file, kind, None, [row for row in rows if not _RULE.fullmatch("".join(row.cells))], True
    )
    start = _header_index(table)
    if start is not None:
        table = _below_header(table, start)
    table = _without_comments(table)
    if start is None:
        table = _without_titles(table)
    if table.rows and _is_total(table.rows[-1]):
        table.rows.pop()
    return table


def known_headings(cells: list[str], kind: Kind) -> int:
    """Count the cells that would name a column, if the row could be a header."""
    if any(map(is_number, cells)):
        return 0
    return sum(role_of(cell, kind) not in (None, "spare") for cell in cells if cell)


def _header_index(table: SourceTable) -> int | None:
    """Find the row that names most columns, among those above the first rows of data."""
    best, most, data_rows = None, 0, 0
    for index, row in enumerate(table.rows):
        known = known_headings(row.cells, table.kind)
        filled = sum(map(bool, row.cells))
        lone_list = table.kind == "cities" and index == 0 and table.width() == 1
        # One known word could be a title, and a row such as "A, B, three" is broken data.
        if known > most and (known >= 2 or lone_list or _names_main_column(table, index)):
            best, most = index, known
        elif best is not None and most >= 2 and filled >= 2:
            break
        data_rows += filled >= 3 and any(map(is_number, row.cells))
        if data_rows > 3:
            break
    return best


def _names_main_column(table: SourceTable, index: int) -> bool:
    cells = table.rows[index].cells
    return sum(map(bool, cells)) >= 2 and any(
        role_of(cell, table.kind) in ("length", "points", "name") for cell in cells
    )


def _below_header(table: SourceTable, start: int) -> SourceTable:
    header = table.rows[start]
    numeric = [
        column
        for column, heading in enumerate(header.cells)
        if (role_of(heading, table.kind) or "").rstrip("?") in ("length", "points", "lat")
    ]
    for row in table.rows[:start]:
        if sum(map(bool, row.cells)) >= 3 and any(
            is_number(row.cell(n)) for n in numeric or range(table.width())
        ):
            raise BoardError(
                f"{table.label(row)}: {row.text()} is above the header; move it below or remove it"
            )
    rows = [row for row in table.rows[start + 1 :] if row.cells != header.cells or not numeric]
    if rows and all(map(_UNIT.fullmatch, rows[0].cells)):
        del rows[0]
    return table._replace(header=header, rows=rows)


def _without_comments(table: SourceTable) -> SourceTable:
    rows = []
    for row in table.rows:
        alone = not any(row.cells[1:])
        if not row.cells[0].startswith(("#", "//") if alone else ("# ", "// ")):
            rows.append(row)
        elif not alone:
            warn(f"{table.label(row)}: skipped the comment {row.text()}")
    return table._replace(rows=rows)


def _without_titles(table: SourceTable) -> SourceTable:
    """Drop the lone cells above a headerless table, unless one looks like a row without separators."""
    wide = [index for index, row in enumerate(table.rows) if sum(map(bool, row.cells)) > 1]
    start = wide[0] if wide else 0
    names = {cell for row in table.rows[start:] for cell in row.cells if cell and not is_number(cell)}
    for row in table.rows[:start]:
        title = "".join(row.cells)
        if any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", title) for name in names) and re.search(
            r"\d", title
        ):
            raise BoardError(
                f"{table.label(row)}: {row.text()} is not split into columns as the other rows are"
            )
        warn(f"{table.label(row)}: took {row.text()} for a title")
    return table._replace(rows=table.rows[start:])


def _is_total(row: Row) -> bool:
    words = [cell for cell in row.cells if cell and not is_number(cell)]
    return len(words) == 1 and TOTAL.fullmatch(words[0]) is not None
