"""Writing a board in the clean CSV format. A column of the expansions is written only if a part uses it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ttr_sim._support.files import csv_text, write_whole
from ttr_sim.boards._reader.cells import guard
from ttr_sim.boards._reader.words import CITY_EXTRAS, CLEAN_HEADER, Kind


def write_table(folder: Path, kind: Kind, parts: Sequence[Any]) -> None:
    header = [*CLEAN_HEADER[kind]]
    rows: list[Sequence[object]] = [part[: len(header)] for part in parts]
    if kind == "cities":
        extras = [field for field in CITY_EXTRAS if any(getattr(city, field) for city in parts)]
        header += extras
        rows = [
            (*row, *(getattr(city, field) for field in extras)) for row, city in zip(rows, parts, strict=True)
        ]
    elif kind == "tickets" and any(ticket.others for ticket in parts):
        header.append("ticket")
        rows = [
            (ticket.a, place, points, ticket.long, number)
            for number, ticket in enumerate(parts, 1)
            for place, points in ticket.destinations
        ]
    lines = [header, *(map(_cell, row) for row in rows)]
    write_whole(folder / f"{kind}.csv", csv_text(lines))


def _cell(value: object) -> object:
    if isinstance(value, str):
        return guard(value)
    return int(value) if isinstance(value, bool) else value
