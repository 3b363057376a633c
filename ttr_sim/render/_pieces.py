"""Which of a board's routes and cities hold whose pieces, in a position."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from ttr_sim._editions import Edition, actions_of, identity


class Pieces(NamedTuple):
    """Seats by index in `board.routes` and in `board.cities`, and the routes that nobody may claim."""

    owners: dict[int, int]
    stations: dict[int, int]
    closed: frozenset[int]


@lru_cache(maxsize=16)
def tracks_by_name(edition: Edition) -> dict[tuple[str, ...], list[int]]:
    """Return the indices in `board.routes` of the identical twins behind each name in a position."""
    actions = actions_of(edition)
    tracks: dict[tuple[str, ...], list[int]] = {}
    for index, route in enumerate(edition.board.routes):
        tracks.setdefault(actions.route_names[actions.route_numbers[identity(route)]], []).append(index)
    return tracks


def pieces_in(
    position: Mapping[str, Any], edition: Edition, earlier: Pieces | None = None, chosen: int | None = None
) -> Pieces:
    """Place the pieces on the board.

    Identical twins go out in seat order, the `chosen` one first. Trains placed `earlier` stay where they are.
    """
    tracks = tracks_by_name(edition)
    board = edition.board
    owners = dict(earlier.owners) if earlier else {}
    stations: dict[int, int] = {}
    for seat, player in enumerate(position["players"]):
        for name in player["routes"]:
            twins = tracks[tuple(name)]
            if player["routes"].count(name) > sum(owners.get(index) == seat for index in twins):
                free = [index for index in twins if index not in owners]
                owners[chosen if chosen in free else free[0]] = seat
        stations |= {board.cities.index(city): seat for city in player["stations"]}
    closed = {index for name in position.get("closed", ()) for index in tracks[tuple(name)]}
    if len(position["players"]) < edition.rules["doubles_from_players"]:
        taken = {frozenset(board.routes[index][:2]) for index in owners}
        closed |= {index for index, route in enumerate(board.routes) if frozenset(route[:2]) in taken}
    return Pieces(owners, stations, frozenset(closed - owners.keys()))
