"""A table from any source: a file, a sheet, a section of either, or a list in JSON."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ttr_sim._support.errors import BoardError
from ttr_sim.boards._reader.cells import is_blank, is_number
from ttr_sim.boards._reader.headers import Kind

MAX_COLUMNS = 100
MAX_ROWS = 2000  # far more than any board, so that a wrong file is refused quickly
MAX_LISTED = 8  # things that one message names


class Row(NamedTuple):
    place: str  # such as "line 7" or "item 7"
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def filled(self) -> int:
        return sum(map(bool, self.cells))

    def has_number(self) -> bool:
        return any(map(is_number, self.cells))

    def text(self) -> str:
        return repr(", ".join(self.cells).strip(", ")[:80])


@dataclass(eq=False)
class SourceTable:
    where: str  # the file's path, and after a # any sheet, key or section number
    named: Kind | None  # what its title, or else its name, says that it holds
    rows: list[Row] = field(default_factory=list)
    header: Row = Row("", [])  # noqa: RUF009 (it is never changed)
    is_json: bool = False  # then names carry no spreadsheet's apostrophe
    mirrored: bool = False  # a route may be listed from both of its ends
    given: bool = False  # the header is from --columns
    problem: str | None = None  # the refusal, and `notes` the warnings, in case the table is used
    notes: list[str] = field(default_factory=list)
    kind: Kind = "routes"

    def label(self, row: Row) -> str:
        return f"{self.where}, {row.place}"

    def column(self, at: int) -> str:
        return f"column {self.header.cell(at) or at + 1!r}"

    def values(self, column: int) -> list[str]:
        return [row.cell(column) for row in self.rows if not is_blank(row.cell(column))]


def limited(rows: Iterable[Row], where: str) -> Iterator[Row]:
    """Yield the rows that hold anything, less their empty ends, and refuse too many."""
    for count, row in enumerate(filter(Row.filled, rows), 1):
        while not row.cells[-1]:
            row.cells.pop()
        if count > MAX_ROWS or len(row.cells) > MAX_COLUMNS:
            limits = f"{MAX_ROWS:,} rows and {MAX_COLUMNS} columns"
            raise BoardError(f"{where}, {row.place}: a board's table has at most {limits}")
        yield row


def warn(message: str) -> None:
    warnings.warn(message, stacklevel=2)


def some_of(items: list[str], between: str = ", ") -> str:
    more = f"{between}and {len(items) - MAX_LISTED} more" if len(items) > MAX_LISTED else ""
    return between.join(items[:MAX_LISTED]) + more
