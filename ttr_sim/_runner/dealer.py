"""Playing the jobs on a desk. Kernels do what they can, and the agents that need Python are asked in turn."""

import gc
import mmap
import traceback
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ttr_sim._core.layout import NONE
from ttr_sim._editions import Edition, actions_of, tables_of
from ttr_sim._game import Game
from ttr_sim._jit import NANOSECONDS, clock_address
from ttr_sim._runner import stopwatch, table
from ttr_sim._runner.desk import Desk
from ttr_sim._runner.entrants import Entrant
from ttr_sim._runner.playing import GAME_OVER, NEW_GAME, PYTHON_TO_MOVE, play_jobs
from ttr_sim._runner.stopwatch import OutOfTime, Stopwatch, too_slow
from ttr_sim._runner.table import Table, state_of
from ttr_sim._support.constants import MAX_SEATS
from ttr_sim._support.errors import IllegalActionError
from ttr_sim.agents._internal import (
    SEAT,
    ProgramError,
    bot_addresses,
    bots_at,
    describe_failure,
    seat_records,
)

OUT_OF_MEMORY = "memory"  # a cause that the sandbox looks into
_OWN_FILES = (__file__, stopwatch.__file__, table.__file__)


class Fault(Exception):
    """What a user's agent did wrong. The desk still has the game as it was."""

    def __init__(self, seat: int, cause: str, message: str, traceback: str = "") -> None:
        super().__init__(seat, cause, message, traceback)


class _TimedTable(Table):
    """The table of the job in progress. What a user's agent does wrong is raised as a `Fault`."""

    def __init__(self, dealer: "Dealer", edition: Edition) -> None:
        self._edition = edition
        self._lineup = dealer.desk.lineup()
        self._dealer = dealer
        super().__init__([dealer.agents[entrant] for entrant in self._lineup], dealer.seats)

    def _is_trusted(self, seat: int) -> bool:
        return self._dealer.entrants[self._lineup[seat]].built_in is not None

    def call(self, seat: int, name: str, *arguments: Any) -> Any:
        ledger, watch = self._dealer.desk.columns, self._dealer.stopwatch
        trusted = self._is_trusted(seat)
        ledger["rng"][0] = state_of(arguments[-1]) if name == "act" else 0
        size = memory_size() if ledger["weighing"][0] else 0
        try:
            try:
                watch.start(NONE if trusted else seat)
                answer = super().call(seat, name, *arguments)
                if name == "act" and type(answer) is not int:  # reading it may run the agent's code
                    answer = self._read(answer)
            finally:
                seconds = watch.stop()
                ledger["nanoseconds"][0, self._lineup[seat]] += int(seconds * NANOSECONDS)
        except BaseException as error:
            if trusted:
                raise
            raise _fault_for(seat, error, watch.limit) from None
        if size:
            growth = memory_size() - size
            ledger["growth"][0, seat] += growth
            ledger["greatest_growth"][0, seat] = max(growth, ledger["greatest_growth"][0, seat])
        if seconds > watch.limit and not trusted:
            raise Fault(seat, "time", too_slow(watch.limit))
        return answer

    def _read(self, answer: Any) -> int | IllegalActionError:
        try:
            return actions_of(self._edition).number(answer)
        except IllegalActionError as error:
            return error

    def move(self, game: Game) -> None:
        seat = game.seat
        desk = self._dealer.desk
        desk.columns["timed_moves"][0, self._lineup[seat]] += 1
        answer = self.ask(game)
        try:
            if isinstance(answer, IllegalActionError):
                raise answer
            game.step(answer)
        except IllegalActionError as error:
            if self._is_trusted(seat):
                raise
            raise Fault(
                seat, "illegal_action", str(error), "".join(traceback.format_exception_only(error))
            ) from None
        desk.note_move(answer)


def _fault_for(seat: int, error: BaseException, time_limit: float) -> Fault:
    if isinstance(error, OutOfTime):
        return Fault(seat, "time", too_slow(time_limit), _traceback(error))
    if isinstance(error, ProgramError):
        return Fault(seat, error.cause, str(error))
    cause = OUT_OF_MEMORY if isinstance(error, MemoryError) else "error"
    return Fault(seat, cause, describe_failure(error), _traceback(error))


def memory_size() -> int:
    """This process's, in bytes, or 0 where the system does not tell."""
    with suppress(OSError):
        return int(Path("/proc/self/statm").read_text().split()[0]) * mmap.PAGESIZE
    return 0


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
                self._table = _TimedTable(self, edition)
                self._table.reset()
            elif status == PYTHON_TO_MOVE:
                self._table.move(self._game)
            elif status == GAME_OVER:
                self._table.finish(self._game)
            else:
                break

    def rebuild(self, entrant: int) -> None:
        """Replace an agent that was cut off in the middle of a call. The old one lets go of its things first."""
        self.agents[entrant] = None
        del self._table
        gc.collect(1)
        self.agents[entrant] = self.entrants[entrant].build()

    def close(self) -> None:
        self._closed = True
