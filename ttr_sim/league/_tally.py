"""Running sums over deals, from which every table of a league follows. Their size does not grow with it."""

from abc import ABC, abstractmethod
from itertools import combinations

import numpy as np

from ttr_sim._core.layout import NONE
from ttr_sim._runner import Usage, total_usage
from ttr_sim._support.intervals import Estimate, mean_interval
from ttr_sim.league import _stats
from ttr_sim.league._batch import (
    ENDINGS,
    POINT_COLUMNS,
    Batch,
    Forfeit,
    end_to_end,
    outcome_dtype,
)
from ttr_sim.league._schedule import Schedule
from ttr_sim.league._sprt import SequentialTest, Sprt

WHOLE_WIN = 60  # divides among any number of winners, so sums are exact in any order
AHEAD = 2  # points for finishing ahead of a rival; a tie gives 1
MAX_FORFEITS_HELD = 1000
_SLICE = 1 << 15  # games, to bound the working arrays
_FIRST_PLACE = 1 << 40


class Moments:
    """The sum, and the sum of squares, of some array of totals that each deal gives."""

    def __init__(self, *shape: int) -> None:
        self.sums, self.squares = np.zeros(shape), np.zeros(shape)

    def add(self, by_deal: np.ndarray) -> None:
        self.sums += np.einsum("d...->...", by_deal)  # `sum` is slow on narrow arrays
        self.squares += np.einsum("d...,d...->...", by_deal, by_deal)

    def rate(self, unit: int, deals: int, per_deal: np.ndarray) -> Estimate:
        """Return the estimate of a rate per game, from totals that count `unit` for a whole one."""
        games = deals * per_deal
        deviations = np.maximum(self.squares - self.sums**2 / deals, 0)
        with np.errstate(divide="ignore", invalid="ignore"):
            rate, variance = self.sums / unit / games, deviations / unit**2 / games / games
        return _stats.rate_interval(rate, variance, deals, games)

    def mean(self, deals: int, per_deal: np.ndarray) -> Estimate:
        return mean_interval(self.sums, self.squares, deals, per_deal)


def pair_points(outcomes: np.ndarray, lineups: np.ndarray, deals: np.ndarray, agents: int) -> np.ndarray:
    """Score a's points against b, as [deal, a, b]. Winners come first and tie; the others go by score.

    `deals` has each game's, counted from 0 and in order.
    """
    standing = np.where(outcomes["win"] > 0, _FIRST_PLACE, outcomes["points"][:, 0].astype(np.int64))
    first, second = np.array(list(combinations(range(lineups.shape[1]), 2))).T
    lead = np.sign(standing[:, first] - standing[:, second]).ravel()
    cells = (deals[:, None] * agents + lineups) * agents
    size = (deals[-1] + 1) * agents * agents
    points = np.bincount((cells[:, first] + lineups[:, second]).ravel(), 1 + lead, size)
    points += np.bincount((cells[:, second] + lineups[:, first]).ravel(), 1 - lead, size)
    return points.reshape(-1, agents, agents)


class Totals(ABC):
    """Plain counts over games, by agent or by pair of agents. Subclasses add estimates, which go by deal."""

    deals: int

    def __init__(self, agents: int) -> None:
        self.games = 0
        self.played, self.forfeit_counts, self.approximate = np.zeros((3, agents), np.int64)
        # [a, b]: games in which a finished ahead of b, a tie counting half
        self.ahead = np.zeros((agents, agents))
        self.breakdown = np.zeros((len(POINT_COLUMNS), agents))
        self.endings = np.zeros(len(ENDINGS), np.int64)
        self.approximate_games = 0
        self.timings = np.zeros((2, agents))
        self.usage: Usage = {}

    def count(self, outcomes: np.ndarray, lineups: np.ndarray, pairs: np.ndarray) -> None:
        agents = len(self.played)
        self.games += len(outcomes)
        self.played += np.bincount(lineups.ravel(), minlength=agents)
        self.ahead += np.einsum("dab->ab", pairs) / AHEAD
        for column, sums in enumerate(self.breakdown):
            sums += np.bincount(lineups.ravel(), outcomes["points"][:, column].ravel(), agents)
        self.endings += np.bincount(outcomes["ended_by"], minlength=len(ENDINGS))
        forfeited = np.flatnonzero(outcomes["forfeit"] != NONE)
        self.forfeit_counts += np.bincount(
            lineups[forfeited, outcomes["forfeit"][forfeited]], minlength=agents
        )
        self.approximate += np.bincount(lineups[outcomes["approximate"]].ravel(), minlength=agents)
        self.approximate_games += int(outcomes["approximate"].sum())

    @property
    def meetings(self) -> np.ndarray:
        """[a, b]: the games that seated both."""
        return np.rint(self.ahead + self.ahead.T).astype(np.int64)

    def ratings(self, anchor: int | None = None) -> Estimate:
        return _stats.fit_ratings(self.ahead, self.meetings, self._spread_at, self.deals, anchor)

    @abstractmethod
    def _spread_at(self, chance: np.ndarray) -> np.ndarray:
        """Return the covariance of the agents' total points, given the chance that each finishes ahead of each."""

    @abstractmethod
    def win_rates(self) -> Estimate: ...

    @abstractmethod
    def mean_scores(self) -> Estimate: ...

    @abstractmethod
    def head_to_head(self) -> Estimate:
        """Find how often a finished ahead of b, as [a, b]. It is NaN if they never met."""

    @abstractmethod
    def seat_win_rates(self) -> Estimate: ...

    @abstractmethod
    def seat_mean_scores(self) -> Estimate: ...


class Tally(Totals):
    """Takes a league's batches in order. A deal counts once all its games are in."""

    def __init__(self, schedule: Schedule, sprt: Sprt | None = None) -> None:
        agents, players = schedule.agent_count, schedule.players
        super().__init__(agents)
        self.schedule = schedule
        self.deals = 0
        self.wins, self.scores, self.pairs = Moments(agents), Moments(agents), Moments(agents, agents)
        self.seat_wins, self.seat_scores = Moments(players), Moments(players)
        self.products = np.zeros((agents, agents))
        self.forfeits: list[Forfeit] = []
        most_points = AHEAD * int(schedule.meetings[0, 1:].sum())
        self.test = None if sprt is None else SequentialTest(sprt, most_points, schedule.games_per_deal)
        self._waiting = np.empty(0, outcome_dtype(players))

    @property
    def settled(self) -> bool:
        return self.test is not None and self.test.stopped

    def add(self, batch: Batch) -> Batch:
        """Count a batch, and return it without any games that came after the sequential test's verdict."""
        per_deal = self.schedule.games_per_deal
        waiting = end_to_end([self._waiting, batch.outcomes])
        while len(waiting) >= per_deal and not self.settled:
            size = min(len(waiting) // per_deal, max(1, _SLICE // per_deal)) * per_deal
            self._add_deals(waiting[:size])
            waiting = waiting[size:]
        self._waiting = waiting
        batch = batch.before(self.games) if self.settled else batch
        self.timings += batch.timings
        self.usage = total_usage([self.usage, batch.usage])
        self.forfeits += batch.forfeits[: MAX_FORFEITS_HELD - len(self.forfeits)]
        return batch

    def _add_deals(self, outcomes: np.ndarray) -> None:
        agents, per_deal = self.schedule.agent_count, self.schedule.games_per_deal
        lineups = self.schedule.lineups(self.games, self.games + len(outcomes))
        deal_of = np.arange(len(outcomes)) // per_deal
        pairs = pair_points(outcomes, lineups, deal_of, agents)
        if self.test is not None:
            pairs = pairs[: self.test.add(*_first_agents_points(outcomes, lineups, deal_of, pairs))]
            outcomes, lineups, deal_of = (
                each[: len(pairs) * per_deal] for each in (outcomes, lineups, deal_of)
            )

        deals = len(pairs)
        self.deals += deals
        self.count(outcomes, lineups, pairs)
        self.pairs.add(pairs)
        totals = np.einsum("dab->da", pairs)
        self.products += np.einsum("da,db->ab", totals, totals)
        cells = deal_of[:, None] * agents + lineups  # [deal, agent], flattened
        for by_agent, by_seat, values in (
            (self.wins, self.seat_wins, np.rint(outcomes["win"] * WHOLE_WIN)),
            (self.scores, self.seat_scores, outcomes["points"][:, 0].astype(float)),
        ):
            by_agent.add(np.bincount(cells.ravel(), values.ravel(), deals * agents).reshape(deals, agents))
            by_seat.add(np.einsum("dgs->ds", values.reshape(deals, per_deal, -1)))

    def win_rates(self) -> Estimate:
        return self.wins.rate(WHOLE_WIN, self.deals, self.schedule.meetings.diagonal())

    def mean_scores(self) -> Estimate:
        return self.scores.mean(self.deals, self.schedule.meetings.diagonal())

    def head_to_head(self) -> Estimate:
        meetings = self.schedule.meetings
        return self.pairs.rate(AHEAD, self.deals, meetings - np.diag(meetings.diagonal()))

    def _spread_at(self, chance: np.ndarray) -> np.ndarray:
        """Compute the covariance of the points.

        Every deal has the same tables, so what is expected of one is the same for all.
        """
        points = self.ahead.sum(axis=1)
        return (
            (self.products / AHEAD**2 - np.outer(points, points) / self.deals) * self.deals / (self.deals - 1)
        )

    def seat_win_rates(self) -> Estimate:
        return self.seat_wins.rate(WHOLE_WIN, self.deals, np.array(self.schedule.games_per_deal))

    def seat_mean_scores(self) -> Estimate:
        return self.seat_scores.mean(self.deals, np.array(self.schedule.games_per_deal))


def _first_agents_points(
    outcomes: np.ndarray, lineups: np.ndarray, deal_of: np.ndarray, pairs: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return by deal the first agent's points, the forfeited games, and its points in those."""
    forfeited = outcomes["forfeit"] != NONE
    from_forfeits = np.zeros(len(pairs), np.int64)
    if forfeited.any():
        points = pair_points(outcomes[forfeited], lineups[forfeited], deal_of[forfeited], pairs.shape[1])
        from_forfeits[: len(points)] = points[:, 0].sum(axis=1)
    return (
        pairs[:, 0].sum(axis=1).astype(np.int64),
        np.bincount(deal_of[forfeited], minlength=len(pairs)),
        from_forfeits,
    )
