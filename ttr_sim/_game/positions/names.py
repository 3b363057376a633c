"""How positions name routes, tickets and cities."""

from collections.abc import Hashable
from functools import lru_cache

from ttr_sim._editions import Edition, actions_of, color_word, identity, with_marks
from ttr_sim._support.errors import PositionError, suggestion
from ttr_sim.boards._internal import fold

POSITION_VERSION = 1


class Names:
    """The names of an edition's routes and tickets, by the core's numbers, and the way back."""

    def __init__(self, edition: Edition) -> None:
        self.cities = edition.board.cities
        self._city_numbers = {fold(city): number for number, city in enumerate(self.cities)}
        self.routes = actions_of(edition).route_names
        kinds = {identity(ticket): ticket for ticket in edition.board.tickets}
        marked = dict(zip(kinds, with_marks([ticket[:2] for ticket in kinds.values()]), strict=True))
        self.tickets = [marked[identity(ticket)] for ticket in edition.board.tickets]
        self._route_numbers = {identity(name): [number] for number, name in enumerate(self.routes)}
        self._ticket_numbers: dict[Hashable, list[int]] = {}
        for number, name in enumerate(self.tickets):
            self._ticket_numbers.setdefault(identity(name), []).append(number)

    def city(self, name: object, where: str) -> int:
        """A city's number. Case, accents and spacing do not matter."""
        number = self._city_numbers.get(fold(name)) if isinstance(name, str) else None
        if number is None:
            raise PositionError(f"{where}: unknown city {name!r}{suggestion(name, self.cities)}")
        return number

    def route(self, name: object, where: str) -> int:
        return self._find(name, where, "route", self.routes, self._route_numbers)[0]

    def ticket_copies(self, name: object, where: str) -> list[int]:
        """The numbers of all the identical tickets with this name."""
        return self._find(name, where, "ticket", self.tickets, self._ticket_numbers)

    def _find(
        self,
        name: object,
        where: str,
        noun: str,
        known: list[tuple[str, ...]],
        numbers: dict[Hashable, list[int]],
    ) -> list[int]:
        if not isinstance(name, list | tuple) or len(name) < 2 or not all(isinstance(n, str) for n in name):
            raise PositionError(f"{where}: a {noun} is written like {list(known[0])}, not {name!r}")
        if identity(name) not in numbers:
            name = [*(self.cities[self.city(city, where)] for city in name[:2]), *map(color_word, name[2:])]
        if identity(name) not in numbers:
            others = " or ".join(str(list(other)) for other in known if set(other[:2]) == set(name[:2]))
            hint = f"between these cities the board has {others or 'none'}"
            raise PositionError(f"{where}: unknown {noun} {list(name)}; {hint}")
        return numbers[identity(name)]


@lru_cache(maxsize=64)
def names_of(edition: Edition) -> Names:
    return Names(edition)
