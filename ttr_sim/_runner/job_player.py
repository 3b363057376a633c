"""Playing the jobs on a buffer. Kernels do what they can, and the agents that need Python are asked in turn."""

import gc
import mmap
import traceback
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ttr_sim._core import calls
from ttr_sim._core.layout import NONE, STATE
from ttr_sim._editions import Edition, actions_of, tables_of
from ttr_sim._game import Game, score
from ttr_sim._jit import NANOSECONDS, clock_address
from ttr_sim._runner import stopwatch, table
from ttr_sim._runner.entrants import Entrant
from ttr_sim._runner.examining import first_agent
from ttr_sim._runner.jobs import JobBuffer
from ttr_sim._runner.lockstep import Lockstep, fit_for_lockstep
from ttr_sim._runner.playing import GAME_OVER, NEW_GAME, PYTHON_TO_MOVE, play_jobs
from ttr_sim._runner.stopwatch import HANG_SECONDS, OutOfTime, Stopwatch, too_slow
from ttr_sim._runner.table import ALONE, Table, call_agent, state_of
from ttr_sim._support.cli import show_warning
from ttr_sim._support.constants import MAX_SEATS
from ttr_sim._support.errors import AgentError, IllegalActionError
from ttr_sim.agents._internal import (
    SEAT,
    ProgramError,
    WrongAnswersError,
    bot_addresses,
    bots_at,
    describe_failure,
    is_batched,
    seat_records,
)

MOVES_IN_LOCKSTEP = 2048  # a longer game is played by itself
OUT_OF_MEMORY = "memory"  # a cause that the sandbox looks into
_OWN_FILES = (__file__, stopwatch.__file__, table.__file__)


class Fault(Exception):
    """What a user's agent did wrong. The buffer still has the game as it was."""

    def __init__(self, seat: int, cause: str, message: str, traceback: str = "") -> None:
        super().__init__(seat, cause, message, traceback)


class _TimedTable(Table):
    """The table of the job in progress. What a user's agent does wrong is raised as a `Fault`."""

    def __init__(self, player: "JobPlayer", edition: Edition) -> None:
        self._edition = edition
        self._lineup = player.buffer.lineup()
        self._player = player
        super().__init__([player.agents[entrant] for entrant in self._lineup], player.seats)

    def _is_trusted(self, seat: int) -> bool:
        return self._player.entrants[self._lineup[seat]].built_in is not None

    def call(self, seat: int, name: str, *arguments: Any) -> Any:
        progress, watch = self._player.buffer.fields, self._player.stopwatch
        trusted = self._is_trusted(seat)
        progress["rng"][0] = state_of(arguments[-1]) if name in ("act", ALONE) else 0
        size = memory_size() if progress["tracks_memory"][0] else 0
        try:
            try:
                watch.start(NONE if trusted else seat)
                answer = super().call(seat, name, *arguments)
                if name == "act" and type(answer) is not int:  # reading it may run the agent's code
                    answer = self._read(answer)
            finally:
                seconds = watch.stop()
                progress["nanoseconds"][0, self._lineup[seat]] += int(seconds * NANOSECONDS)
        except BaseException as error:
            if trusted:
                raise
            raise _fault_for(seat, error, watch.limit) from None
        if size:
            growth = memory_size() - size
            progress["growth"][0, seat] += growth
            progress["greatest_growth"][0, seat] = max(growth, progress["greatest_growth"][0, seat])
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
        buffer = self._player.buffer
        buffer.fields["timed_moves"][0, self._lineup[seat]] += 1
        answer = self.ask(game, ALONE if is_batched(self.agents[seat]) else "act")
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
        buffer.note_move(answer)


def _fault_for(seat: int, error: BaseException, time_limit: float) -> Fault:
    if isinstance(error, OutOfTime):
        return Fault(seat, "time", too_slow(time_limit), _traceback(error))
    if isinstance(error, ProgramError):
        return Fault(seat, error.cause, str(error))
    if isinstance(error, WrongAnswersError):
        return Fault(seat, "illegal_action", str(error))
    cause = OUT_OF_MEMORY if isinstance(error, MemoryError) else "error"
    return Fault(seat, cause, describe_failure(error), _traceback(error))


@lru_cache
def _say_once(message: str) -> None:
    """A worker's warnings reach no filter of the caller's, so this is just a line."""
    show_warning(message)


def memory_size() -> int:
    """This process's, in bytes, or 0 where the system does not tell."""
    with suppress(OSError):
        return int(Path("/proc/self/statm").read_text().split()[0]) * mmap.PAGESIZE
    return 0


def _traceback(error: BaseException) -> str:
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if frame.filename not in _OWN_FILES]
    return "".join(report.format())


class JobPlayer:
    """One worker's agents, at its buffer."""

    def __init__(self, entrants: Sequence[Entrant], buffer: JobBuffer, time_limit: float) -> None:
        self.entrants = entrants
        self.buffer = buffer
        self.agents = list(map(first_agent, entrants))
        self.seats = np.zeros(MAX_SEATS, SEAT)
        self.stopwatch = Stopwatch(buffer, time_limit)
        self._closed = False
        buffer.progress["clock"] = clock_address()

    def play(self, edition: Edition) -> None:
        """Play until the jobs are done or the buffer has no room for moves.

        Raises:
            Fault: If a user's agent fails.
        """
        buffer = self.buffer
        records = seat_records(self.agents, edition)
        arrays = (
            buffer.progress_array,
            buffer.jobs,
            buffer.states,
            buffer.scores,
            tables_of(edition),
            records,
            self.seats,
        )
        bots = bot_addresses(bots_at(records))
        while not self._closed:
            status = play_jobs(*arrays, bots)
            if status == NEW_GAME:
                self._game = buffer.game(edition)
                self._table = _TimedTable(self, edition)
                self._table.reset()
            elif status == PYTHON_TO_MOVE:
                self._table.move(self._game)
            elif status == GAME_OVER:
                self._table.finish(self._game)
            else:
                break

    def play_together(self, edition: Edition) -> list[np.ndarray]:
        """Play at once the jobs that seat only batched agents and kernels. Returns each job's moves.

        The jobs that end are scored and marked `done`. The others are left as they were, to be played one by one.
        """
        buffer, progress = self.buffer, self.buffer.progress
        jobs, players = buffer.jobs[: progress["job_count"]], int(progress["players"])
        lineups = jobs["lineup"][:, :players]
        chosen = np.flatnonzero(fit_for_lockstep(self.agents, lineups))
        states = np.empty(len(chosen), STATE)
        if progress["set_up"]:
            calls.copy_games(buffer.states, chosen, states)
        else:
            calls.deal_games(
                states, tables_of(edition), players, np.arange(len(chosen)), jobs["seed"][chosen]
            )
        lockstep = Lockstep(
            states,
            edition,
            self.agents,
            lineups[chosen],
            jobs["key"][chosen],
            self._call_in_time,
            MOVES_IN_LOCKSTEP,
        )
        try:
            lockstep.play()
        except Exception as error:
            _say_once(f"a batch failed, so its games are played one by one: {describe_failure(error)}")
        moves = [np.empty(0, np.int16)] * len(jobs)
        for place in lockstep.finished():
            moves[chosen[place]] = lockstep.moves_of(place)
            if progress["set_up"]:
                calls.copy_game(states, place, buffer.states, int(chosen[place]))
        buffer.scores[chosen] = score(states, edition)
        jobs["done"][chosen[lockstep.finished()]] = True
        return moves

    def _call_in_time(self, entrant: int, name: str, *arguments: Any) -> Any:
        """A batch has the time of all its moves together, up to a minute."""
        progress, watch = self.buffer.fields, self.stopwatch
        moves = len(arguments[0]) if name == "act_batch" else 0
        limit = watch.limit
        watch.limit = max(limit, min(moves * limit, HANG_SECONDS))
        try:
            watch.start(0)
            return call_agent(self.agents[entrant], name, *arguments)
        except (OutOfTime, SystemExit, KeyboardInterrupt) as error:
            raise AgentError(
                too_slow(watch.limit) if isinstance(error, OutOfTime) else describe_failure(error)
            ) from None
        finally:
            progress["nanoseconds"][0, entrant] += int(watch.stop() * NANOSECONDS)
            progress["timed_moves"][0, entrant] += moves
            watch.limit = limit

    def rebuild(self, entrant: int) -> None:
        """Replace an agent that was cut off in the middle of a call. The old one lets go of its things first."""
        self.agents[entrant] = None
        del self._table
        gc.collect(1)
        self.agents[entrant] = self.entrants[entrant].build()

    def close(self) -> None:
        self._closed = True
