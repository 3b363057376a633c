"""Many games played side by side, so that a batched agent is asked for all its moves at once."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated, Any, TypeAlias

import numpy as np

from ttr_sim._core.kernels import is_legal, step
from ttr_sim._core.layout import OVER, SCORE, Rules, RulesArray, State, States
from ttr_sim._editions import Edition, tables_of
from ttr_sim._game import Followers, Game, Games, View, Views, game_in, score, states_of, views_now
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
    name_of,
    seat_records,
)

GAMES_TOGETHER = 256
FIRST_MOVE_ROOM = 512  # for each game; it is doubled as needed
# In place of the entrant that is to move: the game has just ended, or its answer was illegal, or nothing is left to do.
JUST_OVER, ILLEGAL, FINISHED = -1, -2, -3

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
    moves[index, counts[index]] = action
    counts[index] += 1


@entry
def advance_all(
    games: States,
    rules: RulesArray,
    seats: SeatRows,
    bots: Ints,
    lineups: IntRows,
    answered: Ints,
    answers: Ints,
    movers: Ints,
    moves: MoveRows,
    counts: Ints,
) -> None:
    """Play each game's answer, if it has one, and then the kernels' moves. Note who is to move next.

    Each game must have room for one more move, and stops when it has none left.
    """
    for index in range(len(games)):
        game = games[index]
        if movers[index] < 0:
            continue
        if answered[index]:
            answered[index] = False
            if not is_legal(game, rules[0], answers[index]):
                movers[index] = ILLEGAL
                continue
            step_noting(game, rules[0], answers[index], index, moves, counts)
        while is_kernels_move(game, seats[index]) and counts[index] < moves.shape[1]:
            action = decide(game, rules[0], seats[index, game.seat], bots)
            step_noting(game, rules[0], action, index, moves, counts)
        movers[index] = JUST_OVER if game.phase == OVER else lineups[index, game.seat]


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
    """Return an agent's action in each of some games. The actions may yet be illegal."""
    with views_now(states, rows, edition, followers) as views:
        return checked_actions(act_batch(views, Generators(table_at, rows, views.seat)), len(rows), edition)


def can_share(agent: Any) -> bool:
    """Tell whether one agent can play in many games at once. Built-in bots keep nothing from one move to the next."""
    return is_batched(agent) or is_compiled(agent) or name_of(agent) is not None


def fit_for_lockstep(agents: Sequence[Any], lineups: np.ndarray) -> np.ndarray:
    """Tell, for each game, whether it seats a batched agent, and none that must play one game at a time."""
    batched = np.array([is_batched(agent) for agent in agents])
    sharing = np.array([can_share(agent) for agent in agents])
    return sharing[lineups].all(axis=1) & batched[lineups].any(axis=1)


class Lockstep:
    """Plays some games in place, in rounds. Each game is a row of `states`, and all its agents must `can_share`.

    What an agent raises reaches the caller, and so does the error for an illegal action.

    Attributes:
        movers: For each game, the place among the `agents` of the one that is to move, or `FINISHED`.
    """

    def __init__(
        self,
        states: np.ndarray,
        edition: Edition,
        agents: Sequence[Any],
        lineups: np.ndarray,
        keys: np.ndarray,
    ) -> None:
        self._states, self._edition, self._agents = states, edition, agents
        self._lineups = np.ascontiguousarray(lineups, np.int64)
        self._seats = np.empty(lineups.shape, SEAT)
        entrants = seat_records(agents, edition)
        seat_all(states, entrants, self._lineups, np.ascontiguousarray(keys), self._seats)
        self._bots = bot_addresses(bots_at(entrants))
        self.movers, self._answered, self._answers, self._counts = np.zeros((4, len(states)), np.int64)
        self._moves = np.empty((len(states), FIRST_MOVE_ROOM), np.int16)
        self._tables: dict[int, Table] = {}

        in_python = [each for each in np.unique(self._lineups).tolist() if not is_compiled(agents[each])]
        self._batched = [each for each in in_python if is_batched(agents[each])]
        self._searches = [each for each in in_python if each not in self._batched]
        self._listeners = [each for each in in_python if hasattr(agents[each], "finish")]
        self._followers = {each: Followers(len(states)) for each in self._batched}

    def play(self) -> None:
        for entrant in self._batched:
            self._call(entrant, 0, "reset")
        self._advance()
        while (self.movers != FINISHED).any():
            self._play_round()

    def game(self, row: int) -> Game:
        """Return one of the games, and not a copy of it."""
        return game_in(self._states[row : row + 1], self._edition)

    def moves_of(self, row: int) -> np.ndarray:
        return self._moves[row, : self._counts[row]].copy()

    def _play_round(self) -> None:
        """Ask the searches that are to move, or if none is, the batched agents, whose batches are then the largest."""
        searching = np.flatnonzero(np.isin(self.movers, self._searches)) if self._searches else ()
        for row in searching:
            self._ask_search(int(row))
        if not len(searching):
            for entrant in self._batched:
                if len(rows := np.flatnonzero(self.movers == entrant)):
                    self._ask_batch(entrant, rows)
        self._advance()

    def _call(self, entrant: int, seat: int, name: str, *arguments: Any) -> Any:
        return call_agent(self._agents[entrant], name, *arguments)

    def _ask_search(self, row: int) -> None:
        seat = int(self._states["seat"][row])
        view, rng = View(self._states, row, self._edition, seat), self._table_at(row).rng(seat)
        self._answers[row] = self._call(int(self.movers[row]), seat, "act", view, rng)
        self._answered[row] = True

    def _ask_batch(self, entrant: int, rows: np.ndarray) -> None:
        act_batch = partial(self._act_batch, entrant, rows)
        followers = self._followers[entrant]
        self._answers[rows] = ask_batch(
            act_batch, self._states, rows, self._edition, self._table_at, followers
        )
        self._answered[rows] = True

    def _act_batch(self, entrant: int, rows: np.ndarray, views: Views, rngs: Generators) -> Any:
        return call_agent(self._agents[entrant], "act_batch", views, rngs)

    def _table_at(self, row: int) -> Table:
        if row not in self._tables:
            self._tables[row] = Table((), self._seats[row])
        return self._tables[row]

    def _advance(self) -> None:
        """Play the answers, and the kernels' moves after them, and deal with the games that cannot go on."""
        table = self._states, tables_of(self._edition), self._seats, self._bots, self._lineups
        while True:
            advance_all(*table, self._answered, self._answers, self.movers, self._moves, self._counts)
            if self._counts.max(initial=0) < self._moves.shape[1]:
                break
            self._moves = np.hstack([self._moves, self._moves])
        for row in np.flatnonzero(self.movers == ILLEGAL).tolist():
            self._refuse(row)
        over = np.flatnonzero(self.movers == JUST_OVER)
        if self._listeners:
            for row in over.tolist():
                self._finish(row)
        self.movers[over] = FINISHED

    def _refuse(self, row: int) -> None:
        """Raise the error that says why a game's answer is illegal."""
        self.game(row).step(self._answers[row])

    def _finish(self, row: int) -> None:
        """Tell those who want to know how a game ended."""
        game = self.game(row)
        for seat, entrant in enumerate(self._lineups[row].tolist()):
            if entrant in self._listeners:
                self._call(entrant, seat, "finish", game.view(seat), game.result())


def play_all(games: Games, given: Sequence[Any], keys: np.ndarray) -> np.ndarray:
    """Return a `SCORE` record for a copy of each game, played to its end."""
    agents, edition = agents_for(games, given), games.edition
    scores = np.empty(len(games), SCORE)
    for start in range(0, len(games), GAMES_TOGETHER):
        part = slice(start, start + GAMES_TOGETHER)
        states = states_of(games[part])
        _play_some(states, edition, agents, keys[part])
        scores[part] = score(states, edition)
    return scores


def _play_some(states: np.ndarray, edition: Edition, agents: Sequence[Any], keys: np.ndarray) -> None:
    if not all(map(can_share, agents)):
        for index, key in enumerate(keys.tolist()):
            play_out(game_in(states[index : index + 1], edition), agents, key)
        return
    lineups = np.tile(np.arange(len(agents)), (len(states), 1))
    Lockstep(states, edition, agents, lineups, keys).play()
