"""Finding the tables in a JSON file."""

import json
from typing import Any

from ttr_sim._support.errors import BoardError
from ttr_sim.boards._checks import STORED_KEYS, check_version
from ttr_sim.boards._reader.cells import tidy
from ttr_sim.boards._reader.delimited import MAX_COLUMNS, MAX_ROWS
from ttr_sim.boards._reader.headers import Kind, kind_of, role_of
from ttr_sim.boards._reader.table import Row, SourceTable, known_headings, warn


def json_tables(data: Any, file: str, kind: Kind) -> dict[Kind, SourceTable]:
    """Return the table of this kind, and any others that the file holds beside it."""
    return {each: _table(items, file, each) for each, items in _lists(data, file, kind).items()}


def _lists(data: Any, file: str, kind: Kind) -> dict[Kind, Any]:
    if isinstance(data, list):
        return {kind: data}
    if not isinstance(data, dict):
        raise BoardError(f"{file}: expected a list of {kind}, not {json.dumps(data)[:40]}")
    if data.keys() >= set(STORED_KEYS) and isinstance(data["version"], int):
        check_version(data["version"], file)
    if (
        "edition" in data
        and isinstance(data.get("players"), list)
        and kind not in map(kind_of, data.keys() - {"ticket_deck"})
    ):
        raise BoardError(
            f"{file} is a position, and lacks a board's list of {kind}; "
            "Game.from_position(position).edition.board is the board that it is played on"
        )
    nested = {key: value for key, value in data.items() if isinstance(value, list | dict)}
    if data and len(nested) == len(data) and all(_is_record(value, kind) for value in data.values()):
        return {kind: data}
    named = _named_lists(nested, file)
    if kind in named:
        return named
    if len(nested) == 1 and not named:  # a wrapper, such as {"data": [...]}
        return _lists(next(iter(nested.values())), file, kind)
    keys = ", ".join(map(repr, list(data)[:10])) or "none"
    raise BoardError(f"{file}: found no list of {kind}; put it under the key {kind!r} (the keys are: {keys})")


def _is_record(value: Any, kind: Kind) -> bool:
    """Tell one part that is filed under its name or id from a list of parts."""
    if isinstance(value, list):
        return kind == "cities" and bool(value) and all(isinstance(item, int | float) for item in value)
    plain = [key for key, item in value.items() if not isinstance(item, list | dict)]
    return any((role_of(key, kind) or "").rstrip("?") in ("length", "points", "lat") for key in plain)


def _named_lists(nested: dict[str, Any], file: str) -> dict[Kind, Any]:
    keys: dict[Kind, str] = {}
    for key in nested:
        kind = kind_of(key)
        if kind and keys.setdefault(kind, key) != key:
            raise BoardError(f"{file}: both {keys[kind]!r} and {key!r} could be the {kind}; keep one list")
    for key, value in nested.items():
        if keys and value and isinstance(value, list) and key not in keys.values():
            warn(f"{file}: ignored the list {key!r}, which is not named routes, tickets or cities")
    return {kind: nested[key] for kind, key in keys.items()}


def _table(items: Any, file: str, kind: Kind) -> SourceTable:
    if isinstance(items, dict):
        items = [_with_name(key, item) if kind == "cities" else item for key, item in items.items()]
    if len(items) > MAX_ROWS:
        raise BoardError(f"{file}: a board file has at most {MAX_ROWS:,} {kind}, and this has {len(items):,}")
    places = [f"item {number} of the {kind}" for number in range(1, len(items) + 1)]
    if kind == "cities":
        items = [{"name": item} if isinstance(item, str | int) else item for item in items]
    if items and all(isinstance(item, list) for item in items):
        rows = [
            Row(place, [_cell(value) for value in item]) for place, item in zip(places, items, strict=True)
        ]
        has_header = known_headings(rows[0].cells, kind) >= 2
        return SourceTable(file, kind, rows[0] if has_header else None, rows[has_header:])
    records = [_record(item, kind, f"{file}, {place}") for place, item in zip(places, items, strict=True)]
    if kind == "tickets" and any("others" in record for record in records):
        cards = [
            (place, record | {"ticket": place, "others": "", "b": _cell(b), "points": _cell(points)})
            for place, record, item in zip(places, records, items, strict=True)
            for b, points in [(item.get("b"), item.get("points")), *item.get("others", [])]
        ]
        places, records = [place for place, _ in cards], [record for _, record in cards]
    keys = list(dict.fromkeys(key for record in records for key in record))
    if len(keys) > MAX_COLUMNS:
        raise BoardError(
            f"{file}: the {kind} have {len(keys):,} different keys, and the limit is {MAX_COLUMNS}"
        )
    rows = [
        Row(place, [record.get(key, "") for key in keys])
        for place, record in zip(places, records, strict=True)
    ]
    return SourceTable(file, kind, Row(f"the keys of the {kind}", keys), rows)


def _with_name(name: str, item: Any) -> Any:
    if isinstance(item, dict):
        return {"name": name, **item}
    return [name, *item] if isinstance(item, list) else [name, item]


def _record(item: Any, kind: Kind, label: str) -> dict[str, str]:
    if not isinstance(item, dict):
        raise BoardError(f"{label}: expected an object with named fields, not {json.dumps(item)[:40]}")
    record: dict[str, str] = {}
    for key, value in item.items():
        role = role_of(key, kind)
        if isinstance(value, list) and role in ("pair?", "city"):
            if len(value) != 2:
                raise BoardError(f"{label}: {key!r} must list two cities, not {len(value)}")
            record |= {"endpoint 1": _cell(value[0]), "endpoint 2": _cell(value[1])}
        elif isinstance(value, dict) and kind == "cities":  # as in "position": {"x": 1, "y": 2}
            record |= {inner: _cell(each) for inner, each in value.items()}
        elif isinstance(value, list) and (role or "").startswith("color"):
            record[key] = "/".join(_cell(each) for each in value)
        elif isinstance(value, list | dict | bool) and role in ("a", "b", "name") and not _has_name(value):
            raise BoardError(f"{label}: {key!r} must be a city's name, not {json.dumps(value)[:40]}")
        else:
            record[key] = _cell(value)
    return record


def _has_name(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("name"), str)


def _cell(value: Any) -> str:
    if _has_name(value):
        return tidy(value["name"])
    if value is None:
        return ""
    return tidy(value) if isinstance(value, str) else json.dumps(value)
