"""The tables that one league and several together both have."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ttr_sim._editions import Edition, bonuses_of
from ttr_sim._jit import NANOSECONDS
from ttr_sim._runner import Entrant
from ttr_sim._support.intervals import Estimate
from ttr_sim.league._batch import ENDINGS, POINT_COLUMNS, Forfeit, bonus_column
from ttr_sim.league._tally import Totals

if TYPE_CHECKING:
    import pandas

ANCHOR = "hoarder"  # the fixed baseline, so ratings from different leagues can be compared


def usage_column(name: str) -> str:
    return f"usage_{name}"


def _records(columns: dict[str, Any]) -> list[dict[str, Any]]:
    """Return columns as rows of plain values, with None for NaN."""
    lists = [values.tolist() if isinstance(values, np.ndarray) else values for values in columns.values()]
    return [
        {
            name: None if isinstance(v, float) and math.isnan(v) else v
            for name, v in zip(columns, row, strict=True)
        }
        for row in zip(*lists, strict=True)
    ]


def _frame(records: list[dict[str, Any]]) -> "pandas.DataFrame":
    import pandas

    return pandas.DataFrame([{k: math.nan if v is None else v for k, v in row.items()} for row in records])


class LeagueTables(ABC):
    """What a `League` and a `CombinedLeague` share: the tables that follow from a tally of their games."""

    def __init__(self, entrants: Sequence[Entrant], edition: Edition, players: int, tally: Totals) -> None:
        self._entrants = entrants
        self._edition = edition
        self._players = players
        self._tally = tally

    @property
    @abstractmethod
    def _origin(self) -> str:
        """Where its games come from, in a few words."""

    @abstractmethod
    def _own_cautions(self) -> list[str]:
        """Return reasons to doubt the standings that come from how the games were chosen."""

    @abstractmethod
    def _seated_games(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Return all the outcomes, with their lineups, some at a time."""

    @property
    @abstractmethod
    def forfeits(self) -> list[Forfeit]: ...

    @property
    def agents(self) -> tuple[str, ...]:
        """Their labels, in the order given."""
        return tuple(entrant.label for entrant in self._entrants)

    @property
    def edition(self) -> Edition:
        """The rules and the board."""
        return self._edition

    @property
    def players(self) -> int:
        """How many seats each table has."""
        return self._players

    @property
    def games(self) -> int:
        """How many were played, at all tables together."""
        return self._tally.games

    @property
    def deals(self) -> int:
        """How many deals those games were played on."""
        return self._tally.deals

    @property
    @abstractmethod
    def rows(self) -> "pandas.DataFrame": ...

    @cached_property
    def bonuses(self) -> "pandas.DataFrame":
        """For each of `rows`, the points from each end bonus that the rules have."""
        keys = [key for key in ("league", "game", "seat", "agent") if key in self.rows]
        names = {bonus_column(bonus.name): bonus.name for bonus in bonuses_of(self._edition)}
        return self.rows[[*keys, *names]].rename(columns=names)

    @cached_property
    def standings(self) -> "pandas.DataFrame":
        """A row for each agent, best first: rating, win rate, mean score and its parts, forfeits, speed, usage."""
        return _frame(self._standings)

    @cached_property
    def head_to_head(self) -> "pandas.DataFrame":
        """A row for each `agent` and `rival` that met, with the share of their games that it was `ahead`."""
        return _frame(self._head_to_head)

    @cached_property
    def seats(self) -> "pandas.DataFrame":
        """A row for each seat, with its win rate and mean score."""
        return _frame(self._seats)

    @property
    def endings(self) -> dict[str, int]:
        """How many games ended in each way."""
        return {
            name: count for name, count in zip(ENDINGS, self._tally.endings.tolist(), strict=True) if count
        }

    @cached_property
    def _anchor(self) -> int | None:
        specs = [entrant.spec for entrant in self._entrants]
        return specs.index(ANCHOR) if ANCHOR in specs else None

    @cached_property
    def _usage_names(self) -> list[str]:
        return sorted({name for _, name in self._tally.usage})

    @cached_property
    def _met_same_rivals(self) -> bool:
        """Whether every pair met equally often. Otherwise one agent's win rate says nothing about another's."""
        return bool(np.ptp(self._tally.meetings[np.triu_indices(len(self._entrants), 1)]) == 0)

    @cached_property
    def _common_rival(self) -> int | None:
        """The agent that met all the others, or of several, the one whose fewest games against any are the most."""
        fewest = np.where(np.eye(len(self._entrants)), np.inf, self._tally.meetings).min(axis=1)
        return int(fewest.argmax()) if fewest.any() else None

    @cached_property
    def _standings(self) -> list[dict[str, Any]]:
        tally = self._tally
        games = tally.played
        nanoseconds, moves = tally.timings
        ratings = tally.ratings(self._anchor)
        columns = {
            "agent": self.agents,
            "games": games,
            **ratings.columns("rating"),
            **tally.win_rates().columns("win_rate"),
            "rivals_rating": tally.meetings @ ratings.value / tally.meetings.sum(axis=1),
            **tally.mean_scores().columns("mean_score"),
            **dict(zip(POINT_COLUMNS[1:], tally.breakdown[1:] / games, strict=True)),
            "forfeits": tally.forfeit_counts,
            "approximate": tally.approximate,
            "seconds_per_move": nanoseconds / NANOSECONDS / np.where(moves, moves, np.nan),
        }
        for name in self._usage_names:
            amounts = [tally.usage.get((agent, name), np.nan) for agent in range(len(games))]
            columns[usage_column(name)] = np.array(amounts)
        return sorted(_records(columns), key=lambda row: -round(row["rating"], 6))

    @cached_property
    def _head_to_head(self) -> list[dict[str, Any]]:
        ahead = self._tally.head_to_head()
        met = np.nonzero(~np.isnan(ahead.value))
        agents, rivals = ([self.agents[place] for place in places] for places in met)
        games = self._tally.meetings[met]
        rates = Estimate(*(values[met] for values in ahead)).columns("ahead")
        return _records({"agent": agents, "rival": rivals, "games": games, **rates})

    @cached_property
    def _seats(self) -> list[dict[str, Any]]:
        rates = self._tally.seat_win_rates().columns("win_rate")
        scores = self._tally.seat_mean_scores().columns("mean_score")
        return _records({"seat": range(self.players), **rates, **scores})


def standing_rows(league: LeagueTables) -> list[dict[str, Any]]:
    """Return the standings as JSON-ready rows, with None for what is unknown or unlimited."""
    return [
        {name: None if value in (math.inf, -math.inf) else value for name, value in row.items()}
        for row in league._standings
    ]
