"""The boards that come with the package. Their files are clean, so they skip the slower, forgiving reader."""

import csv
from functools import cache
from itertools import groupby
from pathlib import Path

from ttr_sim.boards._board import Board
from ttr_sim.boards._parts import City, Route, Ticket

DATA = Path(__file__).parent / "data"

# Each board, and the folder that has its cities and routes. A deck for another map has only tickets.
SHIPPED = {
    **{name: name for name in ("usa", "europe", "nordic", "first_journey", "small")},
    **dict.fromkeys(("usa_1910", "usa_mega", "usa_big_cities"), "usa"),
    **dict.fromkeys(("europe_expanded", "europe_mega", "europe_big_cities"), "europe"),
    **{name: name for name in ("india", "switzerland", "new_york", "london")},
}

Row = dict[str, str]


@cache
def shipped_board(name: str) -> Board:
    rows = _rows(name, "tickets")
    cards = groupby(enumerate(rows), lambda numbered: numbered[1].get("ticket", numbered[0]))
    return Board(
        map(_route, _rows(SHIPPED[name], "routes")),
        [_ticket([row for _, row in card]) for _, card in cards],
        map(_city, _rows(SHIPPED[name], "cities")),
        name,
    )


def _rows(folder: str, kind: str) -> list[Row]:
    return list(csv.DictReader((DATA / folder / f"{kind}.csv").read_text("utf-8").splitlines()))


def _route(row: Row) -> Route:
    return Route(
        row["a"], row["b"], int(row["length"]), row["color"], row["tunnel"] == "1", int(row["locomotives"])
    )


def _ticket(rows: list[Row]) -> Ticket:
    first, *others = [(row["b"], int(row["points"])) for row in rows]
    return Ticket(rows[0]["a"], *first, rows[0]["long"] == "1", others=others)


def _city(row: Row) -> City:
    return City(
        row["city"],
        float(row["lat"]),
        float(row["lon"]),
        row.get("coast") or None,
        country=row.get("country") or None,
        attraction=row.get("attraction") == "1",
        district=int(row["district"]) if "district" in row else None,
    )
