"""What a league's games show. These are associations: a route may be held by winners without making any."""

import os
import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from ttr_sim._core.layout import NONE, STATE
from ttr_sim._edition import Edition
from ttr_sim._errors import InputError, suggestion
from ttr_sim._seeds import deal_seeds, to_word
from ttr_sim.analysis._frames import route_rows, ticket_rows
from ttr_sim.analysis._replays import COUNTED, REPLAY, count_replays
from ttr_sim.analysis._stats import Ratio, columns
from ttr_sim.analysis._study import Study, require_points, too_few_games
from ttr_sim.league import League, load
from ttr_sim.league._batch import Batch
from ttr_sim.league._parts import MOVES

GAMES_AT_ONCE = 2048
STUDY_GAMES = 4  # a study's league has so many times its `games`, as few games see any one ticket

# For each table, its columns: what is divided by what, and whether that is a share or a mean.
_RATIOS = {
    "routes": {
        "claimed": ("route_games", "games", Ratio.share),
        "round": ("claim_rounds", "claims", Ratio.mean),
        "win_rate": ("claim_wins", "claims", Ratio.share),
    },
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
        self._edition, self.games = edition, 0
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
                rows = rows.assign(**{k: v[places] for k, v in columns(column, spec[2](sums[spec])).items()})
            return rows

        lengths = np.unique([route.length for route in edition.board.routes])
        self.routes = table("routes", route_rows(edition))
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


def _batches_with_moves(league: League) -> Iterator[Batch]:
    for source in league._sources():
        if source.start >= league.games:
            return
        if isinstance(source, Batch):
            yield source.before(league.games)
            continue
        batch = source.read(league.players)
        actions = pq.read_table(source.companions()[MOVES])["actions"].combine_chunks()
        batch.moves, batch.move_counts = actions.flatten().to_numpy(), actions.value_lengths().to_numpy()
        yield batch.before(league.games)


def _replays(league: League, watched: list[int]) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Slices of the games that count: their numbers, their records, and the moves that those point into."""
    schedule = league._plan.schedule
    for batch in _batches_with_moves(league):
        assert batch.moves is not None and batch.move_counts is not None
        numbers, replays = np.arange(batch.start, batch.stop), np.zeros(len(batch), REPLAY)
        replays["players"], replays["row"] = league.players, numbers // schedule.games_per_deal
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
    """`COUNTED` records, one for each deal. A slice's last deal is held back, as the next may continue it."""
    states, open_deal, open_counts = np.empty(1, STATE), NONE, np.zeros(1, COUNTED)
    for numbers, replays, moves in _replays(league, watched):
        deals, rows = np.unique([open_deal, *replays["row"]], return_inverse=True)
        replays["row"], counts = rows[1:], np.zeros(len(deals), COUNTED)
        counts[:1] = open_counts
        if (bad := count_replays(replays, moves, states, league.edition._tables, counts)) != NONE:
            raise InputError(
                f"the stored moves of game {numbers[bad]} do not fit its deal; run the league again"
            )
        yield counts[:-1]
        open_deal, open_counts = deals[-1], counts[-1:]
    yield open_counts


def study_league(study: Study) -> League:
    games = -(-STUDY_GAMES * study.games // len(study._schedule.tables))
    return study._league(study._table, games, keep_moves=True)


def count_league(league: League, watched: list[int] | None = None) -> Observed:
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
