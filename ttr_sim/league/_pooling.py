"""Estimates from games whose deals have unlike tables, as when several leagues are put together."""

from collections.abc import Iterator

import numpy as np

from ttr_sim._support.intervals import Estimate, Ratio
from ttr_sim.league._stats import rate_interval
from ttr_sim.league._tally import AHEAD, Totals, pair_points

_CELLS = 1 << 22  # deals times pairs of agents, to bound the working arrays


class PooledTally(Totals):
    """Takes all the games at once. `deal_of` numbers their deals from 0, and must be in order."""

    def __init__(self, outcomes: np.ndarray, lineups: np.ndarray, deal_of: np.ndarray, agents: int) -> None:
        super().__init__(agents)
        self._games = outcomes, lineups, deal_of
        self.deals = int(deal_of[-1]) + 1
        players = lineups.shape[1]
        self._wins, self._scores, self._pairs = Ratio(agents), Ratio(agents), Ratio(agents * agents)
        self._seat_wins, self._seat_scores = Ratio(players), Ratio(players)
        for some, seated, deals in self._slices():
            pairs = pair_points(some, seated, deals, agents)
            self.count(some, seated, pairs)
            self._pairs.add(
                *(each.reshape(len(pairs), -1) / AHEAD for each in (pairs, pairs + pairs.swapaxes(1, 2)))
            )
            seats = np.broadcast_to(np.arange(players), seated.shape)
            for who, count, wins, scores in (
                (seated, agents, self._wins, self._scores),
                (seats, players, self._seat_wins, self._seat_scores),
            ):
                cells = (deals[:, None] * count + who).ravel()
                games, won, scored = (
                    np.bincount(cells, values, len(pairs) * count).reshape(-1, count)
                    for values in (None, some["win"].ravel(), some["points"][:, 0].ravel())
                )
                wins.add(won, games)
                scores.add(scored, games)

    def _slices(self) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        outcomes, lineups, deal_of = self._games
        size = max(1, _CELLS // len(self.played) ** 2)
        for first in range(0, self.deals, size):
            part = slice(*np.searchsorted(deal_of, [first, first + size]))
            yield outcomes[part], lineups[part], deal_of[part] - first

    def _spread_at(self, chance: np.ndarray) -> np.ndarray:
        products, sums = np.zeros_like(chance), np.zeros(len(chance))
        for games in self._slices():
            ahead = pair_points(*games, len(chance)) / AHEAD
            surprises = (ahead - (ahead + ahead.swapaxes(1, 2)) * chance).sum(axis=2)
            products += surprises.T @ surprises
            sums += surprises.sum(axis=0)
        return (products - np.outer(sums, sums) / self.deals) * self.deals / (self.deals - 1)

    @staticmethod
    def _rate(ratio: Ratio, games: np.ndarray) -> Estimate:
        rate, variance, deals = ratio.moments()
        return rate_interval(rate, variance, deals, games)

    def win_rates(self) -> Estimate:
        return self._rate(self._wins, self.played)

    def mean_scores(self) -> Estimate:
        return self._scores.mean()

    def head_to_head(self) -> Estimate:
        return Estimate(
            *(each.reshape(self.ahead.shape) for each in self._rate(self._pairs, self.meetings.ravel()))
        )

    def seat_win_rates(self) -> Estimate:
        return self._rate(self._seat_wins, np.array(self.games))

    def seat_mean_scores(self) -> Estimate:
        return self._seat_scores.mean()
