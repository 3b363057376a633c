"""What one cell of a board file means."""

import re
import unicodedata

from ttr_sim._support.constants import ROUTE_COLORS
from ttr_sim._support.errors import BoardError, suggestion

COLOR_LETTERS = dict(zip("roygbpwkx", ROUTE_COLORS, strict=True))
_GRAYS = ("grey", "any", "none", "neutral", "unspecified", "wild", "blank", "*")
_NO_COLOR = (
    "colorless",
    "colourless",
    "uncolored",
    "uncoloured",
    "nocolor",
    "nocolour",
    "anycolor",
    "anycolour",
)
_COLORS = (
    {color: color for color in ROUTE_COLORS}
    | COLOR_LETTERS
    | dict.fromkeys(("purple", "violet", "magenta"), "pink")
    | dict.fromkeys(_GRAYS + _NO_COLOR, "gray")
)
_YES = frozenset(("true", "t", "yes", "y", "x", "✓", "✔", "wahr", "ja", "vrai", "oui", "verdadero", "sí"))
_NO = frozenset(("false", "f", "no", "n", "falsch", "nein", "faux", "non", "falso"))
_BLANKS = frozenset(("", "-", "–", "—", "none", "null", "n/a", "na", "nan"))

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\u00ad"))
_NUMBER = re.compile(r"[+-]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)(e[+-]?[0-9]{1,3})?")
_COMPASS = re.compile(r"(.*?)\s*°?\s*([nsew]?)")
_BETWEEN_COLORS = re.compile(r"\band\b|[\s/,;|+&\[\]()'\"]+")
_BETWEEN_CITIES = (r"\s*(?:<?->|[→↔])\s*", r"\s[-–—]\s", r"[–—]", r"\sto\s", r"[,;/|]", r"-")
_SHEET_ERROR = re.compile(r"#(n/a|ref!|value!|name\?|div/0!|num!|null!|error!|spill!)", re.IGNORECASE)
TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)
# What a spreadsheet would take for a formula, number, date or flag, or our reader for a comment or total.
_NOT_PLAIN_TEXT = re.compile(
    rf"'*([^\w']|[\d_]|(true|false|{TOTAL.pattern})$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*\W*\d)",
    re.IGNORECASE,
)


def tidy(cell: str) -> str:
    """Return a cell with composed accents, single spaces and no invisible marks."""
    return unicodedata.normalize("NFC", " ".join(cell.translate(_INVISIBLE).split()))


def word(cell: str) -> str:
    """Return a cell as it is looked up: plain lower-case letters and no final full stop."""
    return unicodedata.normalize("NFKC", cell).casefold().replace("−", "-").removesuffix(".")


def guard(name: str) -> str:
    """Return a name with an apostrophe before it, if it needs one to stay text in a spreadsheet."""
    return f"'{name}" if _NOT_PLAIN_TEXT.match(name) else name


def unguard(cell: str) -> str:
    """Undo `guard`, leaving names such as 's-Hertogenbosch alone."""
    if _SHEET_ERROR.fullmatch(cell):
        raise BoardError(f"{cell} is a spreadsheet's error, not a city")
    return cell[1:] if cell.startswith("'") and _NOT_PLAIN_TEXT.match(cell[1:]) else cell


def is_blank(cell: str) -> bool:
    return word(cell) in _BLANKS


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(word(cell)) is not None


def is_flag(cell: str) -> bool:
    return word(cell) in _YES or word(cell) in _NO


def is_colors(cell: str) -> bool:
    words = color_words(cell)
    return bool(words) and all(each in _COLORS for each in words)


def whole(cell: str) -> int:
    if not cell:
        raise BoardError("the number is missing")
    if is_number(cell) and not re.search(r",\d{3}$", cell):  # 1,000 could be one or a thousand
        value = float(word(cell).replace(",", "."))
        if value.is_integer():
            return int(value)
    raise BoardError(f"{cell!r} is not a whole number")


def coordinate(cell: str) -> float | None:
    if is_blank(cell):
        return None
    match = _COMPASS.fullmatch(word(cell))
    if not match or not is_number(match[1]):
        raise BoardError(f"{cell!r} is not a decimal number")
    value = float(match[1].replace(",", "."))
    return -abs(value) if match[2] in ("s", "w") else value


def flag(cell: str, yes: str = "yes") -> bool:
    """Read a yes or no. `yes` is one more word for yes, such as the column's own name."""
    if is_number(cell) and float(word(cell).replace(",", ".")) in (0, 1):
        return bool(whole(cell))
    if word(cell) in _YES or word(cell) == yes:
        return True
    if word(cell) in _NO or is_blank(cell):
        return False
    raise BoardError(f"{cell!r} is neither yes nor no; write 1 or 0")


def icons(cell: str) -> int:
    if is_blank(cell) or word(cell) in _NO:
        return 0
    if is_flag(cell):
        raise BoardError(f"{cell!r} does not say how many locomotives the ferry needs; give their number")
    return whole(cell)


def coast(cell: str) -> str | None:
    side = word(cell).removesuffix("coast").strip()
    if side in ("west", "w", "east", "e"):
        return "west" if side.startswith("w") else "east"
    if is_blank(cell) or side in _NO or side == "inland":
        return None
    raise BoardError(f"the coast must be west, east or nothing, not {cell!r}")


def color_words(cell: str) -> list[str]:
    joined = word(cell).replace(" ", "")
    return [joined] if joined in _NO_COLOR else [each for each in _BETWEEN_COLORS.split(word(cell)) if each]


def colors(cell: str) -> list[str]:
    """Read the colour of each track that a cell lists."""
    if is_colors(cell):
        return [_COLORS[each] for each in color_words(cell)]
    if is_flag(cell):
        raise BoardError(f"{cell!r} does not say which colour the route has; use {', '.join(ROUTE_COLORS)}")
    near = suggestion(cell, (*ROUTE_COLORS, "grey", "purple"))
    raise BoardError(f"unknown colour {cell!r}{near}; the colours are {', '.join(ROUTE_COLORS)}")


def two_cities(cell: str) -> tuple[str, str]:
    """Split a cell such as `Paris - Wien` at its clearest separator."""
    for separator in _BETWEEN_CITIES:
        names = [name.strip() for name in re.split(separator, cell)]
        if len(names) == 2:
            return names[0], names[1]
        if len(names) > 2:
            break
    raise BoardError(f"cannot tell the two cities in {cell!r}; put each in its own column")
