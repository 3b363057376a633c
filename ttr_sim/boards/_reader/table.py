"""A table from any source: a file, a sheet, a section of either, or a list in JSON."""

import shlex
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ttr_sim._support.errors import BoardError
from ttr_sim.boards._reader.cells import is_blank, is_number
from ttr_sim.boards._reader.words import SPARE, Kind, role_of

MAX_COLUMNS = 100
MAX_ROWS = 2000  # far more than any board, so that a wrong file is refused quickly
SIZE_LIMIT = f"a board's table has at most {MAX_ROWS:,} rows and {MAX_COLUMNS} columns"


class Row(NamedTuple):
    place: str  # such as "line 7" or "item 7"
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def filled(self) -> int:
        return sum(map(bool, self.cells))

    def has_number(self) -> bool:
        return any(map(is_number, self.cells))

    def headings(self) -> list[str]:
        """Return the roles that the cells would name, if the row could be a header."""
        roles = [] if self.has_number() else map(role_of, self.cells)
        return [role for role in roles if role and role != SPARE]

    def text(self) -> str:
        return repr(", ".join(self.cells).strip(", ")[:80])


@dataclass(eq=False)
class SourceTable:
    where: str  # the file's path, and after a # any sheet, key or section number
    name: str = ""  # its title, or else the name of its sheet, key or file, which may say what it holds
    rows: list[Row] = field(default_factory=list)
    header: Row = Row("", [])  # noqa: RUF009 (it is never changed)
    section: str = ""  # where it starts, if it is one of several in a file or a sheet
    is_json: bool = False  # then names carry no spreadsheet's apostrophe
    mirrored: bool = False  # a route may be listed from both of its ends
    hidden: bool | None = None  # for a workbook's sheet
    given: bool = False  # the header is from --columns
    key: dict[str, str] = field(default_factory=dict)  # from --words
    kind: Kind = "routes"
    roles: list[str] = field(default_factory=list)  # of its columns, as a table of that kind
    problem: str | None = None  # the refusal, and `notes` the warnings, in case the table is used
    notes: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # the columns that were not understood
    lacks: str = ""  # "colours" or "points", if it was read without them

    def label(self, row: Row) -> str:
        return f"{self.where}, {row.place}"

    def column(self, at: int) -> str:
        return f"column {self.header.cell(at) or at + 1!r}"

    def values(self, column: int) -> list[str]:
        return [row.cell(column) for row in self.rows if not is_blank(row.cell(column))]

    def columns_of(self, *roles: str) -> list[int]:
        return [at for at, role in enumerate(self.roles) if role in roles]

    def values_of(self, *roles: str) -> list[str]:
        return [cell for at in self.columns_of(*roles) for cell in self.values(at)]

    def doubt(self, cause: str, row: Row | None = None) -> None:
        """Refuse the table for this cause, unless it has an earlier problem or no rows."""
        if self.rows and not self.problem:
            row = row or (self.header if self.header.cells else self.rows[0])
            self.problem = f"{self.label(row)}: in {row.text()}, {cause}"

    def flag(self, roles: Iterable[str] = ()) -> str:
        """Return the flag that reads the table by these roles, or as it is read now."""
        return "--columns " + shlex.quote(f"{Path(self.where).name}={','.join(roles or self.roles)}")


def limited(rows: Iterable[Row], where: str) -> Iterator[Row]:
    """Yield the rows that hold anything, less their empty ends, and refuse too many."""
    for count, row in enumerate(filter(Row.filled, rows), 1):
        while not row.cells[-1]:
            row.cells.pop()
        if count > MAX_ROWS or len(row.cells) > MAX_COLUMNS:
            raise BoardError(f"{where}, {row.place}: {SIZE_LIMIT}")
        yield row


def warn(message: str) -> None:
    warnings.warn(message, stacklevel=2)
