"""What a league's games show. These are associations: a route may be held by winners without making any."""

import os
import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ttr_sim._core.layout import NONE, STATE
from ttr_sim._editions import Edition, tables_of
from ttr_sim._game import deal_seeds, to_word
from ttr_sim._jit import blank_records
from ttr_sim._support.constants import ROUTE_COLORS
from ttr_sim._support.errors import InputError, suggestion
from ttr_sim._support.intervals import Ratio
from ttr_sim.analysis._frames import by_link, route_rows, ticket_rows
from ttr_sim.analysis._replays import COUNTED, REPLAY, count_replays
from ttr_sim.analysis._study import Study, require_points, too_few_games
from ttr_sim.league import League, load
from ttr_sim.league._internal import batches_of, schedule_of

GAMES_AT_ONCE = 2048
STUDY_GAMES = 4  # a study's league has so many times its `games`, as few games see any one ticket

# For each table, its columns: what is divided by what, and whether that is a share or a mean.
_RATIOS = {
    "routes": {
        "claimed": ("route_games", "games", Ratio.share),
        "round": ("claim_rounds", "claims", Ratio.mean),
        "win_rate": ("claim_wins", "claims", Ratio.share),
    },
    "links": {"claimed": ("link_games", "games", Ratio.share)},
    "colors": {"played": ("color_spaces", "colored_spaces", Ratio.share)},
    "tickets": {
        "kept": ("kept", "offered", Ratio.share),
        "completed": ("done", "kept", Ratio.share),
        "win_rate": ("ticket_wins", "kept", Ratio.share),
    },
    "lengths": {
        "points_per_turn": ("points", "turns", Ratio.mean),
        "points_per_card": ("points", "cards", Ratio.mean),
        "claims": ("length_claims", "players", Ratio.mean),
    },
    "seats": {
        "win_rate": ("seat_wins", "seat_games", Ratio.share),
        "mean_score": ("seat_scores", "seat_games", Ratio.mean),
    },
}


class Observed:
    """Tables from the games of a league, with 95% intervals over deals. Get one from `observe`.

    Attributes:
        games: How many were counted. Forfeited games are not.
        routes: The share of games in which each is `claimed`, in which `round`, and its owner's `win_rate`.
        tickets: How often each is `kept` when offered, and then `completed`, and its holder's `win_rate`. In
            a race, a ticket is kept unless it is swapped.
        seats: Each seat's `win_rate`, its `advantage` over an equal share, and its `mean_score`.
    """

    def __init__(self, edition: Edition, players: int, deals: Iterator[np.ndarray]) -> None:
        self._edition = edition
        self.games = 0
        sums = {
            spec: Ratio(COUNTED[spec[0]].shape[0]) for table in _RATIOS.values() for spec in table.values()
        }
        for counts in deals:
            self.games += int(counts["games"].sum())
            for (top, bottom, _), ratio in sums.items():
                ratio.add(counts[top], np.broadcast_to(counts[bottom], counts[top].shape))

        def table(name: str, rows: pd.DataFrame, places: np.ndarray | None = None) -> pd.DataFrame:
            places = np.arange(len(rows)) if places is None else places
            for column, spec in _RATIOS[name].items():
                rows = rows.assign(**{k: v[places] for k, v in spec[2](sums[spec]).columns(column).items()})
            return rows

        lengths = np.unique([route.length for route in edition.board.routes])
        self.routes = table("routes", route_rows(edition))
        self._links = by_link(table("links", route_rows(edition)))
        colors = pd.Index(edition.rules["colors"], name="color")
        self._colors = table("colors", pd.DataFrame(index=colors), pd.Index(ROUTE_COLORS).get_indexer(colors))
        self.tickets = table("tickets", ticket_rows(edition))
        self._lengths = table("lengths", pd.DataFrame(index=pd.Index(lengths, name="length")), lengths)
        self.seats = table("seats", pd.DataFrame(index=pd.RangeIndex(players, name="seat")))
        for end in ("", "_low", "_high"):
            self.seats[f"advantage{end}"] = self.seats[f"win_rate{end}"] - 1 / players

    @property
    def lengths(self) -> pd.DataFrame:
        """By length of route: `points_per_turn`, `points_per_card`, and a player's `claims` in a game.

        Cards are those really paid. Turns are the claim, and those that its owner took to draw so many cards.

        Raises:
            InputError: In a race, where routes score nothing.
        """
        require_points(self._edition, "table of points by length")
        return self._lengths

    def __repr__(self) -> str:
        return f"<Observed in {self.games:,} games of {self._edition.name}>"


def _replays(league: League, watched: list[int]) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Yield slices of the games that count: their numbers, their records, and the moves that those point into."""
    schedule = schedule_of(league)
    for batch in batches_of(league, with_moves=True):
        assert batch.moves is not None and batch.move_counts is not None
        numbers = np.arange(batch.start, batch.stop)
        replays = np.zeros(len(batch), REPLAY)
        replays["players"] = league.players
        replays["row"] = numbers // schedule.games_per_deal
        replays["seed"] = deal_seeds(to_word(league.seed), replays["row"])
        replays["last_move"] = np.cumsum(batch.move_counts)
        replays["first_move"] = replays["last_move"] - batch.move_counts
        seats = np.isin(schedule.lineups(batch.start, batch.stop), watched)
        replays["watched"] = seats @ (1 << np.arange(league.players))
        counted = np.flatnonzero(seats.any(axis=1) & (batch.outcomes["forfeit"] == NONE))
        moves = batch.moves.astype(np.int64)
        for start in range(0, len(counted), GAMES_AT_ONCE):
            chosen = counted[start : start + GAMES_AT_ONCE]
            yield numbers[chosen], replays[chosen], moves


def _count_deals(league: League, watched: list[int]) -> Iterator[np.ndarray]:
    """Yield a `COUNTED` record for each deal. A slice's last deal is held back, as the next may continue it."""
    states = blank_records(STATE, 1)
    open_deal = NONE
    open_counts = np.zeros(1, COUNTED)
    for numbers, replays, moves in _replays(league, watched):
        deals, rows = np.unique([open_deal, *replays["row"]], return_inverse=True)
        replays["row"] = rows[1:]
        counts = np.zeros(len(deals), COUNTED)
        counts[:1] = open_counts
        if (bad := count_replays(replays, moves, states, tables_of(league.edition), counts)) != NONE:
            raise InputError(
                f"the stored moves of game {numbers[bad]} do not fit its deal; run the league again"
            )
        yield counts[:-1]
        open_deal = deals[-1]
        open_counts = counts[-1:]
    yield open_counts


def study_league(study: Study, times: int = STUDY_GAMES) -> League:
    """Play a league among a study's agents, of so many `times` its games, with the moves kept."""
    games = -(-times * study.games // len(study._schedule.tables))
    return study._league(study._table, games, keep_moves=True)


def count_league(league: League, watched: list[int] | None = None) -> Observed:
    """Count what happened in a league, to the seats of the `watched` agents or of all."""
    watched = list(range(len(league.agents))) if watched is None else watched
    return Observed(league.edition, league.players, _count_deals(league, watched))


def observe(league: League | Study | str | os.PathLike[str], agent: str | None = None) -> Observed:
    """Replay a league's games, and count what happened to each route, ticket, length and seat.

    Args:
        league: A league that kept its moves, or its folder; or a `Study`, whose agents then play one.
        agent: Count only the seats of the agent with this label.

    Raises:
        InputError: If the league kept no moves, or has no such agent.
    """
    if isinstance(league, Study):
        league = study_league(league)
    else:
        league = league if isinstance(league, League) else load(league)
        league.deal(0), league.moves(0)  # they refuse a league that cannot be replayed
        if warning := too_few_games(league.games):
            warnings.warn(warning, stacklevel=2)
    if agent is not None and agent not in league.agents:
        known = f"{suggestion(agent, league.agents)}; it has {', '.join(league.agents)}"
        raise InputError(f"the league has no agent {agent!r}{known}")
    return count_league(league, None if agent is None else [league.agents.index(agent)])
