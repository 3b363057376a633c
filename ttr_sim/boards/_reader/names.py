"""Matching the city names of a board's files."""

import difflib
import re
from collections import Counter
from collections.abc import Callable

from ttr_sim.boards._checks import Labelled, check_known
from ttr_sim.boards._parts import City, fold
from ttr_sim.boards._reader.table import warn

TYPO_SIMILARITY = 0.8  # one wrong letter in five
MIN_TYPO_LETTERS = 4  # shorter names resemble each other by chance
_SERIAL = re.compile(r"\d+|[ _-]\w$")  # as in Town 7 or Town B


def matched(routes: Labelled, tickets: Labelled, places: list[tuple[str, City, list[str]]]) -> list[Labelled]:
    """Return the parts with one name for each place, or raise `BoardError`. `places` come with their codes."""
    cities = [(label, city) for label, city, _ in places]
    owners = Counter(code for _, city, codes in places for code in {city.name, *codes})
    full = {code: city.name for _, city, codes in places for code in codes if owners[code] == 1}
    routes, tickets = (_renamed(parts, lambda name: full.get(name, name)) for parts in (routes, tickets))
    routes, tickets, listed = _respelt(routes, tickets, cities)
    check_known(routes, tickets, listed)
    return [routes, tickets, listed]


def _respelt(routes: Labelled, tickets: Labelled, cities: Labelled) -> list[Labelled]:
    """Spell each city as the routes most often do, where names differ only in case, accents or spacing."""
    uses, others = (Counter(name for _, name in _mentions(parts)) for parts in (routes, [*tickets, *cities]))
    spelling = {fold(city.country): city.country for _, city in reversed(cities) if city.country}
    for name in sorted(uses | others, key=lambda name: (-uses[name], -others[name], not name.istitle())):
        spelling.setdefault(fold(name), name)
    for name, label in {name: label for label, name in reversed(_mentions(routes))}.items():
        if spelling[fold(name)] != name:
            warn(f"{label}: read {name!r} as {spelling[fold(name)]!r}")
    return [_renamed(parts, lambda name: spelling[fold(name)]) for parts in (routes, tickets, cities)]


def _renamed(parts: Labelled, rename: Callable[[str], str]) -> Labelled:
    changes = [{field: rename(name) for field, name in _names(part).items()} for _, part in parts]
    return [(label, part._replace(**change)) for (label, part), change in zip(parts, changes, strict=True)]


def warn_of_strays(routes: Labelled, tickets: Labelled, cities: Labelled) -> None:
    """Warn of a listed city with no route, and of a name in one row only that resembles another."""
    on_routes = {name for _, name in _mentions(routes)}
    mentions = dict.fromkeys(_mentions([*routes, *tickets, *cities]))
    uses = Counter(name for _, name in mentions)
    for label, city in (each for each in cities if each[1].name not in on_routes):
        warn(f"{label}: no route reaches {city.name!r}")
    for label, name in (each for each in mentions if uses[each[1]] == 1 and each[1] in on_routes):
        if near := [other for other, _ in uses.most_common() if _could_be_slip(name, other)]:
            warn(f"{label}: {name!r} appears only here (did you mean {near[0]!r}?)")


def _could_be_slip(name: str, meant: str) -> bool:
    """Tell a wrong letter, swapped letters, or something added to a name."""
    in_series = _SERIAL.sub("", name) == _SERIAL.sub("", meant)
    if in_series or min(len(name), len(meant)) < MIN_TYPO_LETTERS:
        return False
    return (
        sorted(fold(name)) == sorted(fold(meant))
        or re.search(rf"(?<!\w){re.escape(meant)}(?!\w)", name) is not None
        or difflib.SequenceMatcher(None, fold(name), fold(meant)).ratio() >= TYPO_SIMILARITY
    )


def _names(part: object) -> dict[str, str]:
    fields = ("name", "country") if isinstance(part, City) else ("a", "b")
    return {field: getattr(part, field) for field in fields if getattr(part, field)}


def _mentions(parts: Labelled) -> list[tuple[str, str]]:
    return [(label, name) for label, part in parts for name in _names(part).values()]
