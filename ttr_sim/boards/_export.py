"""Writing a board in the clean CSV format. A column of the expansions is written only if a part uses it."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ttr_sim._support.files import csv_text, write_whole
from ttr_sim.boards._reader.cells import guard
from ttr_sim.boards._reader.headers import CITY_EXTRAS, CLEAN_HEADER, Kind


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
