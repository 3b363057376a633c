"""A league's results."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ttr_sim._editions import RULES_VERSION, Edition
from ttr_sim._game import Game, deal_seeds, to_word
from ttr_sim._jit import NANOSECONDS
from ttr_sim._support.errors import InputError, whole_number
from ttr_sim._support.intervals import Estimate
from ttr_sim.league._batch import ENDINGS, POINT_COLUMNS, Batch, Forfeit, join
from ttr_sim.league._schedule import Schedule
from ttr_sim.league._tally import Tally
from ttr_sim.league._terms import Terms

if TYPE_CHECKING:
    import pandas

    from ttr_sim.league._store.parts import Part

ANCHOR = "hoarder"  # the fixed baseline, so ratings from different leagues can be compared
MAX_GAMES_HELD = 2_000_000


def _records(columns: dict[str, Any]) -> list[dict[str, Any]]:
    """Columns as JSON-ready rows, with None for NaN."""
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


class League:
    """The results of `run` or `load`. Columns that end in `_low` and `_high` hold 95% intervals over deals.

    Attributes:
        seconds: How long this call took.
    """

    def __init__(
        self,
        terms: Terms,
        tally: Tally,
        kept: "Sequence[Batch | Part] | None",
        seconds: float,
        rules_version: int = RULES_VERSION,
    ) -> None:
        self._terms, self._tally, self._kept, self._rules_version = terms, tally, kept, rules_version
        self.seconds = seconds

    @property
    def agents(self) -> tuple[str, ...]:
        """Their labels, in the order given."""
        return self._terms.labels

    @property
    def edition(self) -> Edition:
        """The rules and the board."""
        return self._terms.edition

    @property
    def players(self) -> int:
        """How many seats each table has."""
        return self._terms.players

    @property
    def seed(self) -> int:
        """What decided the deals and the bots' random streams."""
        return self._terms.seed

    @property
    def games(self) -> int:
        """How many were played, at all tables together."""
        return self._tally.games

    @property
    def deals(self) -> int:
        """How many deals those games were played on."""
        return self._tally.deals

    @cached_property
    def standings(self) -> "pandas.DataFrame":
        """A row for each agent, best first: rating, win rate, mean score and its parts, forfeits, speed."""
        return _frame(self._standings)

    @cached_property
    def head_to_head(self) -> "pandas.DataFrame":
        """A row for each `agent` and `rival` that met, with the share of their games that it was `ahead`."""
        return _frame(self._head_to_head)

    @cached_property
    def seats(self) -> "pandas.DataFrame":
        """A row for each seat, with its win rate and mean score."""
        return _frame(self._seats)

    @cached_property
    def rows(self) -> "pandas.DataFrame":
        """A row for each game and seat, as in the stored Parquet files."""
        from ttr_sim.league._store.rows import to_frame, to_rows

        return to_frame(to_rows(join(list(batches_of(self))), self._terms))

    @property
    def endings(self) -> dict[str, int]:
        """How many games ended in each way."""
        return {
            name: count for name, count in zip(ENDINGS, self._tally.endings.tolist(), strict=True) if count
        }

    @property
    def forfeits(self) -> list[Forfeit]:
        """The first thousand forfeits. A league's folder has them all."""
        return [forfeit for forfeit in self._tally.forfeits if forfeit.game < self.games]

    @property
    def sprt(self) -> dict[str, Any] | None:
        """The sequential test, if there was one. Its `verdict` is "better", "not_better" or "undecided"."""
        test = self._tally.test
        if test is None:
            return None
        outcome = {"agent": self.agents[0], "verdict": test.verdict or "undecided"}
        better, not_better = map(math.exp, test.log_evidence)
        return outcome | {"evidence_better": better, "evidence_not_better": not_better} | vars(test.sprt)

    def lineup(self, game: int) -> tuple[str, ...]:
        """The agent in each seat of a game."""
        game = self._checked(game)
        return tuple(self.agents[agent] for agent in self._terms.schedule.lineups(game, game + 1)[0])

    def deal(self, game: int) -> Game:
        """A game as it was before its first move."""
        if self._rules_version != RULES_VERSION:
            raise InputError(
                f"this league was played under rules version {self._rules_version}, and this ttr-sim has "
                f"{RULES_VERSION}; replay it with the package version in its manifest"
            )
        number = self._checked(game) // self._terms.schedule.games_per_deal
        return Game(self.edition, self.players, int(deal_seeds(to_word(self.seed), np.array([number]))[0]))

    def moves(self, game: int) -> list[str]:
        """A game's actions as text, to be played on `deal(game)`. A forfeit cuts them short."""
        game = self._checked(game)
        if not self._terms.keep_moves:
            raise InputError(
                "this league kept no moves; run it into a new folder with --keep-moves, or keep_moves=True"
            )
        kept = self._sources()
        source = kept[bisect_right(kept, game, key=lambda each: each.start) - 1]
        return [self.edition.describe(action) for action in source.actions(game)]

    def _checked(self, game: int) -> int:
        return whole_number(game, "the game's number", 0, self.games - 1)

    def _sources(self) -> "Sequence[Batch | Part]":
        if self._kept is None:
            raise InputError(
                f"the games of a league of over {MAX_GAMES_HELD:,} are kept only on disk; give out="
            )
        return self._kept

    @cached_property
    def _anchor(self) -> int | None:
        specs = [entrant.spec for entrant in self._terms.entrants]
        return specs.index(ANCHOR) if ANCHOR in specs else None

    @cached_property
    def _standings(self) -> list[dict[str, Any]]:
        tally = self._tally
        games = tally.schedule.meetings.diagonal() * tally.deals
        nanoseconds, moves = tally.timings
        columns = {
            "agent": self.agents,
            "games": games,
            **tally.ratings(self._anchor).columns("rating"),
            **tally.win_rates().columns("win_rate"),
            **tally.mean_scores().columns("mean_score"),
            **dict(zip(POINT_COLUMNS[1:], tally.breakdown[1:] / games, strict=True)),
            "forfeits": tally.forfeit_counts,
            "seconds_per_move": nanoseconds / NANOSECONDS / np.where(moves, moves, np.nan),
        }
        return sorted(_records(columns), key=lambda row: -round(row["rating"], 6))

    @cached_property
    def _head_to_head(self) -> list[dict[str, Any]]:
        ahead = self._tally.head_to_head()
        met = np.nonzero(~np.isnan(ahead.value))
        agents, rivals = ([self.agents[place] for place in places] for places in met)
        games = self._terms.schedule.meetings[met] * self.deals
        rates = Estimate(*(values[met] for values in ahead)).columns("ahead")
        return _records({"agent": agents, "rival": rivals, "games": games, **rates})

    @cached_property
    def _seats(self) -> list[dict[str, Any]]:
        rates = self._tally.seat_win_rates().columns("win_rate")
        scores = self._tally.seat_mean_scores().columns("mean_score")
        return _records({"seat": range(self.players), **rates, **scores})

    def __repr__(self) -> str:
        return f"<League of {len(self.agents)} agents on {self.edition.name}, {self.games:,} games>"

    def __str__(self) -> str:
        from ttr_sim.league._summary import summary

        return summary(self)


def batches_of(league: League, with_moves: bool = False) -> Iterator[Batch]:
    """All of a league's games, in order, a part at a time."""
    for source in league._sources():
        if source.start < league.games:
            batch = source if isinstance(source, Batch) else source.read(league.players, with_moves)
            yield batch.before(league.games)


def schedule_of(league: League) -> Schedule:
    return league._terms.schedule


def standing_rows(league: League) -> list[dict[str, Any]]:
    """The standings as JSON-ready rows, without importing pandas."""
    return league._standings
