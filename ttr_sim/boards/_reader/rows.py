"""Turning the rows of a table into routes, tickets and cities."""

from collections import Counter
from collections.abc import Callable
from typing import Any, TypeVar

from ttr_sim._support.constants import MAX_TICKETS, MAX_TWINS
from ttr_sim._support.errors import BoardError, whole_number
from ttr_sim.boards._checks import Labelled
from ttr_sim.boards._parts import City, Route, Ticket, fold
from ttr_sim.boards._reader import cells
from ttr_sim.boards._reader.columns import Columns, find_columns, heading
from ttr_sim.boards._reader.table import Row, SourceTable, warn

MAX_LISTED = 8  # further rows that one message names
_ORDINARY = ("", "normal", "regular", "standard", "plain", "basic", "base", "short", "land", "single")
_LETTER_RIVALS = {"b": ("blue", "black"), "g": ("green", "gray")}

Value = TypeVar("Value")


class _RowReader:
    """The cells of one row, by role."""

    def __init__(self, table: SourceTable, columns: Columns, row: Row) -> None:
        self.table, self.columns, self.row = table, columns, row

    def read(self, role: str, parse: Callable[[str], Value]) -> Value:
        """Parse a role's cell. Several columns may share a role if they never disagree."""
        claimed = self.columns.get(role, [])
        filled = [column for column in claimed if self.row.cell(column)] or claimed[:1]
        values = [self.parse(column, parse) for column in filled] or [parse("")]
        for column, value in zip(filled[1:], values[1:], strict=True):
            if value != values[0]:
                rivals = f"{heading(self.table, filled[0])} and {heading(self.table, column)}"
                raise BoardError(f"{rivals} are ambiguous: both could be {role!r}; rename or remove one")
        return values[0]

    def parse(self, column: int, parse: Callable[[str], Value]) -> Value:
        try:
            return parse(self.row.cell(column))
        except BoardError as error:
            raise BoardError(f"{heading(self.table, column)}: {error}") from None

    def name(self, cell: str) -> str:
        if not cell:
            raise BoardError("the city is missing")
        return cells.unguard(cell) if self.table.is_sheet else cell

    def ends(self) -> tuple[str, str]:
        if "pair" in self.columns:
            return self.read("pair", cells.two_cities)
        return self.read("a", self.name), self.read("b", self.name)

    def unnamed(self) -> list[str]:
        """Return the cells under no heading, which can only be a route's further colours."""
        extra = [c for c in self.columns.get("unnamed", []) if not cells.is_blank(self.row.cell(c))]
        for column in extra:
            cell = self.row.cell(column)
            # A lone x or y could as well be a tick.
            is_tick = cells.is_flag(cell) and len(self.read("color", str)) > 1
            if self.table.kind != "routes" or not cells.is_colors(cell) or is_tick:
                raise BoardError(f"column {column + 1} holds {cell!r}, but no heading says what that is")
        return [self.row.cell(column) for column in extra]


def read_parts(table: SourceTable) -> Labelled:
    """Return each part in a table with the label of its row, or raise `BoardError` for the rows that fail."""
    if not table.rows:
        if table.is_sheet and table.kind != "routes":
            warn(f"{table.file} lists no {table.kind}")
        return []
    columns = find_columns(table)
    rows = [_RowReader(table, columns, row) for row in table.rows]
    if table.kind == "routes":
        routes = _with_twins(table, _each(rows, _routes), _each(rows, _tracks))
        _warn_about_colors(table, rows)
        return routes
    parts = _each(rows, _tickets if table.kind == "tickets" else _cities)
    if table.kind == "tickets" and "points" not in columns:
        warn(f"{table.file} gives no points, so every ticket is worth 1, as in First Journey")
    return [(table.label(row), part) for row, found in zip(table.rows, parts, strict=True) for part in found]


def and_others(places: list[str]) -> str:
    """Return a short list of rows."""
    more = f" and {len(places) - MAX_LISTED} more" if len(places) > MAX_LISTED else ""
    return ", ".join(places[:MAX_LISTED]) + more


def _each(rows: list[_RowReader], read: Callable[[_RowReader], Any]) -> list[Any]:
    found, failures = [], []
    for fields in rows:
        try:
            found.append(read(fields))
        except BoardError as error:
            failures.append((fields, error))
    if failures:
        first, cause = failures[0]
        others = and_others([fields.row.place for fields, _ in failures[1:]])
        also = f"; also check {others}" if others else ""
        raise BoardError(f"{first.table.label(first.row)}: {cause} (the row is {first.row.text()}){also}")
    return found


def _routes(fields: _RowReader) -> list[Route]:
    a, b = fields.ends()
    colors = fields.read("color", lambda cell: cells.colors(cell) if cell.strip("-–—") else ["gray"])
    length = fields.read("length", cells.whole)
    for role in ("color2", "color3"):
        colors += fields.read(role, lambda cell: [] if cells.is_blank(cell) else cells.colors(cell))
    colors += [color for cell in fields.unnamed() for color in cells.colors(cell)]
    sort = fields.read("type", lambda cell: _type(cell, ("tunnel", "ferry", "double")))
    tunnel = fields.read("tunnel", lambda cell: cells.flag(cell, "tunnel")) or sort == "tunnel"
    return [Route(a, b, length, color, tunnel, _locomotives(fields, sort)) for color in colors]


def _locomotives(fields: _RowReader, sort: str) -> int:
    if "locomotives" in fields.columns:
        icons = fields.read("locomotives", cells.icons)
        is_ferry = fields.read(
            "ferry", lambda c: cells.whole(c) > 0 if cells.is_number(c) else cells.flag(c, "ferry")
        )
    else:
        icons = fields.read("ferry", cells.icons)
        is_ferry = False
    if (is_ferry or sort == "ferry") and not icons:
        raise BoardError("a ferry needs its number of locomotives, in a column called locomotives")
    return icons


def _type(cell: str, special: tuple[str, ...]) -> str:
    sort = "" if cells.is_blank(cell) else cells.word(cell)
    if sort not in special + _ORDINARY:
        raise BoardError(
            f"{cell!r} is not normal or {' or '.join(special)}; correct it, or rename the column"
        )
    return sort


def _tracks(fields: _RowReader) -> int:
    """Return how many tracks the row says that its pair of cities has."""
    double = fields.read("double", lambda cell: cells.flag(cell, "double"))
    double |= fields.read("type", cells.word) == "double"
    count = fields.read("tracks", lambda cell: cells.whole(cell or "1"))
    return max(whole_number(count, "the number of tracks", 1, MAX_TWINS, BoardError), 1 + double)


def _with_twins(table: SourceTable, routes: list[list[Route]], tracks: list[int]) -> Labelled:
    """Add the gray twins that a row only counts. A row may also just mark twins that are listed."""
    pairs = [frozenset((fold(found[0].a), fold(found[0].b))) for found in routes]
    listed = Counter(pair for pair, found in zip(pairs, routes, strict=True) for _ in found)
    labelled = []
    for row, found, pair, count in zip(table.rows, routes, pairs, tracks, strict=True):
        if listed[pair] < count:
            if listed[pair] > 1 or found[0].color != "gray":
                raise BoardError(
                    f"{table.label(row)}: the row counts {count} tracks, but the file gives the colour of "
                    f"{listed[pair]}; list each colour, as in red/blue"
                )
            found = found * count
        labelled += [(table.label(row), route) for route in found]
    return labelled


def _warn_about_colors(table: SourceTable, rows: list[_RowReader]) -> None:
    columns = [c for role in ("color", "color2", "color3", "unnamed") for c in rows[0].columns.get(role, [])]
    first = rows[0].columns.get("color", [])
    blank = [row.place for row in table.rows if not any(row.cell(column).strip("-–—") for column in first)]
    if len(blank) == len(rows):
        warn(f"{table.file} has no colours, so every route is gray")
    elif blank:
        warn(f"{table.file}: routes with no colour were read as gray ({and_others(blank)})")
    used = [cell for column in columns for cell in table.values(column) if cells.is_colors(cell)]
    words = {word for cell in used for word in cells.color_words(cell)}
    meant = {color for cell in used for color in cells.colors(cell)}
    for letter, (color, rival) in _LETTER_RIVALS.items():
        if letter in words and rival not in meant:
            warn(
                f"{table.file}: read the letter {letter.upper()} as {color}; if it means {rival}, write that"
            )


def _tickets(fields: _RowReader) -> list[Ticket]:
    a, b = fields.ends()
    points = fields.read("points", cells.whole) if "points" in fields.columns else 1
    long = fields.read("long", lambda cell: cells.flag(cell, "long"))
    long |= fields.read("type", lambda cell: _type(cell, ("long",))) == "long"
    copies = fields.read("copies", lambda cell: cells.whole(cell or "1"))
    fields.unnamed()
    return [Ticket(a, b, points, long)] * whole_number(
        copies, "the number of copies", 1, MAX_TICKETS, BoardError
    )


def _cities(fields: _RowReader) -> list[City]:
    name = fields.read("name", fields.name)
    lat, lon = fields.read("lat", cells.coordinate), fields.read("lon", cells.coordinate)
    fields.unnamed()
    country = fields.read("country", lambda cell: fields.name(cell) if cell.strip("-–—") else None)
    attraction = fields.read("attraction", lambda cell: cells.flag(cell, "attraction"))
    district = fields.read("district", lambda cell: None if cells.is_blank(cell) else cells.whole(cell))
    coast = fields.read("coast", cells.coast)
    return [City(name, lat, lon, coast, country=country, attraction=attraction, district=district)]


def as_cards(table: SourceTable, tickets: Labelled) -> Labelled:
    """Join the rows that share a value of `ticket` into one card, with a destination for each."""
    columns = find_columns(table).get("ticket", []) if tickets else []
    names = {table.label(row): row.cell(column) for row in table.rows for column in columns}
    cards: dict[object, tuple[str, Ticket]] = {}
    copies: Counter[tuple[str, str]] = Counter()
    for label, row in tickets:
        copies[label, row.b] += 1
        first, card = cards.setdefault(key := (names.get(label) or label, copies[label, row.b]), (label, row))
        if (card.a, card.long) != (row.a, row.long):
            raise BoardError(
                f"{label}: the ticket {key[0]!r} starts at {row.a!r} here and at {card.a!r} in {first}, or "
                "differs in long; rows with the same ticket are one card, so they must agree"
            )
        if (first, card.b) != (label, row.b):
            cards[key] = first, card._replace(others=(*card.others, (row.b, row.points)))
    return list(cards.values())
