"""Finding a board by its name or path."""

import csv
import os
from functools import cache
from pathlib import Path

from ttr_sim._errors import BoardError, suggestion
from ttr_sim.boards._board import Board
from ttr_sim.boards._parts import City, Route, Ticket

SHIPPED = ("usa", "europe", "nordic", "first_journey", "small")
DATA = Path(__file__).parent / "data"


def load_board(
    source: Board | str | os.PathLike[str], tickets: str | os.PathLike[str] | None = None
) -> Board:
    """Return a shipped board by its name, or the board in a folder."""
    if isinstance(source, Board):
        return source
    if source in SHIPPED:
        return _shipped(source)
    if not Path(source).is_dir():
        raise BoardError(f"no board {source!r}{suggestion(source, SHIPPED)}")
    return _folder(Path(source))


@cache
def _shipped(name: str) -> Board:
    return _folder(DATA / name)


def _folder(folder: Path) -> Board:
    def rows(name: str) -> list[list[str]]:
        return list(csv.reader((folder / f"{name}.csv").read_text("utf-8").splitlines()))[1:]

    return Board(
        [Route(a, b, int(n), c, t == "1", int(f)) for a, b, n, c, t, f in rows("routes")],
        [Ticket(a, b, int(n), long == "1") for a, b, n, long in rows("tickets")],
        [City(name, float(y), float(x), "".join(coast) or None) for name, y, x, *coast in rows("cities")],
        folder.name,
    )
