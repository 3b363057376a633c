"""Finds the routes and cities that earned each part of a seat's final score, for a page to light up.

The points are the core's. This only says where on the board they came from.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, product
from typing import Any

import networkx

from ttr_sim._editions import Edition, bonuses_of, is_race_edition
from ttr_sim._game import Game
from ttr_sim.boards import Board
from ttr_sim.render._internal import Pieces, counted, tracks_by_name

Part = dict[str, Any]


def score_parts(game: Game, pieces: Pieces, seat: int, toured: Iterable[int]) -> list[Part]:
    """List what a seat scored for, but for its tickets.

    Each part has its `kind` ("routes" or a bonus's name), a `label`, and indices of `routes` and `cities`.
    A Grand Tour also has its `ticket`, and its second way in `other_routes`.

    Args:
        toured: The seat's tickets that are on the Grand Tour, by number.
    """
    edition, board = game.edition, game.edition.board
    owned = [index for index, owner in pieces.owners.items() if owner == seat]
    network = networkx.Graph([(*board.routes[index][:2], {"index": index}) for index in owned])
    paid = {bonus.name for bonus in bonuses_of(edition)}
    parts = [_part("routes", counted(len(owned), "route"), owned)] if owned else []
    if owned and not is_race_edition(edition):
        length = game.result().longest_path[seat]
        parts.append(_part("longest_path", f"Longest path: {length}", _longest_path(edition, owned, length)))
    stations = [city for city, owner in pieces.stations.items() if owner == seat]
    if stations:
        parts.append(_part("stations", f"{counted(len(stations), 'station')} built", cities=stations))
    parts += [_grand_tour(board, network, number) for number in toured]
    if "attractions" in paid:
        parts += _attractions(board, network)
    if "districts" in paid:
        parts += _districts(board, network)
    return parts


def _part(kind: str, label: str, routes: Iterable[int] = (), cities: Iterable[int] = ()) -> Part:
    return {"kind": kind, "label": label, "routes": sorted(routes), "cities": sorted(cities)}


def _routes_along(network: networkx.Graph, cities: Sequence[str]) -> list[int]:
    return [network.edges[step]["index"] for step in pairwise(cities)]


def _longest_path(edition: Edition, owned: Sequence[int], length: int) -> list[int]:
    """Leave out each route without which the core still finds so long a path. What remains is that path."""
    names = {index: list(name) for name, twins in tracks_by_name(edition).items() for index in twins}
    kept = list(owned)
    for index in owned:
        if sum(edition.board.routes[each].length for each in kept) == length:
            break
        rest = [each for each in kept if each != index]
        players = [{"routes": [names[each] for each in rest], "trains": 0}]
        players += [{}] * (edition.rules["min_players"] - 1)
        without = Game.from_position({"edition": edition, "players": players, "phase": "over"})
        if without.result().longest_path[0] >= length:
            kept = rest
    return kept


def _grand_tour(board: Board, network: networkx.Graph, number: int) -> Part:
    """Find two ways for a ticket that share no route (ruling 43)."""
    ticket = board.tickets[number]
    starts = board.countries.get(ticket.a, [ticket.a])
    ends = [city for place, _ in ticket.destinations for city in board.countries.get(place, [place])]
    start, end = next(
        pair
        for pair in product(starts, ends)
        if all(city in network for city in pair) and networkx.edge_connectivity(network, *pair) >= 2
    )
    first, second, *_ = sorted(networkx.edge_disjoint_paths(network, start, end), key=len)
    cities = map(board.cities.index, (start, end))
    part = _part("grand_tour", f"Grand Tour {start}–{end}", _routes_along(network, first), cities)
    return part | {"ticket": number, "other_routes": _routes_along(network, second)}


def _attractions(board: Board, network: networkx.Graph) -> Iterator[Part]:
    for city in board.attractions:
        if city in network:
            routes = (edge["index"] for edge in network[city].values())
            yield _part("attractions", f"★ {city}", routes, [board.cities.index(city)])


def _districts(board: Board, network: networkx.Graph) -> Iterator[Part]:
    for number, cities in board.districts.items():
        ways = networkx.shortest_path(network, cities[0]) if cities[0] in network else {}
        if all(city in ways for city in cities):
            routes = {index for city in cities for index in _routes_along(network, ways[city])}
            yield _part("districts", f"District {number}", routes, map(board.cities.index, cities))
