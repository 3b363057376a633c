"""The words that people put at the top of a column, and the role that each gives it."""

import re
from functools import cache, lru_cache
from typing import Literal

from ttr_sim.boards._parts import fold

Kind = Literal["routes", "tickets", "cities"]

CLEAN_HEADER: dict[Kind, tuple[str, ...]] = {
    "routes": ("a", "b", "length", "color", "tunnel", "locomotives"),
    "tickets": ("a", "b", "points", "long"),
    "cities": ("city", "lat", "lon", "coast"),
}
CITY_EXTRAS = ("country", "attraction", "district")

_PLACE = "(city|town|station|stop|node|vertex|place|location|endpoint|point|destination|dest|end|stadt|ville)"
_FIRST = "(a|1|u|one|first|1st|from|start|starting|source|src|origin|begin|departure|von|de)"
_SECOND = "(b|2|v|two|second|2nd|to|end|ending|target|dst|dest|destination|arrival|finish|nach|ziel)"
_COLOR = "(colou?rs?|farbe|couleur)"
_LENGTH = (
    "(train)?(length|len|distance|dist|weight|cost|trains|cars|carriages|wagons|spaces|segments|size"
    "|lange|laenge|longueur)(in[a-z]+)?"
)
_SPARE = "id|key|index|idx|no|nr|number|row|unnamed[0-9]*|notes?|comments?|remarks?|description|name|label"

_ENDS = {
    "a": f"{_PLACE}?{_FIRST}{_PLACE}?(name|id)?",
    "b": f"{_PLACE}?{_SECOND}{_PLACE}?(name|id)?",
    "city": f"{_PLACE}(name)?",
    "pair?": "cities|towns|stations|nodes|endpoints|ends|between|(city)?pair|fromto|route|ticket|connection",
}
# The first match wins. A role with a question mark yields to a column that has the role outright.
_ROLES: dict[Kind, dict[str, str]] = {
    "routes": {
        **_ENDS,
        "length": _LENGTH,
        "color": f"{_COLOR}(1|a|one)?|(first|1st|primary|main|1){_COLOR}",
        "color?": "(is)?colou?red",
        "color2": f"{_COLOR}(2|b|two)|(second|2nd|secondary|other|alt|alternate|double|parallel|2){_COLOR}",
        "color3": f"{_COLOR}(3|c|three)|(third|3rd|3){_COLOR}",
        "tunnel": "(is|has)?tunnels?",
        "locomotives": "(ferry|min)?(locomotive|loco|engine|wild|joker|icon)s?(cards|icons|symbols)?",
        "ferry": "(is|has)?(ferry|ferries)",
        "type": "type|kind|special",
        "double": "(is|has)?(double|dual|twin|parallel)(route|track)?",
        "tracks": "tracks|lanes|routes|count|copies|quantity|qty|multiplicity",
        "spare": f"{_SPARE}|points|score",
    },
    "tickets": {
        "ticket": "ticket|card",
        **_ENDS,
        "points": "(victory)?(points|pts|value|score|worth|reward|vp|punkte)|pointsvalue|pointvalue",
        "points?": _LENGTH,
        "long": "(is)?long(ticket|route|distance)?",
        "type": "type|kind|deck|category",
        "copies": "count|copies|quantity|qty",
        "spare": _SPARE,
    },
    "cities": {
        "name": f"{_PLACE}(name)?|name|cities|towns",
        "name?": "id|label|key",
        "lat": "lat|latitude",
        "lon": "lon|lng|long|longitude",
        "lat?": "(pos|position|coord|coordinate)?y(pos|position|coord|coordinate)?",
        "lon?": "(pos|position|coord|coordinate)?x(pos|position|coord|coordinate)?",
        "coast": "coast|side",
        "country": "country|border|crossing",
        "attraction": "(is|has)?(tourist)?attraction",
        "district": "district",
        "spare": _SPARE,
    },
}
_KINDS: dict[Kind, str] = {
    "tickets": "ticket|destination",
    "routes": "route|edge|link|track|connection",
    "cities": "city|cities|town|node|station|place|location|coord",
}


@lru_cache(maxsize=1024)
def role_of(heading: str, kind: Kind) -> str | None:
    """Return the role of a column with this heading, or None if the heading is unknown."""
    for text in (
        re.sub(r"[(\[].*?[)\]]", "", heading[:80]),
        heading[:80],
    ):  # "Length (cars)", then "City (A)"
        key = re.sub(r"[\W_]", "", fold(text))
        for role, pattern in _patterns(kind):
            if pattern.fullmatch(key):
                return role
    return None


def kind_of(name: str) -> Kind | None:
    """Return what a file or JSON key of this name holds."""
    return next((kind for kind, words in _KINDS.items() if re.search(words, name, re.IGNORECASE)), None)


@cache
def _patterns(kind: Kind) -> list[tuple[str, re.Pattern[str]]]:
    before = "(route|track|ticket|card|num|numberof|noof|of|n(?=.{4})|required)?"
    after = "(count|needed|required)?"
    return [(role, re.compile(f"{before}({words}){after}")) for role, words in _ROLES[kind].items()]
