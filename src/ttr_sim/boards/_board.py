"""The immutable board."""

from collections.abc import Iterable, Mapping
from typing import Any, NoReturn

from ttr_sim._errors import BoardError
from ttr_sim.boards._checks import Labelled, checked
from ttr_sim.boards._parts import City, Route, Ticket

FORMAT_VERSION = 1


class Board:
    """Cities, routes and tickets. A board never changes, and boards that differ only in `name` are equal.

    Parts may be given as plain tuples or dicts, and cities as bare names. Without `cities`, the board has
    those on its routes, in alphabetical order. A board that cannot be played raises `BoardError`.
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
        cities: Iterable[City | str | tuple[Any, ...] | Mapping[str, Any]] | None = None,
        name: str = "custom",
    ) -> None:
        if not isinstance(name, str):
            raise BoardError(f"a board's name must be text, not {name!r}")
        parts = checked(
            _numbered(routes, "route"),
            _numbered(tickets, "ticket"),
            None if cities is None else _numbered(cities, "city"),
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

    def to_dict(self) -> dict[str, Any]:
        """Return the whole board as JSON-ready data."""
        return {
            "version": FORMAT_VERSION,
            "name": self.name,
            "cities": [city._asdict() for city in self.places],
            "routes": [route._asdict() for route in self.routes],
            "tickets": [ticket._asdict() for ticket in self.tickets],
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Board":
        """Return the board that `to_dict` described."""
        keys = ("version", "name", "cities", "routes", "tickets")
        if not isinstance(data, Mapping):
            raise BoardError(f"a stored board is a dict with {', '.join(keys)}, not a {type(data).__name__}")
        check_version(data.get("version"))
        if odd := sorted(map(str, set(data) ^ set(keys))):
            raise BoardError(f"a stored board has exactly {', '.join(keys)}; check {', '.join(odd)}")
        return cls(data["routes"], data["tickets"], data["cities"], data["name"])


def check_version(version: object, label: str = "the stored board") -> None:
    """Raise `BoardError` unless this release reads that version of `to_dict`."""
    if isinstance(version, bool) or version != FORMAT_VERSION:
        raise BoardError(f"{label} has version {version!r}, but this ttr-sim reads version {FORMAT_VERSION}")


def _numbered(parts: object, noun: str) -> Labelled:
    if isinstance(parts, str | bytes | Mapping) or not isinstance(parts, Iterable):
        raise BoardError(f"expected a list with one item per {noun}, not a {type(parts).__name__}")
    return [(f"{noun} {number}", part) for number, part in enumerate(parts, 1)]
