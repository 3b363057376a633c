"""Writing a board in the clean CSV format. A column of the expansions is written only if a part uses it."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ttr_sim._support.files import csv_text, write_whole
from ttr_sim.boards._reader.words import CITY_EXTRAS, CLEAN_HEADER, Kind

# What a spreadsheet would take for a formula, number, date or flag, or our reader for a comment or total.
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_NOT_PLAIN_TEXT = re.compile(rf"(?i)'*([^\w']|[\d_]|(true|false|(grand )?(totals?|sum):?)$|{_MONTH}\w*\W*\d)")


def guard(name: str) -> str:
    """Return a name with an apostrophe before it, if it needs one to stay text in a spreadsheet."""
    return f"'{name}" if _NOT_PLAIN_TEXT.match(name) else name


def unguard(cell: str) -> str:
    """Undo `guard`, leaving names such as 's-Hertogenbosch alone."""
    return cell[1:] if cell.startswith("'") and _NOT_PLAIN_TEXT.match(cell[1:]) else cell


def write_table(folder: Path, kind: Kind, parts: Sequence[Any]) -> None:
    rows: Iterable[Iterable[object]] = parts
    extras: list[str] = []
    if kind == "cities":
        extras = [field for field in CITY_EXTRAS if any(getattr(city, field) for city in parts)]
        rows = [(*city, *(getattr(city, field) for field in extras)) for city in parts]
    elif kind == "tickets" and any(ticket.others for ticket in parts):
        extras = ["ticket"]
        rows = [
            (ticket.a, place, points, ticket.long, number)
            for number, ticket in enumerate(parts, 1)
            for place, points in ticket.destinations
        ]
    lines = [[*CLEAN_HEADER[kind], *extras], *(map(_cell, row) for row in rows)]
    write_whole(folder / f"{kind}.csv", csv_text(lines))


def _cell(value: object) -> object:
    if isinstance(value, str):
        return guard(value)
    return int(value) if isinstance(value, bool) else value
