"""How near a seat is to each of its tickets."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import networkx as nx

from ttr_sim._editions import identity
from ttr_sim._game import Game, borrowed_routes, states_of
from ttr_sim.boards import Board
from ttr_sim.render._internal import Pieces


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
    game: Game, pieces: Pieces, seat: int, held: Sequence[int], offered: Sequence[int]
) -> list[dict[str, Any]]:
    """For each held and then each offered ticket: its cheapest way, and the trains that this still needs.

    `needs` is 0 for a ticket that is done, and None for one that is cut off.
    """
    board = game.edition.board
    loans = {identity(route) for route in borrowed_routes(states_of(game), game.edition, seat)}
    lent = {index for index in pieces.owners if identity(board.routes[index]) in loans}
    graph = _network(board, pieces, seat, lent)
    found = []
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
