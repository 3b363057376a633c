"""Playing a batch of games on a desk, with the agents that need Python asked in their turn."""

import faulthandler
import mmap
import shutil
import signal
import threading
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numba.core import event

from ttr_sim._core.layout import NONE, SCORE, STATE
from ttr_sim._errors import IllegalActionError
from ttr_sim._game import Game, View
from ttr_sim.agents._specs import describe_failure
from ttr_sim.agents._table import generator_for, seat_records
from ttr_sim.league import _kernel
from ttr_sim.league._kernel import MAX_BATCH, NANOSECONDS, SHEET
from ttr_sim.league._plan import Plan

DESK_FILE, CRASH_FILE = "desk", "crash.txt"
INTERRUPT = getattr(signal, "SIGUSR2", None)  # agents may want SIGALRM for themselves
_ALIGNMENT = 64
_LAYOUT = ((SHEET, 1), (STATE, 1), (SCORE, MAX_BATCH))
_SIZES = [-(-dtype.itemsize * count // _ALIGNMENT) * _ALIGNMENT for dtype, count in _LAYOUT]


class Desk:
    """The arrays that a batch is played in. In a file in `folder`, they outlast the process that plays."""

    def __init__(self, folder: Path | None = None) -> None:
        if folder is None:
            memory = mmap.mmap(-1, sum(_SIZES))
        else:
            with (folder / DESK_FILE).open("a+b") as file:
                file.write(bytes(sum(_SIZES) - file.tell()))  # so that a full disk fails now
                file.flush()
                memory = mmap.mmap(file.fileno(), 0)
        self.sheets, self.states, self.scores = (
            np.frombuffer(memory, dtype, count, sum(_SIZES[:place]))
            for place, (dtype, count) in enumerate(_LAYOUT)
        )
        self.sheet = {name: self.sheets[name] for name in SHEET.names or ()}  # quicker than the record


class Fault(NamedTuple):
    """What a user's agent did wrong. The desk still has the game as it was."""

    seat: int
    cause: str
    message: str
    traceback: str


class _OutOfTime(BaseException):
    """Raised inside an agent, past its `except Exception`."""


class _Compiling(event.Listener, threading.local):
    """Counts the time that each thread spends in Numba's compiler, which is not charged to an agent."""

    depth, began, seconds = 0, 0.0, 0.0
    notify_player: Callable[[], None] | None = None

    def on_start(self, _: Any) -> None:
        self.depth += 1
        if self.depth == 1:
            self.began = time.monotonic()
            self._changed()

    def on_end(self, _: Any) -> None:
        self.depth -= 1
        if self.depth == 0:
            self.seconds += time.monotonic() - self.began
            self._changed()

    def _changed(self) -> None:
        if self.notify_player:
            self.notify_player()


_compiling = _Compiling()
event.register("numba:compiler_lock", _compiling)


class Player:
    """One worker's agents. With `folder`, it is alone in its process and users' agents are kept to time."""

    def __init__(self, plan: Plan, desk: Desk, folder: Path | None = None) -> None:
        self.stopped = False
        self._plan, self._desk, self._sheet = plan, desk, desk.sheet
        self._agents = [entrant.build() for entrant in plan.entrants]
        self._seats = seat_records(self._agents, plan.edition)
        self._game = Game._around(desk.states, plan.edition)
        self._lineup: list[int] = []
        self._rngs: dict[int, np.random.Generator] = {}
        self._began = 0.0
        self._clock = _kernel.clock_address()
        if folder is not None:
            faulthandler.enable((folder / CRASH_FILE).open("w"), all_threads=False)
            _compiling.notify_player = self._set_deadline
            if INTERRUPT is not None:
                signal.signal(INTERRUPT, self._check_deadline)

    def play(self) -> Fault | None:
        """Play until the batch is done, the desk has no room for moves, or a user's agent fails."""
        desk, rules = self._desk, self._plan.edition._tables
        while not self.stopped:
            status = _kernel.play_sheet(
                desk.sheets, desk.states, rules, self._seats, desk.scores, self._clock
            )
            if status in (_kernel.DONE, _kernel.FULL):
                break
            if fault := self._reset_agents() if status == _kernel.NEW_GAME else self._move():
                return fault
        return None

    def _reset_agents(self) -> Fault | None:
        self._lineup = self._sheet["lineups"][0, self._sheet["index"][0], : self._plan.players].tolist()
        self._rngs.clear()
        self._sheet["rng"][0] = 0
        for seat, agent in enumerate(self._lineup):
            reset = getattr(self._agents[agent], "reset", None)
            if reset is not None and (fault := self._call(seat, reset)[1]):
                return fault
        return None

    def _move(self) -> Fault | None:
        game, sheet = self._game, self._sheet
        seat = game.seat
        agent = self._lineup[seat]
        if seat not in self._rngs:
            self._rngs[seat] = generator_for(self._seats[agent])
        view, state = View(game._states, 0, game.edition, seat), self._rngs[seat].bit_generator.state
        sheet["rng"][0, :4], sheet["rng"][0, 4:] = (
            state["state"]["state"],
            (state["has_uint32"], state["uinteger"]),
        )
        answer, fault = self._call(seat, self._agents[agent].act, view, self._rngs[seat])
        sheet["timed_moves"][0, agent] += 1
        if fault:
            return fault
        try:
            action = game.edition._actions.number(answer)
            game.step(action)
        except IllegalActionError as error:
            if self._plan.entrants[agent].built_in:
                raise
            return Fault(seat, "illegal_action", str(error), "".join(traceback.format_exception_only(error)))
        sheet["moves"][0, sheet["used"][0]] = action
        sheet["used"][0] += 1
        sheet["move_counts"][0, sheet["index"][0]] += 1
        return None

    def _call(self, seat: int, method: Callable[..., Any], *args: Any) -> tuple[Any, Fault | None]:
        agent, answer, fault = self._lineup[seat], None, None
        trusted = self._plan.entrants[agent].built_in
        self._began = time.monotonic() - _compiling.seconds
        try:
            try:
                self._set_deadline()
                self._sheet["thinker"][0] = NONE if trusted else seat
                answer = method(*args)
            finally:
                self._sheet["thinker"][0] = NONE
        except BaseException as error:
            if trusted:
                raise
            late = isinstance(error, _OutOfTime)
            message = self._plan.too_slow if late else describe_failure(error)
            fault = Fault(seat, "time" if late else "error", message, _traceback(error))
        seconds = time.monotonic() - _compiling.seconds - self._began
        self._sheet["nanoseconds"][0, agent] += int(seconds * NANOSECONDS)
        if seconds > self._plan.time_limit and not trusted and not fault:
            fault = Fault(seat, "time", self._plan.too_slow, "")
        return answer, fault

    def _set_deadline(self) -> None:
        due = self._began + _compiling.seconds + self._plan.time_limit
        self._sheet["deadline"][0] = np.inf if _compiling.depth else due

    def _check_deadline(self, *_: object) -> None:
        if self._sheet["thinker"][0] != NONE and time.monotonic() > self._sheet["deadline"][0]:
            raise _OutOfTime(self._plan.too_slow)


def _traceback(error: BaseException) -> str:
    """Without this module's frames."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if frame.filename != __file__]
    return "".join(report.format())


class RemotePlayer:
    """A `Player` for a child process, which is built there by the first call."""

    def __init__(self, plan: Plan, folder: Path) -> None:
        self._plan, self._folder = plan, folder
        self._player: Player | None = None

    def __call__(self) -> Fault | None:
        if self._player is None:
            self._player = Player(self._plan, Desk(self._folder), self._folder)
        return self._player.play()

    def close(self) -> None:
        """Tidy up after a parent that was killed."""
        shutil.rmtree(self._folder, ignore_errors=True)
