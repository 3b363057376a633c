"""How positions name routes, tickets and cities."""

from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import Any

from ttr_sim._editions import Edition, actions_of, color_word, identity, with_marks
from ttr_sim._support.errors import PositionError, suggestion
from ttr_sim.boards import Ticket
from ttr_sim.boards._internal import fold

POSITION_VERSION = 2
POSITION_VERSIONS = (1, POSITION_VERSION)  # version 1 differs only in knowing fewer editions and rules

Name = tuple[Any, ...]


class Names:
    """The names of an edition's routes and tickets, by the core's numbers, and the way back."""

    def __init__(self, edition: Edition) -> None:
        self.cities = edition.board.cities
        self._city_numbers = {fold(city): number for number, city in enumerate(self.cities)}
        self._places = {fold(place): place for place in (*self.cities, *edition.board.countries)}
        self.routes = actions_of(edition).route_names
        kinds = {identity(ticket): ticket for ticket in edition.board.tickets}
        marked = dict(
            zip(kinds, with_marks([_ticket_name(ticket) for ticket in kinds.values()]), strict=True)
        )
        self.tickets = [marked[identity(ticket)] for ticket in edition.board.tickets]
        self._route_numbers = {identity(name): [number] for number, name in enumerate(self.routes)}
        self._ticket_numbers: dict[Hashable, list[int]] = {}
        for number, name in enumerate(self.tickets):
            self._ticket_numbers.setdefault(identity(name), []).append(number)

    def city(self, name: object, where: str) -> int:
        """Return a city's number. Case, accents and spacing do not matter."""
        number = self._city_numbers.get(fold(name)) if isinstance(name, str) else None
        if number is None:
            raise PositionError(f"{where}: unknown city {name!r}{suggestion(name, self.cities)}")
        return number

    def route(self, name: object, where: str) -> int:
        return self._find(name, where, "route", self.routes, self._route_numbers)[0]

    def ticket_copies(self, name: object, where: str) -> list[int]:
        """Return the numbers of all the identical tickets with this name."""
        return self._find(name, where, "ticket", self.tickets, self._ticket_numbers)

    def _find(
        self,
        name: Any,
        where: str,
        noun: str,
        known: list[Name],
        numbers: dict[Hashable, list[int]],
    ) -> list[int]:
        if not _is_name(name):
            raise PositionError(f"{where}: a {noun} is written like {as_list(known[0])}, not {name!r}")
        if not isinstance(name[1], str) or identity(name) not in numbers:
            goals = [name[1]] if isinstance(name[1], str) else name[1]
            ends = _ends(self._place(name[0], where), [self._place(goal, where) for goal in goals])
            name = (*ends, *map(color_word, name[2:]))
        if identity(name) not in numbers:
            alike = [other for other in known if set(other[:2]) == set(name[:2]) or _has_more(other, name)]
            others = " or ".join(dict.fromkeys(str(as_list(other)) for other in alike))
            hint = f"between these cities the board has {others or 'none'}"
            raise PositionError(f"{where}: unknown {noun} {as_list(name)}; {hint}")
        return numbers[identity(name)]

    def _place(self, name: str, where: str) -> str:
        """Return a city or a country, as the board spells it."""
        if fold(name) not in self._places:
            raise PositionError(f"{where}: unknown city {name!r}{suggestion(name, self._places.values())}")
        return self._places[fold(name)]


def as_list(name: Sequence[Any]) -> list[Any]:
    """Return a name as a position has it."""
    return [name[0], name[1] if isinstance(name[1], str) else list(name[1]), *name[2:]]


def _is_name(name: Any) -> bool:
    if not isinstance(name, list | tuple) or len(name) < 2:
        return False
    goals = name[1] if isinstance(name[1], list | tuple) and name[1] else [name[1]]
    return all(isinstance(word, str) for word in (name[0], *goals, *name[2:]))


def _ends(origin: str, goals: Sequence[str]) -> Name:
    return origin, goals[0] if len(goals) == 1 else tuple(sorted(goals, key=fold))


def _ticket_name(ticket: Ticket) -> Name:
    return _ends(ticket.a, [place for place, _ in ticket.destinations])


def _has_more(known: Name, name: Name) -> bool:
    """Tell whether a ticket with several destinations starts where another name does."""
    return known[0] == name[0] and not isinstance(known[1], str)


@lru_cache(maxsize=64)
def names_of(edition: Edition) -> Names:
    return Names(edition)
