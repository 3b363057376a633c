"""Which tables are the routes, the tickets and the cities: by what they hold, and only then by their names."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from ttr_sim._support.errors import BoardError, some_of
from ttr_sim.boards._parts import fold
from ttr_sim.boards._reader.cells import city_pair, is_colors
from ttr_sim.boards._reader.columns import with_roles
from ttr_sim.boards._reader.table import Row, SourceTable, warn
from ttr_sim.boards._reader.words import COLORS, ROLES, SPARE, Kind, kind_of, role_of, says_long

Columns = Mapping[str, str | Sequence[str]]  # the headings of some tables, by their names


def give(tables: list[SourceTable], columns: Columns, words: Mapping[str, str]) -> None:
    """Give the tables what the user says of them, by --columns and --words."""
    meanings = [*dict.fromkeys(COLORS.values()), "yes", "no", "normal", *ROLES]
    for meaning in (meaning for meaning in words.values() if meaning not in (*meanings, *COLORS)):
        raise BoardError(f"--words: unknown meaning {meaning!r}; choose from {', '.join(meanings)}")
    for table in tables:
        table.key = {fold(str(word)): meaning for word, meaning in words.items()}
        table.header = Row(table.header.place, [table.key.get(fold(c), c) for c in table.header.cells])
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
    """Give each table its kind and its roles. If none is the needed one, the likeliest is tried as that."""
    kinds = {table: kind_by_contents(table) for table in tables if table.header.cells != [SPARE]}
    other: Kind = "tickets" if "routes" in kinds.values() else needed
    kinds |= {t: other for t in kinds if not kinds[t] and (not t.section or needed == "tickets")}
    likely = [table for table in kinds if kind_of(table.name) in (needed, None) or needed == "tickets"]
    if likely and needed not in kinds.values():
        kinds[max(likely, key=lambda t: (kind_of(t.name) == needed, not kinds[t], len(t.rows)))] = needed
    for table in (table for table, kind in kinds.items() if not kind):
        flags = f"{with_roles(table, 'routes').flag()} or {with_roles(table, 'tickets').flag()}"
        cure = f"title it Routes or Tickets, give {flags}, or skip it with {table.flag(SPARE)}"
        raise BoardError(f"cannot tell what {table.where}{table.section} holds; {cure}")
    return [with_roles(table, kind) for table, kind in kinds.items() if kind]


def kind_by_contents(table: SourceTable) -> Kind | None:
    """Return None for two cities and small numbers, which could be routes, tickets or something else."""
    guess = with_roles(table, "routes")
    headed = {role_of(text) for at, text in enumerate(table.header.cells) if table.values(at)}
    paired = bool({"b", "pair"} & {*guess.roles})
    colored = any(map(is_colors, guess.values_of("color")))
    if paired and colored and "length" in guess.roles and "points" not in headed:
        return "routes"
    if headed & {"lat", "y", "y_down"} and not headed & {"a", "b", "pair"}:
        return "cities"
    if paired and not colored and "points" in headed and "length" not in headed:
        return "tickets"
    if kind_of(table.name) and not table.given:
        return kind_of(table.name)
    if not paired or colored or ("length" in headed and (table.given or not table.section)):
        return "routes" if paired else "cities"
    return "tickets" if any(re.fullmatch(r"\d\d+", n) for n in guess.values_of("length") or ["10"]) else None


def chosen(tables: list[SourceTable], kind: Kind, cities: set[str]) -> list[SourceTable]:
    """Return the tables to read as one kind. `cities` are the folded names on the routes, once those are known."""
    rivals = [table for table in tables if table.kind == kind]
    sound = [t for t in rivals if t.given or kind_of(t.name) == kind or not cities or _is_about(t, cities)]
    long = [table for table in sound if kind == "tickets" and says_long(table.name)]
    return _best([table for table in sound if table not in long]) + _best(long)


def _best(rivals: list[SourceTable]) -> list[SourceTable]:
    sources = {table: re.sub(r"#\d+$", "", table.where) for table in rivals}  # sections go together
    top = max(map(_rank, rivals), default=None)
    best = list({sources[table]: table for table in rivals if _rank(table) == top}.values())
    if len(best) > 1 and not best[0].given:
        choice = f"choose one with {best[0].flag()}, or name both to read both"
        raise BoardError(f"both {best[0].where} and {best[1].where} could be the {best[0].kind}; {choice}")
    return [table for table in rivals if sources[table] in map(sources.get, best)]


def _rank(table: SourceTable) -> tuple[bool, ...]:
    """Rank a table among others of its kind.

    Of rivals, a visible sheet wins, then a text file, and then one called just routes, tickets or cities.
    """
    is_named, is_exact = kind_of(table.name) == table.kind, table.name.lower() == table.kind
    return table.given, not table.hidden, is_named, table.hidden is None, is_exact, not table.mirrored


def _is_about(table: SourceTable, cities: set[str]) -> bool:
    """Tell whether a table lists all the cities of the routes, or has two of them in most rows."""
    rows = [cities & {fold(end) for c in row.cells for end in (c, *city_pair(c))} for row in table.rows]
    pairs = sum(len(row) >= 2 for row in rows)
    return set().union(*rows) == cities if table.kind == "cities" else 2 * pairs > len(rows)


def account_for(left: list[SourceTable], used: list[SourceTable], cities: set[str]) -> None:
    """Warn of each table that is left. Refuse colours or points that are missing while something is unread."""
    for table in left:
        cure = f"to read it as {table.kind}, give {table.flag()}" if table.rows else table.problem
        warn(
            f"did not read {table.where}{table.section}{' (hidden)' * bool(table.hidden)}: {cure or 'it has no rows'}"
        )
    about = [f"{t.where}{t.section}" for t in left if t.kind != "cities" and _is_about(t, cities)]
    for table in (table for table in used if table.lacks):
        if unread := table.unread + ([] if table.given else about):
            cure = f"name the column that does, or else confirm this guess: {table.flag()}"
            raise BoardError(
                f"{table.where} has no {table.lacks}, but {some_of(unread)} may hold them; {cure}"
            )
        default = "route is gray" if table.kind == "routes" else "ticket is worth its shortest path"
        warn(f"{table.where} has no {table.lacks}, so every {default}")
