"""Keeping users' agents to time. The time that Numba spends compiling is not charged to them."""

import math
import signal
import time

from ttr_sim._core.layout import NONE
from ttr_sim._jit import watch_compiler
from ttr_sim._runner.jobs import JobBuffer
from ttr_sim.agents._internal import Program

HANG_SECONDS = 60.0  # for a move, when no limit is given
INTERRUPT = getattr(signal, "SIGUSR2", None)  # agents may want SIGALRM for themselves


class OutOfTime(BaseException):
    """Raised inside an agent, past its `except Exception`."""


class Stopwatch:
    """Times one call after another. The buffer shows who is thinking, and until when it may."""

    def __init__(self, buffer: JobBuffer) -> None:
        self._timed_seat, self._deadline = buffer.fields["timed_seat"], buffer.fields["deadline"]
        self._limit = self._began = self._paused_at = 0.0
        self._pauses = 0

    def enforce(self) -> None:
        """Make this the process's only stopwatch. It pauses while anything compiles or starts, and obeys a watchdog."""
        watch_compiler(self._pause, self._resume)
        Program.while_starting = self._pause, self._resume
        if INTERRUPT is not None:
            signal.signal(INTERRUPT, self._interrupt)

    def start(self, timed_seat: int, limit: float) -> None:
        self._limit = limit
        self._began = time.monotonic()
        self._deadline[0] = self._began + limit
        self._timed_seat[0] = timed_seat

    def stop(self) -> float:
        self._timed_seat[0] = NONE
        return time.monotonic() - self._began

    def _pause(self) -> None:
        self._pauses += 1
        if self._pauses == 1:
            self._paused_at = time.monotonic()
            self._deadline[0] = math.inf

    def _resume(self) -> None:
        self._pauses -= 1
        if self._pauses == 0:
            self._began += time.monotonic() - max(self._paused_at, self._began)
            self._deadline[0] = self._began + self._limit

    def _interrupt(self, *_: object) -> None:
        if self._timed_seat[0] != NONE and time.monotonic() > self._deadline[0]:
            raise OutOfTime


def too_slow(limit: float) -> str:
    return f"it took over {limit:g} s to answer"
