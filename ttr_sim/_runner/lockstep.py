"""Many games played side by side, so that a batched agent is asked for all its moves at once."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated, Any, TypeAlias

import numpy as np

from ttr_sim._core.kernels import is_legal, step
from ttr_sim._core.layout import OVER, SCORE, Rules, RulesArray, State, States
from ttr_sim._editions import Edition, tables_of
from ttr_sim._game import Followers, Games, game_in, score, states_of, views_now
from ttr_sim._jit import Ints, array_of, copy_record, entry, inline
from ttr_sim._runner.playing import is_kernels_move, take_seats
from ttr_sim._runner.table import Table, agents_for, call_agent, play_out
from ttr_sim.agents._internal import (
    SEAT,
    Seats,
    bot_addresses,
    bots_at,
    checked_actions,
    decide,
    is_batched,
    is_compiled,
    seat_records,
)

GAMES_TOGETHER = 256
ENDED, DROPPED = -1, -2  # in place of the entrant that is to move

SeatRows: TypeAlias = Annotated[Any, array_of(SEAT, 2)]
IntRows: TypeAlias = Annotated[Any, array_of(np.int64, 2)]
MoveRows: TypeAlias = Annotated[Any, array_of(np.int16, 2)]


@entry
def seat_all(games: States, entrants: Seats, lineups: IntRows, keys: Ints, seats: SeatRows) -> None:
    for index in range(len(games)):
        for seat in range(games[index].players):
            copy_record(seats[index, seat], entrants[lineups[index, seat]])
        take_seats(games[index], seats[index], keys[index])


@inline
def step_noting(game: State, rules: Rules, action: int, index: int, moves: MoveRows, counts: Ints) -> None:
    step(game, rules, action)
    if counts[index] < moves.shape[1]:
        moves[index, counts[index]] = action
    counts[index] += 1


@entry
def advance_all(
    games: States,
    rules: RulesArray,
    seats: SeatRows,
    bots: Ints,
    lineups: IntRows,
    answers: Ints,
    movers: Ints,
    moves: MoveRows,
    counts: Ints,
) -> None:
    """In each game play the answer, if an agent was asked, and then the kernels' moves. Note who is to move next."""
    for index in range(len(games)):
        game = games[index]
        if movers[index] < 0:
            continue
        if len(answers) and not is_legal(game, rules[0], answers[index]):
            movers[index] = DROPPED
            continue
        if len(answers):
            step_noting(game, rules[0], answers[index], index, moves, counts)
        while is_kernels_move(game, seats[index]):
            step_noting(
                game, rules[0], decide(game, rules[0], seats[index, game.seat], bots), index, moves, counts
            )
        movers[index] = ENDED if game.phase == OVER else lineups[index, game.seat]


class Generators(Sequence[np.random.Generator]):
    """The generators of a batch's seats. Most agents use none, so each is made when it is asked for."""

    def __init__(self, table_at: Callable[[int], Table], rows: np.ndarray, seats: np.ndarray) -> None:
        self._table_at = table_at
        self._rows = rows
        self._seats = seats

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[place] for place in range(len(self))[index]]
        return self._table_at(int(self._rows[index])).rng(int(self._seats[index]))


def ask_batch(
    act_batch: Callable[..., Any],
    states: np.ndarray,
    rows: np.ndarray,
    edition: Edition,
    table_at: Callable[[int], Table],
    followers: Followers | None,
) -> np.ndarray:
    """An agent's action in each of some games. The actions may yet be illegal."""
    with views_now(states, rows, edition, followers) as views:
        return checked_actions(act_batch(views, Generators(table_at, rows, views.seat)), len(rows), edition)


def fit_for_lockstep(agents: Sequence[Any], lineups: np.ndarray) -> np.ndarray:
    """For each game, whether it seats a batched agent, and none that must be asked one game at a time."""
    batched = np.array([is_batched(agent) for agent in agents])
    compiled = np.array([is_compiled(agent) for agent in agents])
    return (batched | compiled)[lineups].all(axis=1) & batched[lineups].any(axis=1)


class Lockstep:
    """Plays these very games. One in which an agent's action is illegal is dropped, as it stands.

    Args:
        call: The way into an agent's code, given its place among the `agents`.
        room: How many of each game's moves to keep, if any. A longer game does not count as finished.
    """

    def __init__(
        self,
        states: np.ndarray,
        edition: Edition,
        agents: Sequence[Any],
        lineups: np.ndarray,
        keys: np.ndarray,
        call: Callable[..., Any],
        room: int = 0,
    ) -> None:
        self._states, self._edition, self._agents, self._call = states, edition, agents, call
        self._lineups = np.ascontiguousarray(lineups, np.int64)
        self._seats = np.empty(lineups.shape, SEAT)
        entrants = seat_records(agents, edition)
        seat_all(states, entrants, self._lineups, np.ascontiguousarray(keys), self._seats)
        self._bots = bot_addresses(bots_at(entrants))
        self.movers, self.answers, self._counts = np.zeros((3, len(states)), np.int64)
        self._moves = np.empty((len(states), room), np.int16)
        self._played = False
        self._tables: dict[int, Table] = {}

    def play(self) -> None:
        batched = [
            entrant for entrant in np.unique(self._lineups).tolist() if is_batched(self._agents[entrant])
        ]
        followers = {entrant: Followers(len(self._states)) for entrant in batched}
        for entrant in batched:
            self._call(entrant, "reset")
        self._advance(self.answers[:0])
        while self.movers.max(initial=ENDED) >= 0:
            for entrant in batched:
                if len(rows := np.flatnonzero(self.movers == entrant)):
                    act_batch = partial(self._call, entrant, "act_batch")
                    self.answers[rows] = ask_batch(
                        act_batch, self._states, rows, self._edition, self._table_at, followers[entrant]
                    )
            self._advance(self.answers)
        self._tell_of_the_end([entrant for entrant in batched if hasattr(self._agents[entrant], "finish")])
        self._played = True

    def finished(self) -> np.ndarray:
        """The games that have ended and whose moves fit. There are none unless `play` has returned."""
        return self._ended() if self._played else np.empty(0, np.int64)

    def moves_of(self, index: int) -> np.ndarray:
        return self._moves[index, : self._counts[index]].copy()

    def _advance(self, answers: np.ndarray) -> None:
        table = self._states, tables_of(self._edition), self._seats, self._bots, self._lineups
        advance_all(*table, answers, self.movers, self._moves, self._counts)

    def _table_at(self, index: int) -> Table:
        if index not in self._tables:
            self._tables[index] = Table((), self._seats[index])
        return self._tables[index]

    def _ended(self) -> np.ndarray:
        fits = self._counts <= (self._moves.shape[1] or np.inf)
        return np.flatnonzero((self.movers == ENDED) & fits)

    def _tell_of_the_end(self, entrants: list[int]) -> None:
        for index in self._ended().tolist() if entrants else ():
            game = game_in(self._states[index : index + 1], self._edition)
            for seat, entrant in enumerate(self._lineups[index].tolist()):
                if entrant in entrants:
                    self._call(entrant, "finish", game.view(seat), game.result())


def play_all(games: Games, given: Sequence[Any], keys: np.ndarray) -> np.ndarray:
    """A `SCORE` record for a copy of each game, played to its end."""
    agents, edition = agents_for(games, given), games.edition
    scores = np.empty(len(games), SCORE)
    for start in range(0, len(games), GAMES_TOGETHER):
        part = slice(start, start + GAMES_TOGETHER)
        states = states_of(games[part])
        _play_some(states, edition, agents, keys[part])
        scores[part] = score(states, edition)
    return scores


def _play_some(states: np.ndarray, edition: Edition, agents: Sequence[Any], keys: np.ndarray) -> None:
    if not all(is_compiled(agent) or is_batched(agent) for agent in agents):
        for index, key in enumerate(keys.tolist()):
            play_out(game_in(states[index : index + 1], edition), agents, key)
        return
    lineups = np.tile(np.arange(len(agents)), (len(states), 1))
    lockstep = Lockstep(
        states, edition, agents, lineups, keys, lambda entrant, *rest: call_agent(agents[entrant], *rest)
    )
    lockstep.play()
    for index in np.flatnonzero(lockstep.movers == DROPPED).tolist():
        game_in(states[index : index + 1], edition).step(
            lockstep.answers[index]
        )  # which says why it is illegal
