"""Which tables are the routes, the tickets and the cities: by what they hold, and only then by their names."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from ttr_sim._support.errors import BoardError
from ttr_sim.boards._checks import Labelled
from ttr_sim.boards._parts import fold
from ttr_sim.boards._reader.cells import city_pair, is_colors
from ttr_sim.boards._reader.columns import ColumnGuess, flag_for
from ttr_sim.boards._reader.headers import ROLES, SPARE, Kind, role_of
from ttr_sim.boards._reader.table import Row, SourceTable, some_of, warn

Columns = Mapping[str, str | Sequence[str]]  # the headings of some tables, by their names


def give_headings(tables: list[SourceTable], columns: Columns) -> None:
    named = {name: table for table in tables for name in (Path(table.where).name, table.where)}
    for name, text in columns.items():
        headings = [*map(str, text)] if isinstance(text, list | tuple) else re.split(" *, *", str(text))
        if name not in named:
            names = some_of([Path(table.where).name for table in tables]) or "none, as no file is read"
            raise BoardError(f"--columns: there is no table {name!r}; the tables are {names}")
        if unknown := [each for each in headings if each != SPARE and not role_of(each)]:
            raise BoardError(f"--columns: unknown heading {unknown[0]!r}; choose from {', '.join(ROLES)}")
        named[name].header, named[name].given = Row("--columns", headings), True


def sorted_out(tables: list[SourceTable], needed: Kind) -> list[SourceTable]:
    """Give each table its kind. If none is the needed one, the likeliest is tried, and so says what it lacks."""
    kinds = {table: _kind(table) for table in tables if table.header.cells != [SPARE]}
    for table, kind in kinds.items():
        table.kind = kind or ("tickets" if "routes" in kinds.values() else needed)
    likely = [table for table in kinds if table.named in (needed, None) or needed == "tickets"]
    if likely and all(table.kind != needed for table in kinds):
        max(likely, key=lambda table: (table.named == needed, len(table.rows))).kind = needed
    return list(kinds)


def _kind(table: SourceTable) -> Kind | None:
    """Return None for two cities and small numbers, which could be routes or tickets."""
    guess = ColumnGuess(table, "routes")
    values = {role: table.values(at) for at, role in enumerate(guess.roles) if role not in guess.doubts}
    headed = {role_of(text) for at, text in enumerate(table.header.cells) if table.values(at)}
    paired, colored = "a" not in guess.doubts, any(map(is_colors, values.get("color", ())))
    if paired and colored and "length" in values and "points" not in headed:
        return "routes"
    if headed & {"lat", "y", "y_down"} and not headed & {"a", "b", "pair", "length"}:
        return "cities"
    if paired and not colored and "points" in headed and "length" not in headed:
        return "tickets"
    if table.named and not table.given:
        return table.named
    if not paired or colored or "length" in headed:
        return "routes" if paired else "cities"
    return "tickets" if any(re.fullmatch(r"\d\d+", cell) for cell in values.get("length", ["10"])) else None


def chosen(tables: list[SourceTable], kind: Kind, routes: Labelled = ()) -> list[SourceTable]:
    """Return the tables to read as one kind, and warn of the rest."""
    rivals = [table for table in tables if table.kind == kind]
    sound = [t for t in rivals if t.given or t.named == kind or not routes or _is_about(t, routes)]
    sources = {table: re.sub(r"#\d+$", "", table.where) for table in sound}  # sections go together
    top = max(map(_rank, sound), default=None)
    best = list({sources[table]: table for table in sound if _rank(table) == top}.values())
    if len(best) > 1 and not best[0].given:
        choice = f"choose one with {flag_for(best[0])}, or name both to read both"
        raise BoardError(f"both {best[0].where} and {best[1].where} could be the {kind}; {choice}")
    found = [table for table in sound if sources[table] in map(sources.get, best)]
    for table in (table for table in rivals if table not in found):
        cure = f"to read it as {kind}, give {flag_for(table)}" if table.rows else "it has no rows"
        warn(f"did not read {table.where}: {table.problem or cure}")
    return found


def _is_about(table: SourceTable, routes: Labelled) -> bool:
    """Tell whether a table lists all the cities of the routes, or has two of them in most rows."""
    ends = {fold(end) for _, route in routes for end in route[:2]}
    rows = [
        ends & {fold(end) for cell in row.cells for end in (cell, *city_pair(cell))} for row in table.rows
    ]
    pairs = sum(len(row) >= 2 for row in rows)
    return set().union(*rows) == ends if table.kind == "cities" else 2 * pairs > len(rows)


def _rank(table: SourceTable) -> tuple[bool, ...]:
    """Of rivals, a text file beats its workbook, and then one called just routes, tickets or cities wins."""
    name = Path(table.where).name.lower()
    exact = Path(name.rpartition("#")[2]).stem == table.kind
    return table.given, exact or table.named == table.kind, ".xlsx" not in name, exact, not table.mirrored
