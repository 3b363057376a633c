"""Finding the tables in a JSON file."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ttr_sim._support.errors import BoardError
from ttr_sim.boards._checks import STORED_KEYS, check_version
from ttr_sim.boards._reader.cells import tidy
from ttr_sim.boards._reader.table import Row, SourceTable, limited
from ttr_sim.boards._reader.words import kind_of, role_of


def json_tables(data: Any, file: str) -> list[SourceTable]:
    keys = set(data) if isinstance(data, dict) else set()
    if keys >= set(STORED_KEYS) and isinstance(data["version"], int):
        check_version(data["version"], file)
    if keys >= {"edition", "players"} and "routes" not in map(kind_of, keys):
        cure = "Game.from_position(position).edition.board is the board that it is played on"
        raise BoardError(f"{file} is a position, and lacks a board's list of routes; {cure}")
    if not (tables := list(_tables_in(data, file, ""))):
        raise BoardError(f"{file}: found no list of routes, tickets or cities in {json.dumps(data)[:60]}")
    tables = [table for table in tables if table.rows] or tables[:1]
    return tables if tables[1:] else [replace(tables[0], where=file)]


def _tables_in(value: Any, where: str, name: str) -> Iterator[SourceTable]:
    items, links = _inside(value), []
    if isinstance(value, dict) and _is_network(value):
        items, links = [], [link for city, found in value.items() for link in _links(found, city)]
    elif isinstance(value, dict) and (
        all(map(_is_part, items)) or (kind_of(name) and not any(map(_is_list, items)))
    ):
        items = [_keyed(key, item) for key, item in value.items()]
    elif not isinstance(value, list):
        for key in value if items else ():
            yield from _tables_in(value[key], f"{where}#{key}", key if kind_of(key) else name)
        return
    for city in (item for item in items if isinstance(item, dict)):
        names = [city[key] for role in ("city", "name", "code") for key in city if role_of(key) == role]
        nested = [key for key, each in city.items() if isinstance(each, dict) or _is_list(each) or each == []]
        keys = [key for key in nested if names and kind_of(key) == "routes"]
        links += [link for key in keys for link in _links(city.pop(key), names[0])]
    yield _table(items, where, name)
    yield replace(_table(links, f"{where}#links", "routes"), mirrored=True)


def _inside(value: Any) -> list[Any]:
    return list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []


def _is_list(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, list | dict) for item in value)


def _is_part(value: Any) -> bool:
    """Tell one route, ticket or city from a collection of them."""
    if isinstance(value, dict):
        plain = {role_of(key) for key, each in value.items() if not _inside(each)}
        return bool(plain & {"length", "points", "lat", "y"})
    return not _is_list(value) and any(isinstance(item, int | float) for item in _inside(value))


def _keyed(key: str, item: Any) -> Any:
    """Return a part that was filed under its name or id, with that among its fields."""
    fields = item if isinstance(item, list) else [item]
    has_ends = sum(isinstance(field, str) for field in fields) >= 2
    return (
        {"name": key, "key": key} | item if isinstance(item, dict) else item if has_ends else [key, *fields]
    )


def _is_network(data: dict[str, Any]) -> bool:
    """Tell an object that maps each city to its neighbours, for its keys come again inside it."""
    cells = {cell for each in data.values() for link in _links(each) for cell in map(_cell, _inside(link))}
    return len(data.keys() & cells) >= max(2, len(data) / 2)


def _links(value: Any, *ends: Any) -> list[Any]:
    """Return each route that is nested below a city."""
    if _is_list(value):
        return [link for item in value for link in _links(item, *ends)]
    if not isinstance(value, dict):
        return [[*ends, *(_inside(value) or [value])]] if value != [] else []
    if _is_part(value) or len(ends) == 2:
        return [dict(zip(("from", "to"), ends, strict=False)) | value]
    return [link for city, item in value.items() for link in _links(item, *ends, city)]


def _table(items: list[Any], where: str, name: str) -> SourceTable:
    numbered = [(f"item {number}", item) for number, item in enumerate(items, 1)]
    if all(isinstance(item, list) for item in items):
        rows = [Row(place, [_cell(value) for value in item]) for place, item in numbered]
        header = rows.pop(0) if rows and len(rows[0].headings()) >= 2 else Row("", [])
        return SourceTable(where, name, list(limited(rows, where)), header, is_json=True)
    records = [(place, record) for place, item in numbered for record in _records(item, place)]
    header = Row("its keys", list(dict.fromkeys(key for _, record in records for key in record)))
    next(limited([header], where), None)
    filled = (Row(place, [record.get(key, "") for key in header.cells]) for place, record in records)
    return SourceTable(where, name, list(limited(filled, where)), header, is_json=True)


def _records(item: Any, place: str) -> list[dict[str, str]]:
    """Return an item's fields as cells: once, or for a ticket with `others`, once for each destination."""
    record: dict[str, str] = {}
    for key, value in item.items() if isinstance(item, dict) else [("name", item)]:
        if isinstance(value, dict) and "name" not in value and not _is_part(item):  # as in "at": {"x": 1}
            record |= {inner: _cell(each) for inner, each in value.items()}
        elif isinstance(value, list) and role_of(key) in ("pair", "city") and len(value) == 2:
            record |= {"endpoint 1": _cell(value[0]), "endpoint 2": _cell(value[1])}
        elif isinstance(value, list) and role_of(key) in ("color", "color2"):
            record[key] = "/".join(map(_cell, value))
        else:
            is_no_name = isinstance(value, list | bool) and role_of(key) in ("a", "b", "name")
            record[key] = "" if is_no_name else _cell(value)
    if not record.pop("others", None):
        return [record]
    others = [[*map(_cell, _inside(pair)), "", ""] for pair in _inside(item.get("others"))]
    record["ticket"] = place
    return [record, *(record | {"b": b, "points": points} for b, points, *_ in others)]


def _cell(value: Any) -> str:
    value = value.get("name", value) if isinstance(value, dict) else value
    return "" if value is None else tidy(value) if isinstance(value, str) else json.dumps(value)
