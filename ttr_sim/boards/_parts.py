"""The parts of a board."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

COASTS = ("west", "east")
EXPANSION_FIELDS = ("country", "attraction", "district", "others")  # stored only where they are set

# Accents, and the letters whose stroke or ligature Unicode does not treat as an accent.
_PLAIN = dict.fromkeys(range(0x300, 0x370), "") | str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "\u0131": "i", "æ": "ae", "œ": "oe", "\u2019": "'"}
)


class City(NamedTuple):
    """A city, where to draw it, and what it counts for.

    Attributes:
        coast: `"west"` or `"east"`, for First Journey's bonus.
        country: For a border crossing, the country that it leads to.
        attraction: It scores under the rule `attraction_points`.
        district: The number of its district, which is also that district's value.
    """

    name: str
    lat: float | None = None
    lon: float | None = None
    coast: str | None = None
    country: str | None = None
    attraction: bool = False
    district: int | None = None


class Route(NamedTuple):
    """One track between two cities, so a double route is two. A ferry shows `locomotives` icons."""

    a: str
    b: str
    length: int
    color: str = "gray"
    tunnel: bool = False
    locomotives: int = 0


class Ticket(NamedTuple):
    """A destination ticket. Each end is a city or a country. Europe deals the `long` ones separately.

    Attributes:
        others: Further `(destination, points)`, of which the best one reached scores. On a board, `b` is the
            least valuable destination, so `points` is what failing costs.
    """

    a: str
    b: str
    points: int
    long: bool = False
    others: Sequence[tuple[str, int]] = ()

    @property
    def destinations(self) -> tuple[tuple[str, int], ...]:
        """Each destination with its points."""
        return ((self.b, self.points), *self.others)

    @property
    def label(self) -> str:
        """Its text, such as "Denver-El Paso" or "Bern-France/Deutschland"."""
        return f"{self.a}-{'/'.join(place for place, _ in self.destinations)}"


def ends_of(part: Route | Ticket) -> tuple[str, ...]:
    """Return every place that a route or a ticket names."""
    return (part.a, part.b, *(place for place, _ in getattr(part, "others", ())))


def cities_by(field: str, cities: Iterable[City]) -> dict[Any, tuple[str, ...]]:
    """Return the names of the cities in each country, or in each district."""
    groups: dict[Any, tuple[str, ...]] = {}
    for city in cities:
        if (key := getattr(city, field)) is not None:
            groups[key] = (*groups.get(key, ()), city.name)
    return dict(sorted(groups.items()))


def ways_of(ticket: Ticket, countries: Mapping[str, Sequence[str]]) -> list[tuple[str, str, int]]:
    """Return each pair of cities that completes a ticket, with its points, dearest first."""
    return [
        (start, goal, points)
        for place, points in reversed(ticket.destinations)
        for start in countries.get(ticket.a, [ticket.a])
        for goal in countries.get(place, [place])
    ]


def fold(name: str) -> str:
    """Return what is left of a name without its case, accents and spacing."""
    return "".join(unicodedata.normalize("NFKD", name).casefold().translate(_PLAIN).split())
