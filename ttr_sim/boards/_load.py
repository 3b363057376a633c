"""Finding a board by its name or path, and putting its files together."""

import os
import re
from pathlib import Path

from ttr_sim._support.errors import BoardError, suggestion
from ttr_sim._support.text import parse_json, read_text
from ttr_sim.boards._board import Board, edited
from ttr_sim.boards._checks import Labelled, checked
from ttr_sim.boards._reader.delimited import delimited_table
from ttr_sim.boards._reader.headers import Kind, kind_of
from ttr_sim.boards._reader.json import json_tables
from ttr_sim.boards._reader.names import check_listed, respelt, warn_of_strays
from ttr_sim.boards._reader.rows import as_cards, read_parts
from ttr_sim.boards._reader.table import SourceTable, warn
from ttr_sim.boards._shipped import SHIPPED, shipped_board

MAX_FILE_BYTES = 1_000_000
TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".json")
WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods", ".numbers")

_JSON_START = re.compile(r"(?:\s|//.*+|#.*+)*+(?:\{|\[\s*[\[{\]\"]|/\*)")


def load_board(
    source: Board | str | os.PathLike[str], tickets: str | os.PathLike[str] | None = None
) -> Board:
    """Return a board, or raise `BoardError` with the file, the row and the cause.

    `source` is a `Board`, a shipped board by its edition's name, a folder with a
    routes file and perhaps tickets and cities files, or one file. `tickets` is a file of tickets, which
    replace any that the source has. Whatever the reader had to assume is reported with `warnings.warn`.
    """
    if not isinstance(source, Board | str | os.PathLike) or source == "":
        raise BoardError(f"a board is a Board, a path or one of {', '.join(SHIPPED)}, not {source!r}")
    if tickets is not None and not isinstance(tickets, str | os.PathLike):
        raise BoardError(f"tickets must be the path of a file, not a {type(tickets).__name__}")
    ticket_file = None if tickets is None else Path(tickets).expanduser()
    if isinstance(source, str) and source in SHIPPED:
        if (Path(source) / "routes.csv").is_file():
            warn(f"using the shipped board {source!r}; for the folder of that name, write ./{source}")
        source = shipped_board(source)
    if isinstance(source, Board):
        return source if ticket_file is None else _with_tickets(source, ticket_file)
    return _from_path(Path(source).expanduser(), ticket_file)


def _with_tickets(board: Board, file: Path) -> Board:
    routes = [(board.name, route) for route in board.routes]
    cities = [(board.name, city) for city in board.places]
    table = _tables(file, "tickets")["tickets"]
    _, tickets, _ = respelt(routes, read_parts(table), cities)
    noun = "city or country" if board.countries else "city"
    check_listed(tickets, {*board.cities, *board.countries}, f"the board {board.name!r}", noun)
    return Board(*checked(routes, as_cards(table, tickets), cities), name=edited(board.name))


def _from_path(path: Path, ticket_file: Path | None) -> Board:
    if not path.exists():
        beside = [str(other) for other in path.parent.glob("*")] if path.parent.is_dir() else []
        near = suggestion(path, [*SHIPPED, *beside])
        raise BoardError(
            f"no board at {str(path)!r}{near}; give a folder, a file or one of {', '.join(SHIPPED)}"
        )
    files: dict[Kind, Path] = _files_in(path, ticket_file) if path.is_dir() else {"routes": path}
    tables = _tables(files.pop("routes"), "routes")
    for kind, file in files.items():
        if kind in tables and tables[kind].rows:
            raise BoardError(f"both {tables[kind].file} and {file} hold {kind}; keep one")
        tables[kind] = _tables(file, kind)[kind]
    if ticket_file is not None:
        tables["tickets"] = _tables(ticket_file, "tickets")["tickets"]
    return _assemble(tables, path.resolve().name if path.is_dir() else path.stem)


def _assemble(tables: dict[Kind, SourceTable], name: str) -> Board:
    def parts(kind: Kind) -> Labelled:
        return read_parts(tables[kind]) if kind in tables else []

    routes, tickets, cities = respelt(parts("routes"), parts("tickets"), parts("cities"))
    if not routes:
        raise BoardError(f"{tables['routes'].file} lists no routes")
    if cities:
        check_listed(routes, {city.name for _, city in cities}, tables["cities"].file)
    if countries := {city.country for _, city in cities if city.country}:
        check_listed(
            tickets, {city.name for _, city in cities} | countries, tables["cities"].file, "city or country"
        )
    else:
        check_listed(tickets, {end for _, route in routes for end in route[:2]}, tables["routes"].file)
    cards = as_cards(tables["tickets"], tickets) if tickets else []
    board = Board(*checked(routes, cards, cities or None), name=name)
    warn_of_strays(routes, tickets, cities)
    return board


def _tables(file: Path, kind: Kind) -> dict[Kind, SourceTable]:
    text = read_text(file, BoardError, MAX_FILE_BYTES)
    if not text.strip():
        raise BoardError(f"{file} is empty")
    if file.suffix.lower() == ".json" or _JSON_START.match(text):
        return json_tables(parse_json(text, file, BoardError), str(file), kind)
    return {kind: delimited_table(text, str(file), kind)}


def _files_in(folder: Path, ticket_file: Path | None) -> dict[Kind, Path]:
    """Tell a folder's files by their names. One called exactly routes, tickets or cities wins."""
    visible = sorted(f for f in folder.iterdir() if f.is_file() and not f.name.startswith((".", "~")))
    texts = [file for file in visible if file.suffix.lower() in TEXT_SUFFIXES]
    if ticket_file is not None:
        texts = [f for f in texts if _file_kind(f) != "tickets" and f.resolve() != ticket_file.resolve()]
    files: dict[Kind, Path] = {}
    for kind in ("routes", "tickets", "cities"):
        named = [file for file in texts if _file_kind(file) == kind]
        named = [file for file in named if file.stem.lower() == kind] or named
        if len(named) > 1:
            raise BoardError(
                f"{folder}: both {named[0].name} and {named[1].name} could be the {kind}; keep one"
            )
        if named:
            files[kind] = named[0]
    unread = [f for f in texts if f not in files.values() and (f.suffix.lower() != ".txt" or _file_kind(f))]
    if "routes" not in files and len(unread) == 1 and _file_kind(unread[0]) is None:
        files["routes"] = unread.pop()
    if "routes" not in files:
        raise BoardError(f"{folder} has no routes file; save one as routes.csv, routes.tsv or routes.json")
    unread += [
        f for f in visible if f.suffix.lower() in WORKBOOK_SUFFIXES and _file_kind(f) not in (None, *files)
    ]
    for file in unread:
        warn(f"did not read {file}; a board's files are routes, tickets and cities, in CSV, TSV or JSON")
    return files


def _file_kind(file: Path) -> Kind | None:
    return kind_of(re.sub(r"ticket[\W_]*to[\W_]*ride", "", file.stem, flags=re.IGNORECASE))
