"""Playing the jobs on a desk. Kernels do what they can, and the agents that need Python are asked in turn."""

import traceback
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ttr_sim._core.layout import NONE
from ttr_sim._editions import Edition, actions_of, tables_of
from ttr_sim._game import Game
from ttr_sim._jit import NANOSECONDS, clock_address
from ttr_sim._runner import stopwatch, table
from ttr_sim._runner.desk import Desk
from ttr_sim._runner.entrants import Entrant
from ttr_sim._runner.playing import NEW_GAME, PYTHON_TO_MOVE, play_jobs
from ttr_sim._runner.stopwatch import OutOfTime, Stopwatch, too_slow
from ttr_sim._runner.table import Table, state_of
from ttr_sim._support.constants import MAX_SEATS
from ttr_sim._support.errors import IllegalActionError
from ttr_sim.agents._internal import SEAT, bot_addresses, bots_at, describe_failure, seat_records

_OWN_FILES = (__file__, stopwatch.__file__, table.__file__)


class Fault(Exception):
    """What a user's agent did wrong. The desk still has the game as it was."""

    def __init__(self, seat: int, cause: str, message: str, traceback: str = "") -> None:
        super().__init__(seat, cause, message, traceback)


class _TimedTable(Table):
    """The table of the job in progress. What a user's agent does wrong is raised as a `Fault`."""

    def __init__(self, dealer: "Dealer") -> None:
        self._lineup = dealer.desk.lineup()
        self._dealer = dealer
        super().__init__([dealer.agents[entrant] for entrant in self._lineup], dealer.seats)

    def _is_trusted(self, seat: int) -> bool:
        return self._dealer.entrants[self._lineup[seat]].built_in is not None

    def call(self, seat: int, method: Callable[..., Any], *arguments: Any) -> Any:
        ledger, watch = self._dealer.desk.columns, self._dealer.stopwatch
        trusted = self._is_trusted(seat)
        ledger["rng"][0] = state_of(arguments[-1]) if arguments else 0
        try:
            try:
                watch.start(NONE if trusted else seat)
                answer = method(*arguments)
            finally:
                seconds = watch.stop()
                ledger["nanoseconds"][0, self._lineup[seat]] += int(seconds * NANOSECONDS)
        except OutOfTime as error:
            raise Fault(seat, "time", too_slow(watch.limit), _traceback(error)) from None
        except BaseException as error:
            if trusted:
                raise
            raise Fault(seat, "error", describe_failure(error), _traceback(error)) from None
        if seconds > watch.limit and not trusted:
            raise Fault(seat, "time", too_slow(watch.limit))
        return answer

    def move(self, game: Game) -> None:
        seat = game.seat
        desk = self._dealer.desk
        desk.columns["timed_moves"][0, self._lineup[seat]] += 1
        answer = self.ask(game)
        try:
            action = actions_of(game.edition).number(answer)
            game.step(action)
        except IllegalActionError as error:
            if self._is_trusted(seat):
                raise
            raise Fault(
                seat, "illegal_action", str(error), "".join(traceback.format_exception_only(error))
            ) from None
        desk.note_move(action)


def _traceback(error: BaseException) -> str:
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if frame.filename not in _OWN_FILES]
    return "".join(report.format())


class Dealer:
    """One worker's agents, at its desk."""

    def __init__(self, entrants: Sequence[Entrant], desk: Desk, time_limit: float) -> None:
        self.entrants = entrants
        self.desk = desk
        self.agents = [entrant.build() for entrant in entrants]
        self.seats = np.zeros(MAX_SEATS, SEAT)
        self.stopwatch = Stopwatch(desk, time_limit)
        self._closed = False
        desk.ledger["clock"] = clock_address()

    def play(self, edition: Edition) -> None:
        """Play until the jobs are done or the desk has no room for moves.

        Raises:
            Fault: If a user's agent fails.
        """
        desk = self.desk
        records = seat_records(self.agents, edition)
        arrays = desk.ledgers, desk.jobs, desk.states, desk.scores, tables_of(edition), records, self.seats
        bots = bot_addresses(bots_at(records))
        while not self._closed:
            status = play_jobs(*arrays, bots)
            if status == NEW_GAME:
                self._game = desk.game(edition)
                self._table = _TimedTable(self)
                self._table.reset()
            elif status == PYTHON_TO_MOVE:
                self._table.move(self._game)
            else:
                break

    def close(self) -> None:
        self._closed = True
