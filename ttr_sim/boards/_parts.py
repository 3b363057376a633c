"""The parts of a board."""

import unicodedata
from typing import NamedTuple

COASTS = ("west", "east")

# Accents, and the letters whose stroke or ligature Unicode does not treat as an accent.
_PLAIN = dict.fromkeys(range(0x300, 0x370), "") | str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "\u0131": "i", "æ": "ae", "œ": "oe", "\u2019": "'"}
)


class City(NamedTuple):
    """A city, where to draw it, and its coast (`"west"` or `"east"`) for First Journey's bonus."""

    name: str
    lat: float | None = None
    lon: float | None = None
    coast: str | None = None


class Route(NamedTuple):
    """One track between two cities, so a double route is two. A ferry shows `locomotives` icons."""

    a: str
    b: str
    length: int
    color: str = "gray"
    tunnel: bool = False
    locomotives: int = 0


class Ticket(NamedTuple):
    """A destination ticket. Europe deals the `long` ones separately."""

    a: str
    b: str
    points: int
    long: bool = False


def fold(name: str) -> str:
    """Return what is left of a name without its case, accents and spacing."""
    return "".join(unicodedata.normalize("NFKD", name).casefold().translate(_PLAIN).split())
