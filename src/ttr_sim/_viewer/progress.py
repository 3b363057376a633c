"""How near a seat is to each of its tickets."""

from collections.abc import Sequence
from itertools import pairwise, product
from typing import Any

import networkx as nx
from networkx.utils import UnionFind

from ttr_sim.boards import Board
from ttr_sim.render._pieces import Pieces


def _borrowed(board: Board, pieces: Pieces, seat: int, tickets: Sequence[int]) -> set[int]:
    """The rivals' routes that the seat's stations would best lend it now (ruling 27)."""
    own = [index for index, owner in pieces.owners.items() if owner == seat]
    rivals = sorted(pieces.owners.keys() - own)
    choices = [
        [None, *(index for index in rivals if board.cities[city] in board.routes[index][:2])]
        for city, owner in pieces.stations.items()
        if owner == seat
    ]
    network = UnionFind(board.cities)
    for index in own:
        network.union(*board.routes[index][:2])

    def worth(lent: tuple[int | None, ...]) -> tuple[int, int, int]:
        parts = UnionFind()
        for route in (board.routes[index] for index in lent if index is not None):
            parts.union(network[route.a], network[route.b])
        held = (board.tickets[number] for number in tickets)
        done = [ticket.points for ticket in held if parts[network[ticket.a]] == parts[network[ticket.b]]]
        return sum(done), len(done), lent.count(None)

    return {index for index in max(product(*choices), key=worth) if index is not None}


def _network(board: Board, pieces: Pieces, seat: int, lent: set[int]) -> nx.Graph:
    """Each pair of cities that the seat has joined or still could, with the trains that it would take."""
    graph = nx.Graph()
    graph.add_nodes_from(board.cities)
    for index, route in enumerate(board.routes):
        usable = pieces.owners.get(index) == seat or index in lent
        if usable or (index not in pieces.owners and index not in pieces.closed):
            trains = 0 if usable else route.length
            if not graph.has_edge(route.a, route.b) or trains < graph[route.a][route.b]["trains"]:
                # Of equal ways, take that with the fewest routes, and borrow only where it is needed.
                weight = trains + 1e-6 + 1e-3 * (index in lent)
                graph.add_edge(route.a, route.b, trains=trains, route=index, weight=weight)
    return graph


def progress(
    board: Board, pieces: Pieces, seat: int, held: Sequence[int], offered: Sequence[int]
) -> list[dict[str, Any]]:
    """For each held and then each offered ticket: its cheapest way, and the trains that this still needs.

    `needs` is 0 for a ticket that is done, and None for one that is cut off.
    """
    lent = _borrowed(board, pieces, seat, held)
    graph, found = _network(board, pieces, seat, lent), []
    for number in (*held, *offered):
        ticket = board.tickets[number]
        entry: dict[str, Any] = {"id": number, "needs": None, "way": [], "borrows": False}
        if nx.has_path(graph, ticket.a, ticket.b):
            steps = [graph[a][b] for a, b in pairwise(nx.dijkstra_path(graph, ticket.a, ticket.b))]
            way = [step["route"] for step in steps]
            entry |= {
                "needs": sum(step["trains"] for step in steps),
                "way": way,
                "borrows": bool(lent & {*way}),
            }
        found.append(entry)
    return found
