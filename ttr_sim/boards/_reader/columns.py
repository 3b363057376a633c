"""Which column holds what: by its heading if that is known, and by its values if not."""

import difflib
import shlex
from pathlib import Path
from statistics import median, mode

from ttr_sim._support.constants import MAX_LENGTH, MAX_TICKET_POINTS
from ttr_sim.boards._reader.cells import city_pair, is_coast, is_colors, number, sort_of, word
from ttr_sim.boards._reader.headers import CITY_EXTRAS, CLEAN_HEADER, SPARE, Kind, role_of
from ttr_sim.boards._reader.table import SourceTable

_FURTHER: dict[Kind, tuple[str, ...]] = {
    "routes": ("pair", "color2", "ferry", "type", "double", "tracks"),
    "tickets": ("pair", "ticket", "type", "count"),
    "cities": ("code", "x", "y", "y_down", *CITY_EXTRAS),
}
# A column of the first role serves as the second, if the table has no better.
_STAND_INS: dict[Kind, dict[str, str]] = {
    "routes": {"colored": "color", "count": "tracks"},
    "tickets": {"length": "points", "deck": "type"},
    "cities": {**dict.fromkeys(("name", "pair", "b", "label", "code"), "city"), "long": "lon"},
}
_LABELS = (SPARE, "name", "label", "code", "points", "colored", "length", "pair", "ticket")  # no warning


class ColumnGuess:
    """The likeliest `roles` of a table's columns, the `doubts` that refuse them, and `notes` of what is assumed."""

    def __init__(self, table: SourceTable, kind: Kind) -> None:
        self.table, self.kind, self.headed = table, kind, bool(table.header.cells)
        self.top = table.header if self.headed or not table.rows else table.rows[0]
        self.doubts: dict[str, str] = {}
        self.notes: list[str] = []
        columns = range(max(len(row.cells) for row in (table.header, *table.rows)))
        self.sorts = [mode([*map(sort_of, table.values(at))] or [""]) for at in columns]
        self.roles = [self._by_heading(at) for at in columns]
        self._settle_headings()
        self._find_cities()
        if kind != "cities":
            self._find_number()
        elif not self.headed:
            self._find_coordinates()
        self._settle_the_rest()

    def _by_heading(self, at: int) -> str:
        """Return a column's role, or nothing if its values must tell."""
        table, values = self.table, self.table.values(at)
        text = table.header.cell(at).strip("#")
        role = SPARE if table.given and text == SPARE else role_of(text)
        counts_rows = not text and len({*filter(str.isdecimal, values)}) == len(table.rows)  # as pandas does
        leads = at == 0 and len(values) > 2 and "number" in self.sorts[1:] and "text" in self.sorts
        if counts_rows and (self.headed or leads):
            return SPARE
        describes = len(values) == len(table.rows) if role == "country" else self.sorts[at] == "text"
        if role in CITY_EXTRAS and describes and not table.given:  # where each city lies, or its sights
            return ""
        return "color2" if role == "double" and self.sorts[at] == "color" else role or SPARE * (not values)

    def _settle_headings(self) -> None:
        ends = [end for end in ("a", "b") if end not in self.roles and self.kind != "cities"]
        stand_ins = _STAND_INS[self.kind] | ({"ticket": "pair"} if len(ends) == 2 else {})
        if self.roles.count("city") == len(ends):
            self.roles = [ends.pop(0) if role == "city" else role for role in self.roles]
        for role, wanted in stand_ins.items():
            if role in self.roles and wanted not in self.roles:
                self.roles[self.roles.index(role)] = wanted
        read = {*CLEAN_HEADER[self.kind], *_FURTHER[self.kind]} - ({"pair"} if len(ends) < 2 else set())
        missing = [role for role in CLEAN_HEADER[self.kind] if role not in self.roles]
        for at, role in enumerate(self.roles):
            self.roles[at] = role if role in read else SPARE if role in _LABELS or not self.sorts[at] else ""
            for meant in difflib.get_close_matches(word(self.table.header.cell(at)), missing, 1, 0.8):
                self._take(meant, [] if role else [at])

    def _untold(self, *sorts: str) -> list[int]:
        untold = [at for at, role in enumerate(self.roles) if not role]
        return [at for at in untold if self.sorts[at] in sorts] if sorts else untold

    def _take(self, role: str, candidates: list[int], doubt: str = "") -> None:
        if doubt:
            self.doubts.setdefault(role, f"{self.table.label(self.top)}: in {self.top.text()}, {doubt}")
        for at in candidates[:1]:
            self.roles[at] = role
            self.notes += [f"took {self.table.column(at)} for {role}"] if self.headed else []

    def _find_cities(self) -> None:
        ends = ["city"] if self.kind == "cities" else [] if "pair" in self.roles else ["a", "b"]
        ends = [end for end in ends if end not in self.roles]
        texts, first = self._untold("text"), self._untold()[: len(ends)]
        if len(texts) == 1 < len(ends) and mode(bool(city_pair(c)) for c in self.table.values(texts[0])):
            return self._take("pair", texts)
        sorts = {self.sorts[at] for at in first}  # cities that are numbers or letters must come first
        leading = len(first) == len(ends) and (sorts == {"number"} or sorts <= {"text", "letter"})
        doubt = "" if leading or len(texts) >= len(ends) else "the cities cannot be found"
        self._take("a", [], doubt)
        for place, end in enumerate(ends):
            self._take(end, (texts if len(texts) >= len(ends) else first)[place:])

    def _find_number(self) -> None:
        """Find the length or the points: the only column that could be it, or the first in the clean order."""
        roles = [role for role in CLEAN_HEADER[self.kind][2:] if role != "color"]
        numbers = [at for at in self._untold("number", "flag") if self.headed or not self._is_stray(at)]
        usual = {at: median(number(cell) or 0 for cell in self.table.values(at)) for at in numbers}
        most = MAX_LENGTH if self.kind == "routes" else MAX_TICKET_POINTS
        fitting = [at for at in numbers if 1 <= usual[at] <= most] or numbers
        is_needed = numbers or self.kind == "routes" or (self._untold() and not self.headed)
        if not self.headed and len(numbers) == len(roles) and usual[numbers[1]] <= 1:
            self.notes.append("it has no header, so its numbers were taken in the usual order")
            for role, at in zip(roles, numbers, strict=True):
                self._take(role, [at])
        elif roles[0] not in self.roles and is_needed:
            spare = [at for at, role in enumerate(self.roles) if role == SPARE and self.sorts[at] == "number"]
            doubt = f"{' or '.join(map(self.table.column, fitting)) or 'no column'} could be the {roles[0]}"
            self._take(roles[0], fitting or spare[::-1], "" if len(fitting) == 1 else doubt)

    def _find_coordinates(self) -> None:
        if numbers := self._untold("number"):
            self.notes.append("it does not name its coordinates, so they were read as lat, lon (y before x)")
            self._take("lat", numbers, "" if len(numbers) == 2 else "the numbers are not two coordinates")
            self._take("lon", numbers[1:])
        self._take("coast", [at for at in self._untold() if any(map(is_coast, self.table.values(at)))])

    def _is_stray(self, at: int) -> bool:
        """Tell a column that has no heading where the others do, or that only some rows of a bare table reach."""
        usual_width = 0 if self.headed else mode(len(row.cells) for row in self.table.rows)
        return at >= usual_width and not self.table.header.cell(at)

    def _settle_the_rest(self) -> None:
        """Take colours for a route's tracks, refuse stray cells, and ignore the other columns."""
        table, is_routes = self.table, self.kind == "routes"
        if is_routes and "color" not in self.roles:
            colors = [at for at in self._untold("color", "letter") if mode(map(is_colors, table.values(at)))]
            self._take("color", colors if colors or self.headed else self._untold("text", "letter"))
        for at in self._untold():
            value = table.values(at)[0]  # a lone x or y is a tick, unless the first colours are letters too
            like_first = ("color", self.sorts[at]) in zip(self.roles, self.sorts, strict=True)
            is_track = is_routes and (self.sorts[at] == "color" or (like_first and not table.header.cell(at)))
            self.roles[at] = "color2" if is_track else SPARE
            if is_track and table.header.cell(at):
                self._take("color2", [], f"{table.column(at)} is ambiguous: it holds further colours")
            elif not is_track and self._is_stray(at):
                row = next(row for row in table.rows if row.cell(at) == value)
                problem = f"column {at + 1} holds {value!r}, but no heading says what that is"
                self.doubts.setdefault(SPARE, f"{table.label(row)}: {problem}")
            elif not is_track:
                self.notes.append(f"ignored {table.column(at)}")


def flag_for(table: SourceTable, roles: list[str] | None = None) -> str:
    """Return the flag that reads a table by these roles, or as it is read now."""
    headings = ",".join(roles or ColumnGuess(table, table.kind).roles)
    return f"--columns {shlex.quote(f'{Path(table.where).name}={headings}')}"
