"""What a ticket would pay at its deck's usual rate, and how far from that a value may stray."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ttr_sim._editions import Edition
from ttr_sim._support.constants import MAX_TICKET_POINTS
from ttr_sim.analysis._graph import trains_needed
from ttr_sim.boards import Ticket

LOWEST, HIGHEST = 0.4, 1.65  # times the path price; beyond these a value looks like a misprint
SAFE_LOWEST, SAFE_HIGHEST = 0.5, 1.6  # for new values, since the deck's rate moves a little as they are set
FREE_BELOW, FREE_ABOVE = 2, 3  # points from the path price that never look like one


class PathPrices(NamedTuple):
    """Arrays with an item for each ticket.

    Attributes:
        trains: On its shortest path.
        usual: Its path price, which is those trains at the deck's median points for a train.
        lowest, highest: The ends of the range of values that a player would take for intended.
    """

    trains: np.ndarray
    usual: np.ndarray
    lowest: np.ndarray
    highest: np.ndarray

    @property
    def rate(self) -> float:
        """The points for a train at which a new ticket is priced."""
        return float(np.median(self.usual / self.trains))


def points_of(edition: Edition) -> np.ndarray:
    """Return each ticket's points, for its least valuable destination."""
    return np.array([ticket.points for ticket in edition.board.tickets])


@lru_cache(maxsize=8)
def path_prices(edition: Edition, least: float = LOWEST, most: float = HIGHEST) -> PathPrices:
    """Price each ticket by its shortest path, with a range between two multiples of that price."""
    trains = trains_needed(edition)
    usual = np.rint(trains * np.median(points_of(edition) / trains))
    lowest = np.minimum(np.ceil(least * usual), usual - FREE_BELOW)
    highest = np.maximum(np.ceil(most * usual) - 1, usual + FREE_ABOVE)
    return PathPrices(trains, *np.clip([usual, lowest, highest], 1, MAX_TICKET_POINTS).astype(int))


def with_points(ticket: Ticket, points: int) -> Ticket:
    """Give a ticket a new value. All its destinations move by the same points."""
    others = [
        (place, min(worth + points - ticket.points, MAX_TICKET_POINTS)) for place, worth in ticket.others
    ]
    return ticket._replace(points=points, others=tuple(others))
