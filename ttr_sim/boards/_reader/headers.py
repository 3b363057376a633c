"""The words that people put at the top of a column or a table, and what each says."""

import re
from functools import lru_cache
from typing import Literal

from ttr_sim.boards._parts import fold
from ttr_sim.boards._reader.cells import is_number

Kind = Literal["routes", "tickets", "cities"]

CLEAN_HEADER: dict[Kind, tuple[str, ...]] = {
    "routes": ("a", "b", "length", "color", "tunnel", "locomotives"),
    "tickets": ("a", "b", "points", "long"),
    "cities": ("city", "lat", "lon", "coast"),
}
CITY_EXTRAS = ("country", "attraction", "district")
SPARE = "-"  # the role of a column that is not read

_PLACE = "(city|town|station|stop|node|vertex|place|location|endpoint|point|destination|dest|end|stadt|ville)"
_FIRST = "(a|1|u|one|first|1st|from|start|starting|source|src|origin|begin|departure|von|de)"
_SECOND = "(b|2|v|two|second|2nd|to|end|ending|target|dst|dest|destination|arrival|finish|nach|ziel)"
_COLOR = "(colou?rs?|farbe|couleur)"
_LATER = "(2|3|b|c|two|three|second|third|2nd|3rd|secondary|other|alt|alternate|double|parallel)"
_AXIS = "(pos|position|coord|coordinate)?"
_BEFORE = "(route|track|ticket|card|num|numberof|noof|of|n(?=.{4})|required)?"
# The first match wins. A role is itself a heading, so that --columns can name it.
ROLES = {
    "a": f"({_PLACE}|name)?{_FIRST}{_PLACE}?(name|id)?",
    "b": f"({_PLACE}|name)?{_SECOND}{_PLACE}?(name|id)?|neighbou?r",
    "city": f"{_PLACE}(name)?",
    "pair": "cities|towns|stations|nodes|endpoints|ends|between|(city)?pair|fromto|route|connection",
    "ticket": "ticket",
    "length": "(train)?(length|len|distance|dist|weight|cost|trains|cars|carriages|wagons|spaces|segments"
    "|size|lange|laenge|longueur)(in[a-z]+)?",
    "points": "(victory)?(points|pts|value|score|worth|reward|vp|punkte)|pointsvalue|pointvalue",
    "color": f"{_COLOR}(1|a|one)?|(first|1st|primary|main|1){_COLOR}",
    "colored": "(is)?colou?red",
    "color2": f"{_COLOR}{_LATER}|{_LATER}{_COLOR}",
    "tunnel": "(is|has)?tunnels?",
    "locomotives": "(ferry|min)?(locomotive|loco|engine|wild|joker|icon)s?(cards|icons|symbols)?",
    "ferry": "(is|has)?(ferry|ferries)",
    "type": "type|kind|special",
    "deck": "deck|category",
    "double": "(is|has)?(double|dual|twin|parallel)(route|track)?",
    "tracks": "tracks|lanes|routes|multiplicity",
    "count": "count|copies|quantity|qty",
    "long": "(is)?long(ticket|route|distance)?",
    "name": "(full)?name",
    "label": "label",
    "code": f"{_PLACE}?(id|key|code|abbr|abbreviation|short(name)?)",
    "lat": "lat|latitude|yup",
    "lon": "lon|lng|longitude",
    "x": f"{_AXIS}x{_AXIS}",
    "y": f"{_AXIS}y{_AXIS}",
    "y_down": "ydown",
    "coast": "coast|side",
    **{role: f"(is|has)?{role}" for role in CITY_EXTRAS},
    SPARE: "index|idx|no|nr|number|row|unnamed[0-9]*|notes?|comments?|remarks?|description",
}
_KINDS: dict[Kind, str] = {
    "tickets": r"(\w+ )?(ticket|destination)s?( cards)?",
    "routes": "(route|edge|link|track|connection|path|road|neighbou?r)s?",
    "cities": "(city|cities|town|node|station|place|location|coord)s?",
}


@lru_cache(maxsize=1024)
def role_of(heading: str) -> str | None:
    """Return the role of a column with this heading, or None if the heading is unknown."""
    for text in (re.sub(r"[(\[].*?[)\]]", "", heading[:80]), heading[:80]):  # "Length (cars)", "City (A)"
        key = re.sub(r"[\W_]", "", fold(text))
        for role, words in ROLES.items():
            if re.fullmatch(f"{_BEFORE}({words})(count|needed|required)?", key):
                return role
    return None


def known_headings(cells: list[str]) -> int:
    """Count the cells that would name a column, if the row could be a header."""
    return 0 if any(map(is_number, cells)) else sum(role_of(cell) not in (None, SPARE) for cell in cells)


def kind_of(name: str, *, whole: bool = False) -> Kind | None:
    """Return what a table of this name holds. A `whole` name says no more than `# Long tickets (six)` does."""
    name = re.sub(r"ticket.?(to|2).?ride|[(:].*|[\W_]+", " ", name[:80].lower()).strip()
    matches = re.fullmatch if whole else re.search
    return next((kind for kind, words in _KINDS.items() if matches(words, name)), None)
