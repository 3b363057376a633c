"""Turning the rows of a table into routes, tickets and cities."""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

from ttr_sim._support.constants import MAX_TICKETS, MAX_TWINS
from ttr_sim._support.errors import BoardError, some_of, whole_number
from ttr_sim.boards._checks import Labelled
from ttr_sim.boards._parts import City, Route, Ticket, fold
from ttr_sim.boards._reader import cells
from ttr_sim.boards._reader.table import Row, SourceTable, warn
from ttr_sim.boards._reader.words import CITY_EXTRAS, CLEAN_HEADER, SPARE, TYPES, says_long

Fields = dict[str, Any]  # by role, what a row's filled cells mean
Parsers = dict[str, Callable[[str], Any]]

UNPRICED: Any = None  # the points of a ticket in a table that has none
_NAMES = ("a", "b", "city", "country")
_WORDED = ("color", "color2", "tunnel", "ferry", "double", "long", "attraction", "type")
_NEEDED = {**dict.fromkeys(("a", "b", "city", "pair"), "city"), "length": "number", "points": "number"}
_PARSERS: Parsers = {
    **dict.fromkeys(("length", "points", "count", "tracks", "district"), cells.whole),
    **dict.fromkeys(("lat", "lon", "x", "y", "y_down"), cells.coordinate),
    **{role: partial(cells.flag, role=role) for role in ("tunnel", "double", "long", "attraction")},
    "pair": cells.two_cities,
    **dict.fromkeys(("ferry", "locomotives"), cells.icons),
    "type": lambda cell: TYPES.get(cells.word(cell), cell),
    "coast": cells.coast,
    "ticket": str,
    "code": lambda cell: [cell],
}


def _read(table: SourceTable, build: Callable[[Fields], Any], **more: Any) -> Labelled:
    """Return what each row holds, with its label, or raise one `BoardError` for the rows that fail."""
    if table.problem:
        raise BoardError(table.problem)
    parsers = _PARSERS | dict.fromkeys(_NAMES, str if table.is_json else cells.unguard) | more
    found, failures = [], []
    for row in table.rows:
        try:
            found.append((table.label(row), build(_fields(table, parsers, row))))
        except BoardError as error:
            failures.append((row, error))
    for row, cause in failures:
        also = f"; also check {some_of([row.place for row, _ in failures[1:]])}" if failures[1:] else ""
        raise BoardError(f"{table.label(row)}: {cause} (the row is {row.text()}){also}")
    for note in table.notes:
        warn(note)
    if not table.rows and not table.is_json and table.kind != "routes":
        warn(f"{table.where} lists no {table.kind}")
    return found


def _fields(table: SourceTable, parsers: Parsers, row: Row) -> Fields:
    """Read a row's cells. Columns may share a role if they never disagree, or if it gives lists, which are joined."""
    fields: Fields = {"color2": [], "code": []}
    for at, role in enumerate(table.roles):
        cell = _translated(table, row.cell(at)) if role in _WORDED else row.cell(at)
        is_filled = cell.strip("-–—") if role in (*_NAMES, "color") else not cells.is_blank(cell)
        try:
            if role != SPARE and (problem := cells.sheet_error(cell)):
                raise BoardError(problem)
            value = parsers[role](cell) if is_filled and role != SPARE else None
        except BoardError as error:
            raise BoardError(f"{table.column(at)}: {error}") from None
        if role in ("color2", "code"):
            fields[role] += value or []
        elif value is not None and fields.setdefault(role, value) != value:
            rivals = f"{table.column(table.roles.index(role))} and {table.column(at)}"
            raise BoardError(f"{rivals} are ambiguous: both could be {role!r}")
    for role in (role for role in table.roles if role in _NEEDED and role not in fields):
        raise BoardError(f"{table.column(table.roles.index(role))}: the {_NEEDED[role]} is missing")
    return fields | dict(zip("ab", fields.get("pair", ()), strict=False))


def _translated(table: SourceTable, cell: str) -> str:
    """Put a cell, or else each of its words, into English by the user's key."""
    return table.key.get(fold(cell)) or re.sub(r"\w+", lambda w: table.key.get(fold(w[0]), w[0]), cell)


def _sorts(fields: Fields, *special: str) -> list[bool]:
    """Tell whether a row is of each special sort, by a column of that name or by its type."""
    if fields.get("type", "normal") not in ("normal", *special):
        raise BoardError(f"the type {fields['type']!r} is not normal or {' or '.join(special)}")
    return [bool(fields.get(sort)) or fields.get("type") == sort for sort in special]


def read_routes(table: SourceTable) -> Labelled:
    palette, doubts = cells.palette_for([_translated(table, c) for c in table.values_of("color", "color2")])
    colored = table.columns_of("color", "color2")
    blank = [row.place for row in table.rows if not any(row.cell(at).strip("-–—") for at in colored)]
    table.lacks = "colours" if blank and len(blank) == len(table.rows) else ""
    if blank and not table.lacks:
        _check_gray_ending(table, blank)
        doubts.append(f"routes with no colour were read as gray ({some_of(blank)})")
    table.notes += [f"{table.where}: {doubt}" for doubt in doubts]
    colors = partial(cells.colors, palette=palette)
    return _from_one_end(table, _with_twins(_read(table, _tracks, color=colors, color2=colors)))


def _check_gray_ending(table: SourceTable, blank: list[str]) -> None:
    """Refuse last rows with no colour, if they stand apart or no header says what they are."""
    last, first = table.rows[-len(blank) - 1], table.rows[-len(blank)]
    is_apart = int(first.place.split()[-1]) > int(last.place.split()[-1]) + 1
    if first.place == blank[0] and not table.given and (is_apart or (blank[1:] and not table.header.cells)):
        table.doubt("the colours stop; if tickets start here, title them Tickets", first)


def _tracks(fields: Fields) -> tuple[list[Route], int]:
    """Return the tracks that a row lists, and how many it says that its pair of cities has."""
    tunnel, ferry, double = _sorts(fields, "tunnel", "ferry", "double")
    icons: int = fields["locomotives"] if "locomotives" in fields else fields.get("ferry", 0)
    if icons is True or (ferry and not icons):
        raise BoardError("it does not say how many locomotives the ferry needs; add a column, locomotives")
    count = whole_number(fields.get("tracks", 1), "the number of tracks", 1, MAX_TWINS, BoardError)
    route = Route(fields["a"], fields["b"], fields["length"], "gray", tunnel, int(icons))
    colors = fields.get("color", ["gray"]) + fields["color2"]
    return [route._replace(color=color) for color in colors], max(count, 1 + double)


def _with_twins(rows: Labelled) -> Labelled:
    """Add the gray twins that a row only counts. A row may also just mark twins that are listed."""
    listed = Counter(frozenset(map(fold, route[:2])) for _, (found, _) in rows for route in found)
    routes = []
    for label, (found, count) in rows:
        have = listed[frozenset(map(fold, found[0][:2]))]
        if have < count and (have > 1 or found[0].color != "gray"):
            problem = f"the row counts {count} tracks, but the file gives the colour of {have}"
            raise BoardError(f"{label}: {problem}; list each colour, as in red/blue")
        routes += [(label, route) for route in found * (count if have < count else 1)]
    return routes


def _from_one_end(table: SourceTable, routes: Labelled) -> Labelled:
    """Drop the second listing of each pair of cities from a table of neighbours. It must agree with the first."""
    listed = Counter((fold(route.a), fold(route.b), *route[2:]) for _, route in routes)
    if not table.mirrored and "neighbor" not in table.header.headings():
        repeated = sum(count for (a, b, *rest), count in listed.items() if a != b and (b, a, *rest) in listed)
        is_sure = table.given or tuple(table.header.cells) == CLEAN_HEADER["routes"]
        if 2 * repeated > len(routes) and not is_sure:
            once = table.flag("neighbor" if role == "b" else role for role in table.roles)
            cure = f"to count each once, give {once}; to make them double routes, give {table.flag()}"
            raise BoardError(f"{table.where} lists its routes from both ends, which is ambiguous; {cure}")
        return routes
    kept, starts = [], dict[frozenset[str], str]()
    for label, route in routes:
        a, b, rest = fold(route.a), fold(route.b), route[2:]
        if any(track[:2] == (b, a) for track in listed) and listed[a, b, *rest] != listed[b, a, *rest]:
            raise BoardError(f"{label}: {route.a}-{route.b} is not the same from its other end")
        kept += [(label, route)] if starts.setdefault(frozenset((a, b)), a) == a else []
    return kept


def read_tickets(table: SourceTable) -> list[tuple[str, Ticket, Any]]:
    """Return a ticket for each destination, with its label, and a key that those of one card share."""
    all_long = says_long(table.name) and not {"long", "type"} & {*table.roles}

    def build(fields: Fields) -> tuple[Ticket, str | None, int]:
        long = all_long or _sorts(fields, "long")[0]
        ticket = Ticket(fields["a"], fields["b"], fields.get("points", UNPRICED), long)
        copies = whole_number(fields.get("count", 1), "the number of copies", 1, MAX_TICKETS, BoardError)
        return ticket, fields.get("ticket"), copies

    table.lacks = "points" if table.rows and "points" not in table.roles else ""
    rows = _read(table, build)
    return [(at, each, (card or at, n, table)) for at, (each, card, copies) in rows for n in range(copies)]


def as_cards(tickets: Labelled, keys: list[Any]) -> Labelled:
    cards: dict[Any, tuple[str, Ticket]] = {}
    for (label, ticket), key in zip(tickets, keys, strict=True):
        first, card = cards.get(key, (label, ticket))
        if (card.a, card.long) != (ticket.a, ticket.long):
            rule = "rows with the same ticket are one card, so they need the same a and long"
            raise BoardError(f"{label}: the ticket {key[0]!r} differs from {first}; {rule}")
        cards[key] = first, card._replace(others=(*card.others, ticket[1:3])) if key in cards else card
    return list(cards.values())


def read_cities(table: SourceTable) -> list[tuple[str, City, list[str]]]:
    """Return each city with its label, and the codes that may stand for it."""
    north = next((role for role in ("lat", "y_down", "y") if role in table.roles), "lat")

    def build(fields: Fields) -> tuple[City, list[str]]:
        lat, lon = fields.get(north), fields.get("lon" if "lon" in table.roles else "x")
        extras = {role: fields[role] for role in fields.keys() & {"coast", *CITY_EXTRAS}}
        return City(fields["city"], -lat if lat and north == "y_down" else lat, lon, **extras), fields["code"]

    cities = [(label, city, codes) for label, (city, codes) in _read(table, build)]
    if north == "y" and all(min(city.lat or 0, city.lon or 0) >= 0 for _, city, _ in cities):  # as pixels are
        turn = table.flag("y_down" if role == "y" else role for role in table.roles)
        warn(f"{table.where}: took y to grow upwards, as y_up does; to turn the board over, give {turn}")
    return cities
