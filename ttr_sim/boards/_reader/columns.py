"""Which column holds what: by its heading, or else by its values if they leave no choice."""

from dataclasses import replace
from difflib import get_close_matches
from statistics import median, mode

from ttr_sim._support.constants import MAX_LENGTH
from ttr_sim._support.errors import some_of
from ttr_sim.boards._reader.cells import city_pair, coast_of, is_colors, number, sort_of, word
from ttr_sim.boards._reader.table import SourceTable
from ttr_sim.boards._reader.words import (
    CITY_EXTRAS,
    CLEAN_HEADER,
    FLAGS,
    SPARE,
    TYPES,
    Kind,
    kind_of,
    role_of,
)

_FURTHER: dict[Kind, tuple[str, ...]] = {
    "routes": ("color2", "ferry", "type", "double", "tracks"),
    "tickets": ("ticket", "type", "count"),
    "cities": ("code", "x", "y", "y_down", *CITY_EXTRAS),
}
# A column of the first role serves as the second, if the table has no better.
_STAND_INS: dict[Kind, dict[str, str]] = {
    "routes": {"colored": "color", "count": "tracks"},
    "tickets": {"city": "points", "length": "points", "deck": "type"},  # "Point" is Danish for points
    "cities": dict.fromkeys(("name", "pair", "b", "label", "code"), "city")
    | {"long": "lon", "length": "lon"},
}
_LABELS = ("name", "label", "code", "points", "length", "pair", "ticket")  # passed over without a warning
_BY_VALUES = {"routes": ("length", "color"), "tickets": ("points",), "cities": ("lat", "lon", "coast")}


def with_roles(source: SourceTable, kind: Kind) -> SourceTable:
    """Return a table as one of some kind, with the likeliest roles, and any doubt of them as its problem."""
    table = replace(source, kind=kind, unread=[])
    columns = range(max(len(row.cells) for row in (table.header, *table.rows)))
    sorts = [mode([*map(sort_of, table.values(at))] or [""]) for at in columns]
    table.roles = [_by_heading(table, at, sorts[at]) for at in columns]
    _settle_headings(table, kind, sorts)
    untold = table.columns_of("")
    missing = [role for role in CLEAN_HEADER[kind] if role not in table.roles]
    for at in untold:  # a slip such as "tunnle"
        table.roles[at] = "".join(get_close_matches(word(table.header.cell(at)), missing, 1, 0.8))
    _find_cities(table, sorts)
    for role in _BY_VALUES[kind] if kind != "cities" or not table.header.cells else ():
        _find(table, role, sorts)
    for at in table.columns_of(""):
        _settle_leftover(table, at, sorts)
    notes = [f"ignored {column}" for column in table.unread]
    if table.header.cells or (kind == "cities" and untold[1:]):
        guessed = [at for at in untold if table.roles[at] not in (SPARE, "color2")]
        notes += [f"took {table.column(at)} for {table.roles[at]}" for at in guessed]
    if notes:
        where = table.where + " has no header" * (not table.header.cells)
        table.notes = [
            *table.notes,
            f"{where}: {some_of(notes, '; ')}. To change that, correct {table.flag()}",
        ]
    return table


def _by_heading(table: SourceTable, at: int, sort: str) -> str:
    """Return a column's role, or nothing if its values must tell."""
    text, values = table.header.cell(at).strip("#"), table.values(at)
    role = SPARE if table.given and text == SPARE else role_of(text)
    is_index = table.header.cells and not text and len({*filter(str.isdecimal, values)}) == len(table.rows)
    is_keyword = at == 0 and len({*values}) == 1 and kind_of(values[0], whole=True)  # as in ROUTE Ash Elm 2
    if (
        is_index
        or (not text and _counts_rows(table, at))
        or (is_keyword and role not in ("a", "b", "city"))
        or not (role or values)
    ):
        return SPARE
    describes = len(values) == len(table.rows) if role == "country" else sort == "text"
    if role in CITY_EXTRAS and describes and not table.given:  # where each city lies, or its sights
        return ""
    if role == "ticket" and {TYPES.get(word(cell)) for cell in values} <= {"normal", "long"}:
        return "type"
    return "color2" if role == "double" and sort == "color" else role or ""


def _counts_rows(table: SourceTable, at: int) -> bool:
    """Tell a first column of 1, 2, 3 and so on, before a name."""
    numbers = [cell.strip("#.") for cell in table.values(at)]
    is_series = any(numbers == [str(start + n) for n in range(len(table.rows))] for start in (0, 1))
    return at == 0 and is_series and len(numbers) > 1 and sort_of(table.rows[0].cell(1)) == "text"


def _settle_headings(table: SourceTable, kind: Kind, sorts: list[str]) -> None:
    roles = table.roles
    ends = [at for at in table.columns_of("a", "b", "city", "neighbor") if kind != "cities"]
    if len(ends) == 2:  # also "City, City", and the French "De, À"
        ends.sort(key=lambda at: ("a", "city", "neighbor", "b").index(roles[at]))
        roles[ends[0]], roles[ends[1]] = "a", "b"
    pair = {} if kind == "cities" or {"a", "b"} & {*roles} else {"ticket": "pair"}
    for role, wanted in (_STAND_INS[kind] | pair).items():
        if role in roles and wanted not in roles:
            roles[roles.index(role)] = wanted
    for at, role in enumerate(roles):
        if role not in (*CLEAN_HEADER[kind], *_FURTHER[kind], *pair.values(), SPARE):
            roles[at] = (
                SPARE if not sorts[at] or (role in _LABELS and sorts[at] not in ("color", "flag")) else ""
            )


def _find_cities(table: SourceTable, sorts: list[str]) -> None:
    ends = ["city"] if table.kind == "cities" else [] if "pair" in table.roles else ["a", "b"]
    ends = [end for end in ends if end not in table.roles]
    found = [at for at in table.columns_of("") if sorts[at] == "text"]
    if len(found) == 1 < len(ends) and mode(bool(city_pair(cell)) for cell in table.values(found[0])):
        ends = ["pair"]
    if len(found) < len(ends):  # cities that are numbers or letters must come first
        found = table.columns_of("")[: len(ends)]
        looks = {sorts[at] for at in found}
        if len(found) < len(ends) or not (looks == {"number"} or looks <= {"text", "letter"}):
            return table.doubt("the cities cannot be found")
    for at, end in zip(found, ends, strict=False):
        table.roles[at] = end


def _find(table: SourceTable, role: str, sorts: list[str]) -> None:
    """Give a role that no heading names to the first column that fits it. A length or points must fit no other."""
    if role in table.roles:
        return
    untold = table.columns_of("")
    fitting = [at for at in untold if sorts[at] == "number" and not _counts_rows(table, at)]
    if role == "color":
        words = [at for at in untold if sorts[at] in ("text", "letter") and not table.header.cells]
        fitting = [at for at in untold if mode(map(is_colors, table.values(at)))] or words
    elif role == "coast":
        fitting = [at for at in untold if any(map(coast_of, table.values(at)))]
    elif role == "length":
        fitting = [at for at in fitting if 1 <= _usual(table, at) <= MAX_LENGTH] or fitting
    if (role in ("length", "points") and fitting[1:]) or (role == "length" and not fitting):
        table.doubt(f"{' or '.join(map(table.column, fitting)) or 'no column'} could be the {role}")
        fitting = fitting or [at for at in table.columns_of(SPARE) if sorts[at] == "number"][-1:]
    for at in fitting[:1]:
        table.roles[at] = role


def _usual(table: SourceTable, at: int) -> float:
    return median(number(cell) or 0 for cell in table.values(at))


def _settle_leftover(table: SourceTable, at: int, sorts: list[str]) -> None:
    """Take further colours for twins. Leave any other column unread, but refuse a nameless one that may matter."""
    heading = table.header.cell(at)
    like_first = not heading and sorts[at] in [sorts[first] for first in table.columns_of("color")]
    is_twins = table.kind == "routes" and (sorts[at] == "color" or like_first)
    table.roles[at] = "color2" if is_twins else SPARE
    table.unread += [] if is_twins else [table.column(at)]
    marks = [cell for cell in table.values(at) if number(cell) != 0 and FLAGS.get(word(cell)) != "no"]
    is_large = (
        len(marks) == len(table.rows) and _usual(table, at) > MAX_LENGTH
    )  # such as a place on the screen
    if is_twins and heading:
        table.doubt(f"{table.column(at)} is ambiguous: it holds further colours")
    elif marks and not (is_twins or heading or is_large):
        row = next(row for row in table.rows if row.cell(at) == marks[0])
        table.doubt(f"column {at + 1} holds {marks[0]!r}, but no heading says what that is", row)
