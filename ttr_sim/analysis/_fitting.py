"""The smallest change of ticket values that evens out their advantage, for several tables of agents at once.

Each round of play gives a reading of every ticket. A ticket's advantage at any value is foreseen from all its readings,
of which the nearest count most.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from ttr_sim._editions import Edition, identity, tables_of
from ttr_sim._support.constants import MAX_TICKET_POINTS
from ttr_sim.analysis._effects import Differences
from ttr_sim.analysis._graph import trains_needed
from ttr_sim.analysis._stats import error_of, mean_of, spread_of

GOAL = 0.3  # the share of the spread that may remain
NEAR_ENOUGH = 1.05  # times the least spread that can be had, where the goal cannot
LEAST_RESPONSE = 0.4  # a ticket that is mostly rejected does respond, once it is worth keeping
SELDOM = 0.15  # a mean fate below this is of a ticket that players do not set out to complete
LONGEST_STEP = 0.5  # of a ticket's points, in one round
SLOPE_DOUBT = 0.4  # the error of a foreseen change, as a share of it
DECK_DOUBT = 0.2  # and the error that comes from the other tickets' changes, as a share of the usual one
HEDGE = 0.2  # the weight, beside the agents', of a player to whom a ticket is worth just its points
THRIFTS = (*np.geomspace(8, 0.01, 30), 0.0)  # costs of moving a ticket by a point, to be tried in this order
BISECTIONS, LARGEST_TAX = 50, 1e4


class Reading(NamedTuple):
    """One round under one table of agents. Identical tickets are averaged."""

    points: np.ndarray
    advantage: np.ndarray
    error: np.ndarray
    slope: np.ndarray  # the win chance that one more point would bring
    fate: np.ndarray  # 1 for always done, and -1 for always failed
    spread: float
    is_uneven: bool  # beyond doubt


def points_of(edition: Edition) -> np.ndarray:
    return np.array([ticket.points for ticket in edition.board.tickets])


def kinds_of(edition: Edition) -> np.ndarray:
    """A number for each ticket, which identical ones share."""
    return pd.factorize(pd.Series(map(identity, edition.board.tickets)))[0]


def _slopes(measured: Differences, players: int, sign: int) -> np.ndarray:
    """One more point adds a point when the ticket is done, and takes one when it fails.

    What a point is worth follows from the spread of margins, taking the players' scores as normal. The sign is
    the whole deck's: a ticket that is kept only to be failed cheaply loses by a small rise, but gains by one that
    makes it worth completing.
    """
    score_deviation = np.sqrt(max(1.0, measured["squared_margin"].mean() * (players - 1) / players))
    lead = np.linspace(-6, 6, 241)
    density = (players - 1) * scipy.stats.norm.pdf(lead) ** 2 * scipy.stats.norm.cdf(lead) ** (players - 2)
    fates = measured["fate"].mean(axis=0)
    return np.trapezoid(density, lead) / score_deviation * sign * np.maximum(sign * fates, LEAST_RESPONSE)


def _goal(first: Reading) -> float:
    return max(GOAL * first.spread, first.error.mean())


class Fit:
    """The readings so far, with a list for each table of agents, and the values that they point to."""

    def __init__(self, edition: Edition, players: int, measured: Sequence[Differences]) -> None:
        self._players, self._kinds = players, kinds_of(edition)
        self._printed = self.points = points_of(edition)
        is_long = tables_of(edition)[0]["ticket_long"][: len(self.points)]
        self._decks = [is_long == kind for kind in np.unique(is_long)]
        trains = trains_needed(edition)
        by_path = np.rint(
            trains * np.median(self._printed / trains)
        )  # at the deck's usual points for a train
        self._by_path = np.clip(by_path, 1, MAX_TICKET_POINTS)
        self._signs = [1 if each["fate"].mean() >= 0 else -1 for each in measured]  # some bots ignore tickets
        self._readings: list[list[Reading]] = [[] for _ in measured]
        self.add(measured)
        # A ticket that is seldom completed shows little of its worth, so it starts from its path's value.
        self._floors = np.where(self._fates() < SELDOM, self._by_path, 1)
        self._anchors = np.maximum(self._printed, self._floors)

    def add(self, measured: Sequence[Differences]) -> None:
        """Take in a round that was played with the present `points`."""
        for readings, sign, each in zip(self._readings, self._signs, measured, strict=True):
            wins, spread = mean_of(each["win"]), spread_of(each["win"])
            columns = wins.value - wins.value.mean(), error_of(wins), _slopes(each, self._players, sign)
            table = pd.DataFrame(np.column_stack([*columns, each["fate"].mean(axis=0)]))
            advantage, error, slope, fate = table.groupby(self._kinds).transform("mean").to_numpy().T
            readings.append(
                Reading(self.points, advantage, error, slope, fate, float(spread.value), bool(spread.low > 0))
            )

    @property
    def is_uneven(self) -> bool:
        return any(readings[-1].is_uneven for readings in self._readings)

    def _fates(self) -> np.ndarray:
        """The latest, among the agents that care for their tickets."""
        fates = [each[-1].fate for each, sign in zip(self._readings, self._signs, strict=True) if sign > 0]
        return np.mean(fates, axis=0) if fates else np.ones(len(self.points))

    def _unevenness(self, values: np.ndarray) -> np.ndarray:
        """[agents, ticket, value]: the square of the advantage that is foreseen, in units of the goal."""
        squares = []
        for readings in self._readings:
            foreseen, weights = [], []
            for reading in readings:
                change = reading.slope[:, None] * (values - reading.points[:, None])
                deck_change = np.mean((reading.slope * (self.points - reading.points)) ** 2)
                doubt = (SLOPE_DOUBT * change) ** 2 + DECK_DOUBT**2 * deck_change
                foreseen.append(reading.advantage[:, None] + change)
                weights.append(1 / (reading.error[:, None] ** 2 + doubt))
            squares.append((np.average(foreseen, axis=0, weights=weights) / _goal(readings[0])) ** 2)
        return np.array(squares)

    def _hedge(self, values: np.ndarray) -> np.ndarray:
        """A cost of values far from the usual one, which would be unfair among players unlike these agents."""
        steepness = np.mean([(each[0].slope / _goal(each[0])) ** 2 for each in self._readings])
        return HEDGE * steepness * (values - self._printed.mean()) ** 2

    def _bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """A safe step from the present values. A ticket that is mostly failed goes no higher than its path's value."""
        rise = np.maximum(1, LONGEST_STEP * np.maximum(self.points, self._printed.mean()))
        floors = np.where(self._fates() < SELDOM, self._floors, 1)
        ceilings = np.where(self._fates() <= 0, self._by_path, MAX_TICKET_POINTS)
        ends = np.ceil(self.points * (1 - LONGEST_STEP)), np.floor(self.points + rise)
        lowest, highest = (np.clip(end, floors, ceilings) for end in ends)
        return lowest, highest

    def _cheapest(self, costs: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Each ticket's place among the values. The regular and the long tickets each keep their total."""
        places = np.zeros(len(costs), int)
        for deck in self._decks:
            total = self._printed[deck].sum()
            taxes = [-LARGEST_TAX, LARGEST_TAX]  # on each point
            for _ in range(BISECTIONS):
                tax = sum(taxes) / 2
                taxes[int(values[(costs[deck] + tax * values).argmin(axis=1)].sum() <= total)] = tax
            ends = [(costs[deck] + tax * values).argmin(axis=1) for tax in taxes]
            places[deck] = min(ends, key=lambda end: abs(values[end].sum() - total))
        return places

    def step(self) -> None:
        """Move `points` to the values nearest to the printed ones that are foreseen to meet the goal."""
        lowest, highest = self._bounds()
        values = np.arange(1, int(highest.max()) + 1)
        unevenness = self._unevenness(values)
        is_allowed = (lowest[:, None] <= values) & (values <= highest[:, None])
        costs = np.where(is_allowed, unevenness.mean(axis=0) + self._hedge(values), np.inf)
        moves = np.abs(values - self._anchors[:, None])
        choices = [self._cheapest(costs + thrift * moves, values) for thrift in THRIFTS]
        tickets = np.arange(len(self.points))
        left = np.sqrt([unevenness[:, tickets, places].mean(axis=1).max() for places in choices])
        self.points = values[choices[np.argmax(left <= max(1, NEAR_ENOUGH * left.min()))]]

    def gains(self) -> np.ndarray:
        """How much each ticket's own change is foreseen to help."""
        before, after = self._unevenness(np.column_stack([self._printed, self.points])).mean(axis=0).T
        return before - after
