"""The immutable board."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar, get_type_hints

from ttr_sim._support.errors import BoardError, suggestion
from ttr_sim.boards._checks import FORMAT_VERSIONS, STORED_KEYS, Labelled, Part, check_version, checked
from ttr_sim.boards._export import write_table
from ttr_sim.boards._parts import EXPANSION_FIELDS, City, Route, Ticket, cities_by, ends_of, fold, ways_of

if TYPE_CHECKING:
    import networkx
    import pandas


Pair = TypeVar("Pair", Route, Ticket)


class Board:
    """Cities, routes and tickets. A board never changes, and boards that differ only in `name` are equal.

    Parts may be given as plain tuples or dicts, and places as bare names. Without `places`, the board has
    the cities on its routes, in alphabetical order. A board that cannot be played raises `BoardError`.

    Attributes:
        places: The `City` records, with their coordinates and coasts.
        cities: Their names alone.
    """

    __slots__ = ("_hash", "cities", "name", "places", "routes", "tickets")

    name: str
    cities: tuple[str, ...]
    places: tuple[City, ...]
    routes: tuple[Route, ...]
    tickets: tuple[Ticket, ...]
    _hash: int

    def __init__(
        self,
        routes: Iterable[Route | tuple[Any, ...] | Mapping[str, Any]],
        tickets: Iterable[Ticket | tuple[Any, ...] | Mapping[str, Any]] = (),
        places: Iterable[City | str | tuple[Any, ...] | Mapping[str, Any]] | None = None,
        name: str = "custom",
    ) -> None:
        if not isinstance(name, str):
            raise BoardError(f"a board's name must be text, not {name!r}")
        parts = checked(
            _numbered(routes, "route"),
            _numbered(tickets, "ticket"),
            None if places is None else _numbered(places, "city"),
        )
        fields = dict(zip(("routes", "tickets", "places"), parts, strict=True))
        names = tuple(city.name for city in parts[2])
        for field, value in {**fields, "cities": names, "name": name, "_hash": hash(parts)}.items():
            object.__setattr__(self, field, value)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a board never changes; methods such as add_route return a new one")

    def __delattr__(self, name: str) -> NoReturn:
        self.__setattr__(name, None)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Board):
            return NotImplemented
        return (self.routes, self.tickets, self.places) == (other.routes, other.tickets, other.places)

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        # Built anew, because the hash of a string differs between processes.
        return Board, (self.routes, self.tickets, self.places, self.name)

    def __deepcopy__(self, memo: object) -> "Board":
        return self

    def __repr__(self) -> str:
        counts = f"{len(self.cities)} cities, {len(self.routes)} routes, {len(self.tickets)} tickets"
        return f"<Board {self.name!r}: {counts}>"

    def _repr_svg_(self) -> str:
        from ttr_sim.render import svg

        return svg(self)

    @property
    def countries(self) -> dict[str, tuple[str, ...]]:
        """Each country, with its border crossings."""
        return cities_by("country", self.places)

    @property
    def districts(self) -> dict[int, tuple[str, ...]]:
        """Each district's number, with its cities."""
        return cities_by("district", self.places)

    @property
    def attractions(self) -> tuple[str, ...]:
        """The cities that are attractions."""
        return tuple(city.name for city in self.places if city.attraction)

    def ways(self, ticket: Ticket) -> list[tuple[str, str, int]]:
        """Return each pair of cities that completes a ticket, with its points, dearest first."""
        return ways_of(ticket, self.countries)

    def to_dict(self) -> dict[str, Any]:
        """Return the whole board as JSON-ready data."""
        return {
            "version": FORMAT_VERSIONS[-1],
            "name": self.name,
            "cities": [_stored(city) for city in self.places],
            "routes": [route._asdict() for route in self.routes],
            "tickets": [_stored(ticket) for ticket in self.tickets],
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Board":
        """Return the board that `to_dict` described."""
        keys = STORED_KEYS
        if not isinstance(data, Mapping):
            raise BoardError(f"a stored board is a dict with {', '.join(keys)}, not a {type(data).__name__}")
        check_version(data.get("version"))
        if odd := sorted(map(str, set(data) ^ set(keys))):
            raise BoardError(f"a stored board has exactly {', '.join(keys)}; check {', '.join(odd)}")
        return cls(data["routes"], data["tickets"], data["cities"], data["name"])

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write routes.csv, tickets.csv and cities.csv into a folder, replacing any of those names."""
        path = Path(folder).expanduser()
        write_table(path, "routes", self.routes)
        write_table(path, "tickets", self.tickets)
        write_table(path, "cities", self.places)

    def to_networkx(self) -> "networkx.MultiGraph":
        """Return a graph with one edge per route, keyed by its index in `routes`. `weight` is the length."""
        import networkx

        graph = networkx.MultiGraph(name=self.name)
        for city in self.places:
            fields = _stored(city)
            graph.add_node(fields.pop("name"), **fields)
        for index, route in enumerate(self.routes):
            fields = dict(zip(Route._fields[2:], route[2:], strict=True))
            graph.add_edge(route.a, route.b, key=index, weight=route.length, **fields)
        return graph

    def routes_frame(self) -> "pandas.DataFrame":
        """Return the routes as a DataFrame with the fields of `Route`."""
        return _frame(self.routes, Route)

    def tickets_frame(self) -> "pandas.DataFrame":
        """Return the tickets as a DataFrame with the fields of `Ticket`; `others` only if a ticket has any."""
        frame = _frame(self.tickets, Ticket)
        return frame if any(frame["others"]) else frame.drop(columns="others")

    def add_city(
        self,
        name: str,
        lat: float | None = None,
        lon: float | None = None,
        coast: str | None = None,
        *,
        country: str | None = None,
        attraction: bool = False,
        district: int | None = None,
    ) -> "Board":
        """Return a board with one more city, ready for `add_route`."""
        city = City(name, lat, lon, coast, country=country, attraction=attraction, district=district)
        return Board(self.routes, self.tickets, (*self.places, city), edited(self.name))

    def change_cities(self, *names: str, **changes: Any) -> "Board":
        """Return a board with the same new values for some cities, such as `district=3`."""
        places = self.places
        for name in names:
            places = _changed(places, self.cities.index(self._city(name)), changes)
        return Board(self.routes, self.tickets, places, edited(self.name))

    def add_route(
        self, a: str, b: str, length: int, color: str = "gray", *, tunnel: bool = False, locomotives: int = 0
    ) -> "Board":
        """Return a board with one more route, at the end."""
        route = Route(self._city(a), self._city(b), length, color, tunnel, locomotives)
        return self._with((*self.routes, route), self.tickets)

    def drop_route(self, a: str | Route, b: str | None = None, color: str | None = None) -> "Board":
        """Return a board without one route: a `Route`, or two cities and, among twins, a colour."""
        index = self._find(self.routes, "route", a, b, color)
        return self._with(self.routes[:index] + self.routes[index + 1 :], self.tickets)

    def change_route(
        self, a: str | Route, b: str | None = None, color: str | None = None, /, **changes: Any
    ) -> "Board":
        """Return a board with new values for one route, which is named as in `drop_route`."""
        index = self._find(self.routes, "route", a, b, color)
        return self._with(_changed(self.routes, index, changes), self.tickets)

    def add_ticket(
        self, a: str, b: str, points: int, *, long: bool = False, others: Sequence[tuple[str, int]] = ()
    ) -> "Board":
        """Return a board with one more ticket, at the end. `others` are further `(destination, points)`."""
        ticket = Ticket(self._place(a), self._place(b), points, long, others=others)
        return self._with(self.routes, (*self.tickets, ticket))

    def drop_ticket(self, a: str | Ticket, b: str | None = None) -> "Board":
        """Return a board without one ticket: a `Ticket`, or its two cities."""
        index = self._find(self.tickets, "ticket", a, b)
        return self._with(self.routes, self.tickets[:index] + self.tickets[index + 1 :])

    def change_ticket(self, a: str | Ticket, b: str | None = None, /, **changes: Any) -> "Board":
        """Return a board with new values for one ticket, which is named as in `drop_ticket`."""
        return self._with(
            self.routes, _changed(self.tickets, self._find(self.tickets, "ticket", a, b), changes)
        )

    def _with(self, routes: Iterable[Route], tickets: Iterable[Ticket]) -> "Board":
        return Board(routes, tickets, self.places, edited(self.name))

    def _city(self, name: object) -> str:
        for city in self.cities:
            if isinstance(name, str) and fold(name) == fold(city):
                return city
        raise BoardError(f"unknown city {name!r}{suggestion(name, self.cities)}; add_city adds a new one")

    def _place(self, name: object) -> str:
        """Return a city or a country, as the board spells it."""
        spelt = {fold(country): country for country in self.countries}
        return spelt.get(fold(name) if isinstance(name, str) else "") or self._city(name)

    def _find(
        self, parts: tuple[Pair, ...], noun: str, a: object, b: object, color: str | None = None
    ) -> int:
        """Return the index of the part that an edit names. Of identical ones, that is the last."""
        if isinstance(a, Route | Ticket) and b is None:
            wanted = repr(a)
            matches = [part == a for part in parts]
        elif b is None:
            raise BoardError(f"name a {noun} by its two cities, or pass one of the board's {noun}s")
        else:
            ends = {self._place(a), self._place(b)}
            wanted = f"{color or ''} {noun} between {a} and {b}".strip()
            matches = [_joins(each, ends) and color in (None, each[3]) for each in parts]
        found = [index for index, match in enumerate(matches) if match]
        if not found:
            raise BoardError(f"the board has no {wanted}")
        if len({parts[index][2:] for index in found}) > 1:
            how = "its colour after the cities, or " if noun == "route" and color is None else ""
            choices = ", ".join(repr(parts[index]) for index in found)
            raise BoardError(f"there is more than one {wanted}; give {how}one of {choices}")
        return found[-1]


def edited(name: str) -> str:
    """Return the name of an edited board, which must not pass for the original."""
    return f"{name.removesuffix(' (edited)')} (edited)"


def _stored(part: City | Ticket) -> dict[str, Any]:
    fields = {key: value for key, value in part._asdict().items() if value or key not in EXPANSION_FIELDS}
    return fields | ({"others": list(map(list, fields["others"]))} if "others" in fields else {})


def _joins(part: Route | Ticket, ends: set[str]) -> bool:
    return any({part.a, end} == ends for end in ends_of(part)[1:])


def _changed(parts: tuple[Part, ...], index: int, changes: dict[str, Any]) -> tuple[Part, ...]:
    fields = parts[index]._fields
    for field in changes:
        if field not in fields:
            raise BoardError(
                f"cannot change {field!r}{suggestion(field, fields)}; choose from {', '.join(fields)}"
            )
    return tuple(part._replace(**changes) if at == index else part for at, part in enumerate(parts))


def _frame(parts: tuple[Pair, ...], kind: type[Pair]) -> "pandas.DataFrame":
    import pandas

    hints = get_type_hints(kind)
    return pandas.DataFrame(list(parts), columns=list(kind._fields)).astype(
        {field: hints[field] for field in kind._fields if field != "others"}
    )


def _numbered(parts: object, noun: str) -> Labelled:
    if isinstance(parts, str | bytes | Mapping) or not isinstance(parts, Iterable):
        raise BoardError(f"expected a list with one item per {noun}, not a {type(parts).__name__}")
    return [(f"{noun} {number}", part) for number, part in enumerate(parts, 1)]
