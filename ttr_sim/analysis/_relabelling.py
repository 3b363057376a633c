"""The same board, written down in other orders.

The built-in bots break ties by the order of routes, cities and colours. That habit would pass for a property
of the board: on a symmetric one, it makes like routes differ by a point or two. Shuffling averages it out.
"""

from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np

from ttr_sim._editions import Edition, actions_of, identity
from ttr_sim.boards import Board, Route, Ticket

DEALS_PER_RELABELLING = 16  # so what is left of the habit stays below the sampling error
MOST_RELABELLINGS = 512

Pair = TypeVar("Pair", Route, Ticket)


class Relabelling(NamedTuple):
    """An edition that differs only in labels, and its number for each route. Tickets keep their numbers."""

    edition: Edition
    routes: np.ndarray


def _either_way(part: Pair, rng: np.random.Generator) -> Pair:
    """Swap a route's or a ticket's ends at random. A ticket with several destinations has only one way round."""
    return part._replace(a=part.b, b=part.a) if rng.integers(2) and not getattr(part, "others", ()) else part


def _shuffled(edition: Edition, rng: np.random.Generator) -> Relabelling:
    board, colors = edition.board, edition.rules["colors"]
    paint = dict(zip(colors, rng.permutation(colors).tolist(), strict=True)) | {"gray": "gray"}

    def repainted(route: Route) -> Route:
        return route._replace(color=paint[route.color])

    routes = [_either_way(repainted(board.routes[at]), rng) for at in rng.permutation(len(board.routes))]
    tickets = [_either_way(ticket, rng) for ticket in board.tickets]
    places = [board.places[at] for at in rng.permutation(len(board.places))]
    other = Edition(edition.name, Board(routes, tickets, places, board.name), edition.rules)
    numbers = actions_of(other).route_numbers
    return Relabelling(
        other, np.array([numbers[identity(repainted(route))] for route in actions_of(edition).routes])
    )


@lru_cache(maxsize=4)
def relabellings_of(edition: Edition, count: int, seed: int) -> tuple[Relabelling, ...]:
    """Make so many relabellings of an edition. The first is the edition itself."""
    rng = np.random.Generator(np.random.PCG64(seed))
    own = Relabelling(edition, np.arange(len(actions_of(edition).routes)))
    return own, *(_shuffled(edition, rng) for _ in range(count - 1))
