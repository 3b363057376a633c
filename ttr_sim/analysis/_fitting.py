"""The smallest change of ticket values that evens out their advantage, for several tables of agents at once.

Each round of play measures every ticket. A ticket's advantage at any value is foreseen from all the rounds,
of which the nearest count most.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ttr_sim._editions import Edition, identity, tables_of
from ttr_sim._support.constants import MAX_TICKET_POINTS
from ttr_sim.analysis._effects import Differences
from ttr_sim.analysis._prices import path_prices, points_of
from ttr_sim.analysis._stats import error_of, mean_of, spread_of, win_chance_per_point

GOAL = 0.3  # the share of the spread that may remain
NEAR_ENOUGH = 1.05  # times the least spread that can be had, where the goal cannot
LEAST_RESPONSE = 0.4  # a ticket that is mostly rejected does respond, once it is worth keeping
SELDOM = 0.15  # a mean fate below this is of a ticket that players do not set out to complete
LONGEST_STEP = 0.5  # of a ticket's points, in one round
SLOPE_ERROR = 0.4  # the error of a foreseen change, as a share of it
DECK_ERROR = 0.2  # and the error that comes from the other tickets' changes, as a share of the usual one
REGULARIZATION = 0.2  # the weight, beside the agents', of a player to whom a ticket is worth just its points
MOVE_COSTS = (
    *np.geomspace(8, 0.01, 30),
    0.0,
)  # costs of moving a ticket by a point, to be tried in this order
BISECTIONS, LARGEST_MULTIPLIER = 50, 1e4


class RoundResult(NamedTuple):
    """One round under one table of agents. Identical tickets are averaged."""

    points: np.ndarray
    advantage: np.ndarray
    error: np.ndarray
    slope: np.ndarray  # the win chance that one more point would bring
    fate: np.ndarray  # 1 for always done, and -1 for always failed
    spread: float
    is_uneven: bool  # beyond doubt


def kinds_of(edition: Edition) -> np.ndarray:
    """Number the tickets, so that identical ones share a number."""
    return pd.factorize(pd.Series(map(identity, edition.board.tickets)))[0]


def _slopes(measured: Differences, players: int, sign: int) -> np.ndarray:
    """Estimate the win chance that one more point on each ticket would bring.

    It adds a point when the ticket is done, and takes one when it fails. The sign is the whole deck's: a ticket that
    is kept only to be failed cheaply loses by a small rise, but gains by one that makes it worth completing.
    """
    point_value = win_chance_per_point(measured["squared_margin"].mean(), players)
    return point_value * sign * np.maximum(sign * measured["fate"].mean(axis=0), LEAST_RESPONSE)


def _goal(first: RoundResult) -> float:
    return max(GOAL * first.spread, first.error.mean())


class Fit:
    """The rounds so far, with a list for each table of agents, and the values that they point to."""

    def __init__(self, edition: Edition, players: int, measured: Sequence[Differences]) -> None:
        self._players, self._kinds = players, kinds_of(edition)
        self._printed = self.points = points_of(edition)
        is_long = tables_of(edition)[0]["ticket_long"][: len(self.points)]
        self._decks = [is_long == kind for kind in np.unique(is_long)]
        self._path_prices = path_prices(edition).usual
        self._signs = [1 if each["fate"].mean() >= 0 else -1 for each in measured]  # some bots ignore tickets
        self._rounds: list[list[RoundResult]] = [[] for _ in measured]
        self.add(measured)
        # A ticket that is seldom completed shows little of its worth, so it starts from its path's value.
        self._floors = np.where(self._fates() < SELDOM, self._path_prices, 1)
        self._anchors = np.maximum(self._printed, self._floors)

    def add(self, measured: Sequence[Differences]) -> None:
        """Take in a round that was played with the present `points`."""
        for rounds, sign, each in zip(self._rounds, self._signs, measured, strict=True):
            wins, spread = mean_of(each["win"]), spread_of(each["win"])
            columns = wins.value - wins.value.mean(), error_of(wins), _slopes(each, self._players, sign)
            table = pd.DataFrame(np.column_stack([*columns, each["fate"].mean(axis=0)]))
            advantage, error, slope, fate = table.groupby(self._kinds).transform("mean").to_numpy().T
            rounds.append(
                RoundResult(
                    self.points, advantage, error, slope, fate, float(spread.value), bool(spread.low > 0)
                )
            )

    @property
    def is_uneven(self) -> bool:
        """Whether the latest round shows a clear spread of advantage under any table of agents."""
        return any(rounds[-1].is_uneven for rounds in self._rounds)

    def _fates(self) -> np.ndarray:
        """Average the tickets' latest net completion over the agents that try to complete theirs."""
        fates = [each[-1].fate for each, sign in zip(self._rounds, self._signs, strict=True) if sign > 0]
        return np.mean(fates, axis=0) if fates else np.ones(len(self.points))

    def _unevenness(self, values: np.ndarray) -> np.ndarray:
        """Predict the squared advantage, in units of the goal, as [agents, ticket, value]."""
        squares = []
        for rounds in self._rounds:
            foreseen, weights = [], []
            for result in rounds:
                change = result.slope[:, None] * (values - result.points[:, None])
                deck_change = np.mean((result.slope * (self.points - result.points)) ** 2)
                doubt = (SLOPE_ERROR * change) ** 2 + DECK_ERROR**2 * deck_change
                foreseen.append(result.advantage[:, None] + change)
                weights.append(1 / (result.error[:, None] ** 2 + doubt))
            squares.append((np.average(foreseen, axis=0, weights=weights) / _goal(rounds[0])) ** 2)
        return np.array(squares)

    def _regularization(self, values: np.ndarray) -> np.ndarray:
        """Penalize values far from the usual one, which would be unfair among players unlike these agents."""
        steepness = np.mean([(each[0].slope / _goal(each[0])) ** 2 for each in self._rounds])
        return REGULARIZATION * steepness * (values - self._printed.mean()) ** 2

    def _bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """Limit each ticket's step from its value. One that is mostly failed goes no higher than its path price."""
        rise = np.maximum(1, LONGEST_STEP * np.maximum(self.points, self._printed.mean()))
        floors = np.where(self._fates() < SELDOM, self._floors, 1)
        ceilings = np.where(self._fates() <= 0, self._path_prices, MAX_TICKET_POINTS)
        ends = np.ceil(self.points * (1 - LONGEST_STEP)), np.floor(self.points + rise)
        lowest, highest = (np.clip(end, floors, ceilings) for end in ends)
        return lowest, highest

    def _cheapest(self, costs: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Choose each ticket's cheapest value, as an index. The regular and the long tickets each keep their total."""
        places = np.zeros(len(costs), int)
        for deck in self._decks:
            total = self._printed[deck].sum()
            bracket = [
                -LARGEST_MULTIPLIER,
                LARGEST_MULTIPLIER,
            ]  # of a Lagrange multiplier, which is charged on each point
            for _ in range(BISECTIONS):
                multiplier = sum(bracket) / 2
                bracket[int(values[(costs[deck] + multiplier * values).argmin(axis=1)].sum() <= total)] = (
                    multiplier
                )
            ends = [(costs[deck] + multiplier * values).argmin(axis=1) for multiplier in bracket]
            places[deck] = min(ends, key=lambda end: abs(values[end].sum() - total))
        return places

    def step(self) -> None:
        """Move `points` to the values nearest to the printed ones that are foreseen to meet the goal."""
        lowest, highest = self._bounds()
        values = np.arange(1, int(highest.max()) + 1)
        unevenness = self._unevenness(values)
        is_allowed = (lowest[:, None] <= values) & (values <= highest[:, None])
        costs = np.where(is_allowed, unevenness.mean(axis=0) + self._regularization(values), np.inf)
        moves = np.abs(values - self._anchors[:, None])
        choices = [self._cheapest(costs + move_cost * moves, values) for move_cost in MOVE_COSTS]
        tickets = np.arange(len(self.points))
        left = np.sqrt([unevenness[:, tickets, places].mean(axis=1).max() for places in choices])
        self.points = values[choices[np.argmax(left <= max(1, NEAR_ENOUGH * left.min()))]]

    def gains(self) -> np.ndarray:
        """Predict how much each ticket's own change helps."""
        before, after = self._unevenness(np.column_stack([self._printed, self.points])).mean(axis=0).T
        return before - after
