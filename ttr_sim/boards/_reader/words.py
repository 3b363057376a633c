"""The words of a board's files: headings, titles, colours, yes and no, in each language of words.csv."""

import csv
import re
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import Literal

from ttr_sim.boards._parts import fold

Kind = Literal["routes", "tickets", "cities"]

CLEAN_HEADER: dict[Kind, tuple[str, ...]] = {
    "tickets": ("a", "b", "points", "long"),
    "routes": ("a", "b", "length", "color", "tunnel", "locomotives"),
    "cities": ("city", "lat", "lon", "coast"),
}
CITY_EXTRAS = ("country", "attraction", "district")
SPARE = "-"  # the role of a column that is not read

_TABLE = [*csv.reader(Path(__file__).with_name("words.csv").read_text("utf-8").splitlines())]


def _words(group: str) -> dict[str, list[str]]:
    """Return the folded words for each meaning in a group."""
    rows = {row[1]: " ".join(row[2:]).replace("_", "") for row in _TABLE if row[0] == group}
    return {meaning: [*map(fold, words.split())] for meaning, words in rows.items()}


def _meanings(*groups: str) -> dict[str, str]:
    return {word: meaning for group in groups for meaning, words in _words(group).items() for word in words}


def _patterns(group: str) -> dict[str, str]:
    return {meaning: f"(?:{'|'.join(words)})" for meaning, words in _words(group).items()}


COLORS, FLAGS, COASTS = map(_meanings, ("color", "flag", "coast"))
TYPES = _meanings("heading", "type")
TITLES, ROLES, OTHER = map(_patterns, ("table", "heading", "other"))
ROLES["color2"] = f"{ROLES['color']}{OTHER['second']}|{OTHER['second']}{ROLES['color']}"
# Around its word, a heading may have others that change nothing, as "Route colour" and "From city" do.
_COMPOUND = (
    f"({OTHER['before']}|{ROLES['city']}|{ROLES['ticket']}){{,3}}(%s)({OTHER['after']}|{ROLES['city']}){{,2}}"
)


@lru_cache(maxsize=1024)
def role_of(heading: str) -> str | None:
    """Return the role of a column with this heading, or None if the heading is unknown."""
    if re.search(r"(?i)\b(km|kilomet\w+|miles)\b", heading):  # on the ground, not on the board
        return SPARE
    texts = re.sub(r"[(\[].*?[)\]]", "", heading[:80]), heading[:80]  # "Length (cars)", "City (A)"
    for text, form, role in product(texts, ("%s", _COMPOUND), ROLES):
        if re.fullmatch(form % ROLES[role], re.sub(r"[\W_]", "", fold(text))):
            return role
    return None


def _title_words(title: str) -> list[str]:
    title = re.sub(r"(?i:ticket.?(to|2).?ride)|:.*|(?<=[a-z])(?=[A-Z])", " ", title[:80])
    return [fold(word) for word in re.findall(r"[^\W\d_]+", title)]


def kind_of(title: str, *, whole: bool = False) -> Kind | None:
    """Return what a table of this name holds. A `whole` title says no more than `# Long tickets (six)` does."""
    text = " ".join(_title_words(title.partition("(")[0]))
    for kind, word in ((kind, TITLES[kind]) for kind in CLEAN_HEADER):
        alone = rf"(\w+ )?{word}( \w+)?" if kind == "tickets" else word
        if re.fullmatch(alone, text) if whole else re.search(rf"\b{word}|(?=\w{{6}}){word}\b", text):
            return kind
    return None


def says_long(title: str) -> bool:
    """Tell a title such as `Long tickets` from one such as `Long Island tickets`."""
    return {TYPES.get(word) for word in _title_words(title) if not kind_of(word)} == {"long"}
