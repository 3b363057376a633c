"""Making a deck of tickets for a board."""

import random
from collections import Counter
from functools import lru_cache
from itertools import combinations

import numpy as np

from ttr_sim._support.constants import MAX_TICKET_POINTS, MAX_TICKETS
from ttr_sim._support.errors import BoardError, whole_number
from ttr_sim.boards._board import Board
from ttr_sim.boards._parts import Ticket

# For a share of a deck, the share of all pairs of cities that lie no farther apart than those tickets' ends.
# They are the means over the USA, USA 1910, Nordic, India, New York and London decks.
PRINTED_SPREAD = {0.0: 0.15, 0.1: 0.27, 0.25: 0.35, 0.5: 0.56, 0.75: 0.74, 0.9: 0.91, 1.0: 0.97}
FEWEST_USUAL = 20  # tickets, so that a full table can be dealt
# A pair's fit is its distance from the wanted share, plus these. The best fit is taken.
REPEAT_COST = 0.04  # for each ticket that one of its cities is already on
COVERED_COST = 0.08  # for each of its cities that is on any
NEIGHBOUR_COST = 10.0  # if one route joins them, as on hardly any printed ticket


def usual_deck_size(board: Board) -> int:
    """Return about a ticket for each city, as the printed decks have."""
    return min(len(_distances(board)) // 2 + 1, max(FEWEST_USUAL, len(board.cities)))


def with_new_deck(board: Board, count: int, seed: int = 0) -> Board:
    """Return the board with so many tickets in place of its own, each worth its shortest path.

    The deck depends on the seed and the map, but not on the order in which the map is written.
    """
    whole_number(count, "the number of tickets", 1, MAX_TICKETS, BoardError)
    distances = _distances(board)
    if count > len(distances):
        raise BoardError(
            f"routes join only {len(distances)} pairs of cities; ask for at most so many tickets"
        )
    lengths = np.sort(list(distances.values()))
    ranks = {n: float(np.mean(lengths < n) + np.mean(lengths <= n)) / 2 for n in set(distances.values())}
    neighbours = {tuple(sorted(route[:2])) for route in board.routes}
    rng = random.Random(whole_number(seed, "the seed", 0, 2**64 - 1, BoardError))
    costs = {pair: REPEAT_COST * rng.random() + NEIGHBOUR_COST * (pair in neighbours) for pair in distances}
    wanted = np.interp(np.linspace(1, 0, count), list(PRINTED_SPREAD), list(PRINTED_SPREAD.values()))
    uses: Counter[str] = Counter()
    tickets = []
    for share in wanted:  # the longest first, since few pairs can be one
        worn = {city: REPEAT_COST * uses[city] + COVERED_COST * bool(uses[city]) for city in board.cities}
        fits = {
            p: cost + abs(ranks[distances[p]] - share) + worn[p[0]] + worn[p[1]] for p, cost in costs.items()
        }
        pair = min(fits, key=fits.__getitem__)
        del costs[pair]
        uses.update(pair)
        tickets.append(Ticket(*pair, min(distances[pair], MAX_TICKET_POINTS)))
    return Board(board.routes, sorted(tickets), board.places, board.name)


def shortest_path(board: Board, ticket: Ticket) -> int | None:
    """Return the fewest trains that join a ticket's ends, or None if no routes do."""
    distances = _path_lengths(board)
    return min((distances[a][b] for a, b, _ in board.ways(ticket) if b in distances[a]), default=None)


@lru_cache(maxsize=1)
def _path_lengths(board: Board) -> dict[str, dict[str, int]]:
    import networkx

    return dict(networkx.all_pairs_dijkstra_path_length(board.to_networkx()))


def _distances(board: Board) -> dict[tuple[str, str], int]:
    """Return the trains between each pair of cities that routes join. A border crossing is no city."""
    paths = _path_lengths(board)
    cities = sorted(city.name for city in board.places if not city.country)
    return {(a, b): paths[a][b] for a, b in combinations(cities, 2) if b in paths[a]}
