"""Turning the rows of a table into routes, tickets and cities."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

from ttr_sim._support.constants import MAX_TICKETS, MAX_TWINS
from ttr_sim._support.errors import BoardError, whole_number
from ttr_sim.boards._checks import Labelled
from ttr_sim.boards._parts import City, Route, Ticket, fold
from ttr_sim.boards._reader import cells
from ttr_sim.boards._reader.columns import ColumnGuess, flag_for
from ttr_sim.boards._reader.headers import CITY_EXTRAS
from ttr_sim.boards._reader.table import Row, SourceTable, some_of, warn

Fields = dict[str, Any]  # by role, what a row's filled cells mean
Parsers = dict[str, Callable[[str], Any]]

_NAMES = ("a", "b", "city", "country")
_NEEDED = {**dict.fromkeys(("a", "b", "city", "pair"), "city"), "length": "number", "points": "number"}
_PARSERS: Parsers = {
    **dict.fromkeys(("length", "points", "count", "tracks", "district"), cells.whole),
    **dict.fromkeys(("lat", "lon", "x", "y", "y_down"), cells.coordinate),
    **{role: partial(cells.flag, yes=role) for role in ("tunnel", "double", "long", "attraction")},
    "pair": cells.two_cities,
    **dict.fromkeys(("ferry", "locomotives"), cells.icons),
    "type": cells.word,
    "coast": cells.coast,
    "ticket": str,
    "code": lambda cell: [cell],
}
_ORDINARY = (None, "normal", "regular", "standard", "plain", "basic", "base", "short", "land", "single")


def _read(table: SourceTable, guess: ColumnGuess, build: Callable[[Fields], Any], **more: Any) -> Labelled:
    """Return what each row holds, with its label, or raise one `BoardError` for the rows that fail."""
    if problem := table.problem or (table.rows and next(iter(guess.doubts.values()), None)):
        raise BoardError(problem)
    for note in table.notes:
        warn(f"{table.where}, {note}")
    if guess.notes:
        warn(f"{table.where}: {some_of(guess.notes, '; ')}. To change that, correct {flag_for(table)}")
    if not table.rows and not table.is_json and table.kind != "routes":
        warn(f"{table.where} lists no {table.kind}")
    parsers = _PARSERS | dict.fromkeys(_NAMES, str if table.is_json else cells.unguard) | more
    found, failures = [], []
    for row in table.rows:
        try:
            found.append((table.label(row), build(_fields(table, guess.roles, parsers, row))))
        except BoardError as error:
            failures.append((row, error))
    for row, cause in failures:
        also = f"; also check {some_of([row.place for row, _ in failures[1:]])}" if failures[1:] else ""
        raise BoardError(f"{table.label(row)}: {cause} (the row is {row.text()}){also}")
    return found


def _fields(table: SourceTable, roles: list[str], parsers: Parsers, row: Row) -> Fields:
    """Columns may share a role if they never disagree, or if it gives lists, which are joined."""
    fields: Fields = {"color2": [], "code": []}
    for at, role in enumerate(roles):
        cell = row.cell(at)
        is_filled = cell.strip("-–—") if role in (*_NAMES, "color") else not cells.is_blank(cell)
        try:
            value = parsers[role](cell) if is_filled and role in parsers else None
        except BoardError as error:
            raise BoardError(f"{table.column(at)}: {error}") from None
        if role in ("color2", "code"):
            fields[role] += value or []
        elif value is not None and fields.setdefault(role, value) != value:
            rivals = f"{table.column(roles.index(role))} and {table.column(at)}"
            raise BoardError(f"{rivals} are ambiguous: both could be {role!r}")
    for role in (role for role in roles if role in _NEEDED and role not in fields):
        raise BoardError(f"{table.column(roles.index(role))}: the {_NEEDED[role]} is missing")
    return fields | dict(zip("ab", fields.get("pair", ()), strict=False))


def _sorts(fields: Fields, *special: str) -> list[bool]:
    """Tell whether a row is of each special sort, by a column of that name or by its type."""
    if fields.get("type") not in special + _ORDINARY:
        raise BoardError(f"the type {fields['type']!r} is not normal or {' or '.join(special)}")
    return [bool(fields.get(sort)) or fields.get("type") == sort for sort in special]


def read_routes(table: SourceTable) -> Labelled:
    guess = ColumnGuess(table, "routes")
    colored = [at for at, role in enumerate(guess.roles) if role in ("color", "color2")]
    palette, doubts = cells.palette_for([cell for at in colored for cell in table.values(at)])
    colors = partial(cells.colors, palette=palette)
    routes = _with_twins(_read(table, guess, _tracks, color=colors, color2=colors))
    if blank := [row.place for row in table.rows if not any(row.cell(at).strip("-–—") for at in colored)]:
        some = f"routes with no colour were read as gray ({some_of(blank)})"
        doubts.append(some if len(blank) < len(table.rows) else "it has no colours, so every route is gray")
    for doubt in doubts:
        warn(f"{table.where}: {doubt}")
    return _from_one_end(routes) if table.mirrored else routes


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


def _from_one_end(routes: Labelled) -> Labelled:
    """Drop the second listing of each pair of cities, which must agree with the first."""
    listed = Counter((fold(route.a), fold(route.b), *route[2:]) for _, route in routes)
    ways = list(dict.fromkeys(track[:2] for track in listed))
    kept = []
    for label, route in routes:
        a, b, rest = fold(route.a), fold(route.b), route[2:]
        if (b, a) in ways and listed[a, b, *rest] != listed[b, a, *rest]:
            raise BoardError(f"{label}: {route.a}-{route.b} is not the same from its other end")
        kept += [] if (b, a) in ways[: ways.index((a, b))] else [(label, route)]
    return kept


def read_tickets(table: SourceTable) -> list[tuple[str, Ticket, Any]]:
    """Return a ticket for each destination, with its label, and a key that those of one card share."""

    def build(fields: Fields) -> tuple[Ticket, str | None, int]:
        ticket = Ticket(fields["a"], fields["b"], fields.get("points", 1), _sorts(fields, "long")[0])
        copies = whole_number(fields.get("count", 1), "the number of copies", 1, MAX_TICKETS, BoardError)
        return ticket, fields.get("ticket"), copies

    rows = _read(table, guess := ColumnGuess(table, "tickets"), build)
    if rows and "points" not in guess.roles:
        warn(f"{table.where} gives no points, so every ticket is worth 1, as in First Journey")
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
    guess = ColumnGuess(table, "cities")
    north = next((role for role in ("lat", "y_down", "y") if role in guess.roles), "lat")

    def build(fields: Fields) -> tuple[City, list[str]]:
        lat, lon = fields.get(north), fields.get("lon" if "lon" in guess.roles else "x")
        extras = {role: fields[role] for role in fields.keys() & {"coast", *CITY_EXTRAS}}
        return City(fields["city"], -lat if lat and north == "y_down" else lat, lon, **extras), fields["code"]

    cities = [(label, city, codes) for label, (city, codes) in _read(table, guess, build)]
    if north == "y" and all(min(city.lat or 0, city.lon or 0) >= 0 for _, city, _ in cities):  # as pixels are
        turn = flag_for(table, ["y_down" if role == "y" else role for role in guess.roles])
        warn(f"{table.where}: took y to grow upwards, as y_up does; to turn the board over, give {turn}")
    return cities
