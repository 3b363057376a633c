"""Finding a board by its name or path, and putting its tables together."""

import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ttr_sim._support.errors import BoardError, suggestion
from ttr_sim.boards._board import Board, edited
from ttr_sim.boards._checks import Labelled, checked
from ttr_sim.boards._decks import shortest_path
from ttr_sim.boards._parts import fold
from ttr_sim.boards._reader.files import file_tables, folder_tables
from ttr_sim.boards._reader.kinds import Columns, account_for, chosen, give, kind_by_contents, sorted_out
from ttr_sim.boards._reader.names import matched, warn_of_strays
from ttr_sim.boards._reader.rows import UNPRICED, as_cards, read_cities, read_routes, read_tickets
from ttr_sim.boards._reader.table import SourceTable, warn
from ttr_sim.boards._reader.words import kind_of
from ttr_sim.boards._shipped import SHIPPED, shipped_board


def load_board(
    source: Board | str | os.PathLike[str],
    tickets: str | os.PathLike[str] | None = None,
    *,
    columns: Columns | None = None,
    words: Mapping[str, str] | None = None,
) -> Board:
    """Return a board, or raise `BoardError` with the file, the row and the cause.

    `source` is a `Board`, a shipped board by its edition's name, a folder or one file. `tickets` is a file
    whose tickets replace the source's. `columns` names a table's columns, as `--columns` does:
    `{"map.txt": "a,b,-,length"}`. `words` is a key to colours and other words in a language that the reader lacks,
    as `--words` gives: `{"piros": "red"}`. Whatever the reader had to assume is reported with `warnings.warn`.
    """
    if not isinstance(source, Board | str | os.PathLike) or source == "":
        raise BoardError(f"a board is a Board, a path or one of {', '.join(SHIPPED)}, not {source!r}")
    if tickets is not None and not isinstance(tickets, str | os.PathLike):
        raise BoardError(f"tickets must be the path of a file, not a {type(tickets).__name__}")
    if not isinstance(columns or {}, Mapping):
        raise BoardError(f"columns must map a table's name to its headings, not {columns!r}")
    if not isinstance(words or {}, Mapping):
        raise BoardError(f"words must map each word to its meaning, not {words!r}")
    if isinstance(source, str) and source in SHIPPED:
        if (Path(source) / "routes.csv").is_file():
            warn(f"using the shipped board {source!r}; for the folder of that name, write ./{source}")
        source = shipped_board(source)
    if isinstance(source, Board) and tickets is None and not columns:
        return source
    source = source if isinstance(source, Board) else Path(source).expanduser()
    ticket_file = None if tickets is None else Path(tickets).expanduser()
    tables = [] if isinstance(source, Board) else _tables_at(source, ticket_file)
    deck = [] if ticket_file is None else file_tables(ticket_file, "tickets")
    give(tables + deck, columns or {}, words or {})
    tables, deck = sorted_out(tables, "routes"), sorted_out(deck, "tickets")
    try:
        return _assemble(source, tables, deck)
    except BoardError as error:
        blamed = [table for table in tables + deck if table.rows and str(error).startswith(f"{table.where},")]
        hint = "".join(f". If a column was misread, correct this guess: {table.flag()}" for table in blamed)
        raise BoardError(f"{error}{hint}") from None


def holds_routes(folder: Path) -> bool:
    """Tell whether a folder has a table that is, or is called, a board's routes."""
    with warnings.catch_warnings(action="ignore"):
        tables = folder_tables(folder, None)
    return any("routes" in (kind_of(table.name), kind_by_contents(table)) for table in tables)


def _tables_at(path: Path, ticket_file: Path | None) -> list[SourceTable]:
    if path.exists():
        return folder_tables(path, ticket_file) if path.is_dir() else file_tables(path, "")
    near = suggestion(path, [*SHIPPED, *map(str, path.parent.glob("*"))])
    raise BoardError(f"no board at {str(path)!r}{near}; give a folder, a file or one of {', '.join(SHIPPED)}")


def _assemble(source: Board | Path, tables: list[SourceTable], deck: list[SourceTable]) -> Board:
    maps = chosen(tables, "routes", set())
    if isinstance(source, Board):
        name, home = edited(source.name), f"the board {source.name!r}"
        routes: Labelled = [(home, route) for route in source.routes]
        places: list[Any] = [(home, city, ()) for city in source.places]
    else:
        name, home = source.resolve().name if source.is_dir() else source.stem, str(source)
        routes = [route for table in maps for route in read_routes(table)]
        places = []
    if not routes:
        seen = "".join(f"; {t.where} has {len(t.rows)} {t.kind}, by {t.flag()}" for t in tables[:3])
        raise BoardError(f"{home} has no routes, which need the columns a,b,length{seen}")
    on_routes = {fold(end) for _, route in routes for end in route[:2]}
    lists = chosen(tables, "cities", on_routes)
    decks = chosen(deck, "tickets", set()) if deck else chosen(tables, "tickets", on_routes)
    places += [each for table in lists for each in read_cities(table)]
    rows = [row for table in decks for row in read_tickets(table)]
    used = maps + lists + decks
    replaced = [table for table in tables if deck and table.kind == "tickets"]
    account_for([table for table in tables + deck if table not in used + replaced], used, on_routes)
    routes, tickets, cities = matched(routes, [row[:2] for row in rows], places)
    bare = Board(*checked(routes, [], cities or None))
    tickets = [
        (label, each._replace(points=shortest_path(bare, each) or 1) if each.points is UNPRICED else each)
        for label, each in tickets
    ]
    board = Board(*checked(routes, as_cards(tickets, [row[2] for row in rows]), cities or None), name=name)
    if isinstance(source, Path):
        warn_of_strays(routes, tickets, cities)
    return board
