"""What one cell of a board file means."""

import re
import unicodedata
from functools import lru_cache

from ttr_sim._support.constants import ROUTE_COLORS
from ttr_sim._support.errors import BoardError, suggestion
from ttr_sim.boards._parts import fold
from ttr_sim.boards._reader.words import COASTS, COLORS, FLAGS, OTHER, TYPES

UNSAVED = "#UNSAVED!"  # before its address, this stands for a formula whose value was never saved

_PALETTE = COLORS | dict(zip("roygbpwkx", ROUTE_COLORS, strict=True))
_NO_COLOR = re.compile(r"colou?r ?less|un ?colou?red|(no|any) ?colou?r")
_LETTER_RIVALS = {"b": ("blue", "black"), "g": ("green", "gray"), "u": ("blue", "gray")}
_BLANKS = frozenset(("", "-", "–", "—", "none", "null", "n/a", "na", "nan"))
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\u00ad"))
_NUMBER = re.compile(r"[+-]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)(e[+-]?[0-9]{1,3})?")
_COMPASS = re.compile(r"(.*?)\s*°?\s*([nsew]?)")
_BETWEEN_COLORS = re.compile(rf"(?<=\w\w) {OTHER['and']} (?=\w\w)|\band\b|[\s/,;|+&\[\]()'\"]+")
_BETWEEN_CITIES = (r"\s*(?:<?->|[→↔])\s*", r"\s[-–—]\s", r"[–—]", r"\sto\s", r"[,;/|]", r"-")
_SHEET_ERROR = re.compile(rf"(?i)#(n/a|ref!|value!|name\?|div/0!|num!|null!|error!|spill!)|{UNSAVED}\w+")
# What a spreadsheet would take for a formula, number, date or flag, or our reader for a comment or total.
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_NOT_PLAIN_TEXT = re.compile(rf"(?i)'*([^\w']|[\d_]|(true|false|(grand )?(totals?|sum):?)$|{_MONTH}\w*\W*\d)")


def tidy(cell: str) -> str:
    """Return a cell with composed accents, single spaces and no invisible marks."""
    return unicodedata.normalize("NFC", " ".join(cell.translate(_INVISIBLE).split()))


@lru_cache(maxsize=4096)
def word(cell: str) -> str:
    """Return a cell as it is looked up: lower case, with no accents and no final full stop."""
    return " ".join(map(fold, cell.split())).replace("−", "-").removesuffix(".")


def guard(name: str) -> str:
    """Return a name with an apostrophe before it, if it needs one to stay text in a spreadsheet."""
    return f"'{name}" if _NOT_PLAIN_TEXT.match(name) else name


def unguard(cell: str) -> str:
    """Undo `guard`, leaving names such as 's-Hertogenbosch alone."""
    return cell[1:] if cell.startswith("'") and _NOT_PLAIN_TEXT.match(cell[1:]) else cell


def sheet_error(cell: str) -> str | None:
    """Say what is wrong with a cell that a spreadsheet has no value for."""
    if not _SHEET_ERROR.fullmatch(cell):
        return None
    if cell.startswith(UNSAVED):
        return f"the formula in cell {cell.removeprefix(UNSAVED)} has no value; open the workbook and save it"
    return f"{cell} is a spreadsheet's error"


def is_blank(cell: str) -> bool:
    return word(cell) in _BLANKS


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(word(cell)) is not None


def number(cell: str) -> float | None:
    return float(word(cell).replace(",", ".")) if is_number(cell) else None


def is_colors(cell: str) -> bool:
    return bool(words := color_words(cell)) and _PALETTE.keys() >= set(words)


def sort_of(cell: str) -> str:
    """Return what a cell looks like. A `letter` could be a city, a colour or a flag."""
    looks = {"number": is_number(cell), "letter": len(cell) == 1 and cell.isalpha(), "color": is_colors(cell)}
    return next(filter(looks.get, looks), "flag" if word(cell) in FLAGS else "text")


def whole(cell: str) -> int:
    value = number(cell)
    if value is None or not value.is_integer() or re.search(r",\d{3}$", cell):  # 1,000 could be 1 or 1000
        raise BoardError(f"{cell!r} is not a whole number")
    return int(value)


def coordinate(cell: str) -> float:
    match = _COMPASS.fullmatch(word(cell))
    if not match or (value := number(match[1])) is None:
        raise BoardError(f"{cell!r} is not a decimal number")
    return -abs(value) if match[2] in ("s", "w") else value


def flag(cell: str, role: str) -> bool:
    """Read a yes or no. The column's own name, such as `tunnel`, is a yes."""
    if word(cell) not in FLAGS and TYPES.get(word(cell)) != role and number(cell) not in (0, 1):
        raise BoardError(
            f"{cell!r} is neither yes nor no; write 1 or 0, or give a key, as in --words igen=yes"
        )
    return FLAGS.get(word(cell)) != "no" and number(cell) != 0


def icons(cell: str) -> int | bool:
    return whole(cell) if is_number(cell) else flag(cell, "ferry")


def coast_of(cell: str) -> str | None:
    return COASTS.get(word(cell).removesuffix("coast").strip())


def coast(cell: str) -> str | None:
    if not coast_of(cell) and FLAGS.get(word(cell)) != "no" and word(cell) != "inland":
        raise BoardError(f"the coast must be west, east or nothing, not {cell!r}")
    return coast_of(cell)


def color_words(cell: str) -> list[str]:
    return [each for each in _BETWEEN_COLORS.split(_NO_COLOR.sub("gray", word(cell))) if each]


def palette_for(cells: list[str]) -> tuple[dict[str, str], list[str]]:
    """Return what each colour word means in a table with these cells, and the doubts about its letters."""
    words = {each for cell in cells for each in color_words(cell)}
    palette = _PALETTE | {"a": "gray"}
    if "u" in words and not words >= {"b", "k"}:  # where U is blue, B is black
        palette |= {"u": "blue", "b": "black"}
    meant = {palette[each] for each in words & palette.keys() if each != "u"}
    return palette, [
        f"read the letter {letter.upper()} as {palette[letter]}; if it means {rival}, give --words {letter}={rival}"
        for letter, rivals in _LETTER_RIVALS.items()
        for rival in rivals
        if letter in words & palette.keys() and rival not in {*meant, palette[letter]}
    ]


def colors(cell: str, palette: dict[str, str]) -> list[str]:
    """Read the colour of each track that a cell lists."""
    if (words := color_words(cell)) and palette.keys() >= set(words):
        return [palette[each] for each in words]
    key = "or give a key, as in --words piros=red kek=blue"
    if sort_of(cell) in ("number", "flag"):
        raise BoardError(
            f"{cell!r} does not say which colour the route has; write a name, such as red, {key}"
        )
    near = suggestion(cell, (*ROUTE_COLORS, "grey", "purple"))
    raise BoardError(f"unknown colour {cell!r}{near}; write one of {', '.join(ROUTE_COLORS)}, {key}")


def city_pair(cell: str) -> list[str]:
    """Split a cell such as `Paris - Wien` at its clearest separator, or return nothing."""
    names = next((names for mark in _BETWEEN_CITIES if len(names := re.split(mark, cell)) > 1), [])
    return [name.strip() for name in names] if len(names) == 2 else []


def two_cities(cell: str) -> list[str]:
    if not (names := city_pair(cell)):
        raise BoardError(f"cannot tell the two cities in {cell!r}; put each in its own column")
    return names
