"""What makes a board playable. Each part comes with a label, which says where it is in an error."""

import math
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from typing import Any, TypeVar

from ttr_sim._support.constants import (
    MAX_CITIES,
    MAX_DESTINATIONS,
    MAX_DISTRICT,
    MAX_LENGTH,
    MAX_ROUTES,
    MAX_TICKET_POINTS,
    MAX_TICKETS,
    MAX_TWINS,
    MAX_WAYS,
    ROUTE_COLORS,
)
from ttr_sim._support.errors import BoardError, some_of, suggestion, whole_number
from ttr_sim.boards._parts import COASTS, City, Route, Ticket, cities_by, ends_of, fold, ways_of

FORMAT_VERSIONS = (1, 2)  # 2 has the fields of the expansions
STORED_KEYS = ("version", "name", "cities", "routes", "tickets")
MAX_NAME = 80
_JOINERS = dict.fromkeys((0x200C, 0x200D))  # invisible, but part of the spelling in Persian and in emoji

Part = TypeVar("Part", City, Route, Ticket)
Labelled = Sequence[tuple[str, Any]]


def checked(
    routes: Labelled, tickets: Labelled, cities: Labelled | None
) -> tuple[tuple[Route, ...], tuple[Ticket, ...], tuple[City, ...]]:
    """Return the routes, tickets and cities in their plain types, or raise `BoardError`."""
    if not routes:
        raise BoardError("a board needs at least one route")
    routes = _each(routes, _route, MAX_ROUTES, "routes")
    tickets = _each(tickets, _ticket, MAX_TICKETS, "tickets")
    listed = _each(_cities_on(routes) if cities is None else cities, _city, MAX_CITIES, "cities")
    _check_distinct(listed)
    places = [city for _, city in listed]
    countries = cities_by("country", places)
    check_known(routes, tickets, listed)
    _check_pairs(routes)
    _check_crossings(routes, listed)
    _check_districts(listed)
    _check_joinable(routes, tickets, countries)
    if cities is None:
        places.sort(key=lambda city: fold(city.name))
    return tuple(route for _, route in routes), tuple(ticket for _, ticket in tickets), tuple(places)


def as_part(kind: type[Part], value: Any) -> Part:
    """Return a part from its fields, given in order or by name."""
    if isinstance(value, kind):
        return value
    try:
        if isinstance(value, Mapping):
            return kind(**value)
        if not isinstance(value, str):
            return kind(*value)
    except TypeError:
        pass
    raise BoardError(f"a {kind.__name__.lower()} is ({', '.join(kind._fields)}), not {value!r}")


def _each(parts: Labelled, check: Callable[[Any], Part], limit: int, plural: str) -> list[tuple[str, Part]]:
    if len(parts) > limit:
        raise BoardError(
            f"{parts[limit][0]}: a board has at most {limit} {plural}, and this has {len(parts)}"
        )
    clean = []
    for label, part in parts:
        try:
            clean.append((label, check(part)))
        except BoardError as error:
            raise BoardError(f"{label}: {error}") from None
    return clean


def _route(value: Any) -> Route:
    route = as_part(Route, value)
    a, b = _ends(route)
    length = whole_number(route.length, "the length", 1, MAX_LENGTH, BoardError)
    if route.color not in ROUTE_COLORS:
        raise BoardError(
            f"unknown colour {route.color!r}{suggestion(route.color, ROUTE_COLORS)}; "
            f"the colours are {', '.join(ROUTE_COLORS)}"
        )
    icons = whole_number(
        route.locomotives, f"locomotives on a route of length {length}", 0, length, BoardError
    )
    return Route(a, b, length, str(route.color), _flag(route.tunnel, "tunnel"), icons)


def _ticket(value: Any) -> Ticket:
    ticket = as_part(Ticket, value)
    a, _ = _ends(ticket)
    listed = isinstance(ticket.others, list | tuple)
    if not listed or not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in ticket.others):
        raise BoardError(f"others must be a list of (destination, points), not {ticket.others!r}")
    if len(ticket.destinations) > MAX_DESTINATIONS:
        raise BoardError(f"a ticket has at most {MAX_DESTINATIONS} destinations")
    worth: dict[str, int] = {}
    for place, points in ticket.destinations:
        if _name(place) in (a, *worth):
            raise BoardError(f"the ticket names {place!r} twice; give each place once")
        worth[_name(place)] = whole_number(points, "the points", 1, MAX_TICKET_POINTS, BoardError)
    least, *others = sorted(worth.items(), key=lambda pair: (pair[1], fold(pair[0])))
    return Ticket(a, *least, _flag(ticket.long, "long"), others=tuple(others))


def _city(value: Any) -> City:
    city = City(value) if isinstance(value, str) else as_part(City, value)
    name = _name(city.name)
    if (city.lat is None) != (city.lon is None):
        raise BoardError(f"{name} has one coordinate; give both or neither")
    if city.coast is not None and city.coast not in COASTS:
        raise BoardError(f"the coast must be west, east or nothing, not {city.coast!r}")
    district = city.district
    return City(
        name,
        _coordinate(city.lat),
        _coordinate(city.lon),
        city.coast and str(city.coast),
        country=None if city.country is None else _name(city.country, "country"),
        attraction=_flag(city.attraction, "attraction"),
        district=None
        if district is None
        else whole_number(district, "the district", 1, MAX_DISTRICT, BoardError),
    )


def _ends(part: Route | Ticket) -> tuple[str, str]:
    a, b = _name(part.a), _name(part.b)
    if a == b:
        raise BoardError(f"both ends are {a!r}; they must be different cities")
    return a, b


def _name(name: object, noun: str = "city") -> str:
    if not isinstance(name, str) or not name.strip():
        raise BoardError(f"a {noun} needs a name, as text, not {name!r}")
    if len(name) > MAX_NAME:
        raise BoardError(f"a {noun}'s name has at most {MAX_NAME} characters, unlike {name[:MAX_NAME]!r}...")
    if name != " ".join(name.split()) or not name.translate(_JOINERS).isprintable():
        raise BoardError(f"the {noun} name {name!r} has stray spaces or unprintable characters; remove them")
    return unicodedata.normalize("NFC", str(name))


def _flag(value: object, name: str) -> bool:
    if value not in (False, True):
        raise BoardError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def _coordinate(value: object) -> float | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, Real) or not abs(float(value)) < math.inf:
        raise BoardError(f"a coordinate must be a finite number, not {value!r}")
    return float(value)


def _cities_on(routes: Labelled) -> Labelled:
    first_seen: dict[str, str] = {}
    for label, route in routes:
        first_seen.setdefault(route.a, label)
        first_seen.setdefault(route.b, label)
    return [(label, name) for name, label in first_seen.items()]


def _check_distinct(cities: Labelled) -> None:
    seen: dict[str, str] = {}
    for label, city in cities:
        key = fold(city.name)
        if key in seen:
            raise BoardError(
                f"{label}: {city.name!r} repeats {seen[key]}; "
                "cities must differ in more than case, accents and spacing"
            )
        seen[key] = f"{city.name!r} ({label})"
    countries: dict[str, str] = {}
    for label, city in cities:
        if city.country is not None:
            key = fold(city.country)
            if key in seen:
                raise BoardError(
                    f"{label}: the country {city.country!r} is also the city {seen[key]}; rename one"
                )
            if countries.setdefault(key, city.country) != city.country:
                raise BoardError(f"{label}: the country {city.country!r} is also spelt {countries[key]!r}")


def check_known(routes: Labelled, tickets: Labelled, cities: Labelled) -> None:
    """Raise one `BoardError` for all the unknown places of the routes, or else of the tickets."""
    cities = cities or [(label, City(name)) for label, name in _cities_on(routes)]
    names, countries = {city.name for _, city in cities}, {city.country for _, city in cities if city.country}
    source = cities[0][0].rpartition(", ")[0] or "the board's places"
    for parts, known in ((routes, names), (tickets, names | countries)):
        noun = "city" if known == names else "city or country"
        unknown: dict[str, str] = {}
        for label, name in ((label, name) for label, part in parts for name in ends_of(part)):
            if name not in known and name not in unknown:
                place = label.rpartition(", ")[2] if unknown else label
                unknown[name] = f"{place}: unknown {noun} {name!r}{suggestion(name, sorted(known))}"
        if unknown:
            raise BoardError(f"{some_of(list(unknown.values()), '; ')}; every {noun} must be in {source}")


def _check_crossings(routes: Labelled, cities: Labelled) -> None:
    """Check the border crossings. A crossing is a dead end (ruling 46)."""
    countries = {city.name: city.country for _, city in cities if city.country}
    first_routes: dict[str, str] = {}
    for label, route in routes:
        for end in filter(countries.__contains__, ends_of(route)):
            if end in first_routes:
                raise BoardError(
                    f"{label}: the border crossing {end!r} already has a route ({first_routes[end]}); "
                    f"a crossing has one, so add another crossing to {countries[end]} for this route"
                )
            first_routes[end] = label


def _check_districts(cities: Labelled) -> None:
    sizes = Counter(city.district for _, city in cities)
    for label, city in cities:
        if city.district is not None and sizes[city.district] == 1:
            raise BoardError(
                f"{label}: {city.name!r} is the only place in district {city.district}, which leaves nothing "
                "to join; put another place in it, or leave the district out"
            )


def _check_pairs(routes: Labelled) -> None:
    twins: Counter[frozenset[str]] = Counter()
    spelt: dict[str, Route] = {}
    for label, route in routes:
        pair = frozenset((route.a, route.b))
        twins[pair] += 1
        if twins[pair] > MAX_TWINS:
            raise BoardError(f"{label}: at most {MAX_TWINS} routes may join {route.a} and {route.b}")
        for text in (f"{route.a}-{route.b}", f"{route.b}-{route.a}"):
            other = spelt.setdefault(text, route)
            if {other.a, other.b} != pair:
                raise BoardError(
                    f"{label}: the action 'claim {text}' could mean {route.a!r} to {route.b!r} "
                    f"or {other.a!r} to {other.b!r}; rename one of these cities"
                )


def _check_joinable(routes: Labelled, tickets: Labelled, countries: Mapping[str, Sequence[str]]) -> None:
    island: dict[str, set[str]] = {}  # by hand, because importing networkx would slow every start
    for _, route in routes:
        here, there = island.setdefault(route.a, {route.a}), island.setdefault(route.b, {route.b})
        if here is not there:
            here |= there
            island.update(dict.fromkeys(there, here))
    count = 0
    for label, ticket in tickets:
        for place, points in ticket.destinations:
            ways = ways_of(Ticket(ticket.a, place, points), countries)
            count += len(ways)
            if any(start == goal for start, goal, _ in ways):
                raise BoardError(f"{label}: of {ticket.a} and {place}, one lies in the other; change an end")
            if not any(goal in island.get(start, ()) for start, goal, _ in ways):
                raise BoardError(
                    f"{label}: no chain of routes joins {ticket.a} and {place}; add a route or drop the ticket"
                )
        if count > MAX_WAYS:
            raise BoardError(
                f"{label}: a board's tickets may stand for at most {MAX_WAYS:,} pairs of cities, counting each "
                "crossing of a country; use fewer crossings or fewer country tickets"
            )


def check_version(version: object, label: str = "the stored board") -> None:
    """Raise `BoardError` unless this release reads that version of `to_dict`."""
    if isinstance(version, bool) or version not in FORMAT_VERSIONS:
        raise BoardError(f"{label} has version {version!r}, but this ttr-sim reads version 1 or 2")
