"""Matching the city names of a board's files."""

import difflib
import re
from collections import Counter

from ttr_sim._support.errors import BoardError, suggestion
from ttr_sim.boards._checks import Labelled
from ttr_sim.boards._parts import City, fold
from ttr_sim.boards._reader.rows import MAX_LISTED
from ttr_sim.boards._reader.table import warn

TYPO_SIMILARITY = 0.8  # one wrong letter in five
MIN_TYPO_LETTERS = 4  # shorter names resemble each other by chance


def respelt(routes: Labelled, tickets: Labelled, cities: Labelled) -> tuple[Labelled, Labelled, Labelled]:
    """Spell each city as the routes most often do, where names differ only in case, accents or spacing."""
    on_routes, elsewhere = _mentions(routes), _mentions([*tickets, *cities])
    uses, other_uses = (Counter(name for _, name in found) for found in (on_routes, elsewhere))
    spelling = {fold(city.country): city.country for _, city in reversed(cities) if city.country}
    for name in sorted(
        uses | other_uses, key=lambda name: (-uses[name], -other_uses[name], not name.istitle())
    ):
        spelling.setdefault(fold(name), name)
    for name, label in {name: label for label, name in reversed(on_routes)}.items():
        if spelling[fold(name)] != name:
            warn(f"{label}: read {name!r} as {spelling[fold(name)]!r}")

    def respell(parts: Labelled) -> Labelled:
        return [
            (label, part._replace(**{field: spelling[fold(name)] for field, name in _names(part).items()}))
            for label, part in parts
        ]

    return respell(routes), respell(tickets), respell(cities)


def check_listed(parts: Labelled, names: set[str], source: str, noun: str = "city") -> None:
    """Raise one `BoardError` for all the cities of these parts that are not among `names`."""
    unknown: dict[str, list[str]] = {}
    for label, name in _mentions(parts):
        if name not in names:
            unknown.setdefault(name, []).append(label)
    problems = [
        f"{labels[0]}: unknown {noun} {name!r}{suggestion(name, sorted(names))}"
        for name, labels in list(unknown.items())[:MAX_LISTED]
    ]
    if problems:
        file = next(iter(unknown.values()))[0].rpartition(", ")[0]
        listed = "; ".join([problems[0], *(problem.removeprefix(f"{file}, ") for problem in problems[1:])])
        more = f"; and {len(unknown) - MAX_LISTED} more" if len(unknown) > MAX_LISTED else ""
        raise BoardError(f"{listed}{more}; every {noun} must be in {source}")


def warn_of_strays(routes: Labelled, tickets: Labelled, cities: Labelled) -> None:
    """Warn of a listed city with no route, and of a name in one row only that resembles another."""
    on_routes = {name for _, name in _mentions(routes)}
    for label, city in cities:
        if city.name not in on_routes:
            warn(f"{label}: no route reaches {city.name!r}")
    mentions = dict.fromkeys(_mentions([*routes, *tickets, *cities]))
    uses = Counter(name for _, name in mentions)
    for label, name in mentions:
        if uses[name] == 1 and name in on_routes:
            near = [other for other, _ in uses.most_common() if _could_be_slip(name, other)]
            if near:
                warn(f"{label}: {name!r} appears only here (did you mean {near[0]!r}?)")


def _could_be_slip(name: str, meant: str) -> bool:
    """Tell a wrong letter, swapped letters, or something added to a name."""
    if _stem(name) == _stem(meant) or min(len(name), len(meant)) < MIN_TYPO_LETTERS:
        return False
    return (
        sorted(fold(name)) == sorted(fold(meant))
        or re.search(rf"(?<!\w){re.escape(meant)}(?!\w)", name) is not None
        or difflib.SequenceMatcher(None, fold(name), fold(meant)).ratio() >= TYPO_SIMILARITY
    )


def _stem(name: str) -> str:
    """Return a name less what numbers it in a series, as in Town 7 or Town B."""
    return re.sub(r"\d+|[ _-]\w$", "", name)


def _names(part: object) -> dict[str, str]:
    fields = ("name", "country") if isinstance(part, City) else ("a", "b")
    return {field: getattr(part, field) for field in fields if getattr(part, field)}


def _mentions(parts: Labelled) -> list[tuple[str, str]]:
    return [(label, name) for label, part in parts for name in _names(part).values()]
