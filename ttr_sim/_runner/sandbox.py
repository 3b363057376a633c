"""Users' agents play in a child process, in a buffer that can still be read after that process has hung or died."""

import faulthandler
import shutil
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ttr_sim._core.layout import NONE
from ttr_sim._editions import Edition
from ttr_sim._runner.batches import BatchResult
from ttr_sim._runner.child import Child, ChildDied
from ttr_sim._runner.entrants import Entrant
from ttr_sim._runner.faults import NEEDS_NEW_PROCESS, OUT_OF_MEMORY, Fault
from ttr_sim._runner.job_player import JobPlayer
from ttr_sim._runner.jobs import JobBuffer
from ttr_sim._runner.shipping import FileBundle
from ttr_sim._runner.stopwatch import INTERRUPT, too_slow
from ttr_sim._support.errors import AgentError

GRACE_SECONDS = 1.0  # for a late agent to be interrupted from within, which keeps its traceback
_BUFFER, _CRASH = "buffer", "crash.txt"


class ProcessFault(Fault):
    """The process failed as a whole. The seat is the one that was thinking, or NONE."""


class _ChildPlayer:
    """A `JobPlayer` for a child process, which is built there by the first call."""

    def __init__(self, entrants: Sequence[Entrant], folder: Path, time_limit: float) -> None:
        self._entrants = entrants
        self._folder = folder
        self._time_limit = time_limit
        self._player: JobPlayer | None = None

    def __call__(self, edition: Edition, broken: int | None, together: bool = False) -> Any:
        if self._player is None:
            faulthandler.enable((self._folder / _CRASH).open("w"), all_threads=False)
            self._player = JobPlayer(self._entrants, JobBuffer(self._folder / _BUFFER), self._time_limit)
            self._player.guard.stopwatch.enforce()
        elif broken is not None:
            self._player.rebuild(broken)
        return self._player.play_together(edition) if together else self._player.play(edition)

    def close(self) -> None:
        """Tidy up after a parent that was killed."""
        shutil.rmtree(self._folder, ignore_errors=True)


class Sandbox:
    """Stands for a `JobPlayer` in a child process, which is replaced whenever an agent kills or blocks it."""

    def __init__(
        self, entrants: Sequence[Entrant], time_limit: float, bundle: FileBundle | None, spare: Child | None
    ) -> None:
        self._temporary = tempfile.TemporaryDirectory(prefix="ttr-sim-", ignore_cleanup_errors=True)
        self._folder = Path(self._temporary.name)
        self._place: dict[str, Any] = {}
        if bundle is not None:
            entrants, self._place = bundle.unpack(entrants, self._folder / "files")
        self._player = _ChildPlayer(entrants, self._folder, time_limit)
        self._time_limit = time_limit
        self._child = spare
        if spare is not None:
            spare.assign(self._player)
        self._lock = threading.Lock()
        self._closed = False
        self._broken: int | None = None  # the entrant to build afresh
        self.buffer = JobBuffer(self._folder / _BUFFER)

    def play(self, edition: Edition) -> None:
        """Play as `JobPlayer` does. Whoever fails is built afresh, and whoever is late takes its whole process with it.

        Raises:
            ProcessFault: If the process dies or runs out of memory, which may be the fault of an earlier call.
        """
        progress = self.buffer.progress
        if (child := self._ready_child()) is None:
            return
        broken, self._broken = self._broken, None
        try:
            child.call(edition, broken, watch=self._watch)
        except Fault as fault:
            self._broken = self.buffer.lineup()[fault.seat] if fault.cause == "error" else None
            if fault.cause in NEEDS_NEW_PROCESS:
                self._stop_child()
            if fault.cause == OUT_OF_MEMORY:
                raise ProcessFault(fault.seat, "error", fault.message, fault.traceback) from None
            raise
        except (ChildDied, MemoryError) as death:
            self._stop_child()
            raise ProcessFault(
                int(progress["timed_seat"]), "crash", str(death), self._crash_report()
            ) from None
        except AgentError:
            if broken is None:
                raise
            self._stop_child()  # it could not be built beside what is left of the old one

    def play_together(self, edition: Edition) -> BatchResult:
        """Play a batch as `JobPlayer` does. If the process hangs or dies, no job counts as played."""
        if (child := self._ready_child()) is None:
            return BatchResult()
        broken, self._broken = self._broken, None
        try:
            result = child.call(edition, broken, True, watch=self._watch)
        except (Fault, ChildDied, MemoryError, AgentError):
            result = BatchResult(broke_off=True)
        if result.broke_off:
            self._stop_child()
        return result

    def _ready_child(self) -> Child | None:
        with self._lock:
            if self._closed:
                return None
            self.buffer.progress["timed_seat"] = NONE
            self._child = self._child or Child(self._player, **self._place)
            return self._child

    def _watch(self) -> None:
        now = time.monotonic()
        seat = int(self.buffer.progress["timed_seat"])
        overdue = 0 if seat == NONE else now - self.buffer.progress["deadline"]
        if overdue > GRACE_SECONDS:
            self._stop_child()
            raise Fault(seat, "time", too_slow(self._time_limit))
        if overdue > 0 and INTERRUPT is not None and self._child is not None:
            self._child.send_signal(INTERRUPT)

    def _crash_report(self) -> str:
        with suppress(OSError):
            return (self._folder / _CRASH).read_text(errors="replace")
        return ""

    def _stop_child(self) -> None:
        child = self._child
        self._child = None
        if child is not None:
            child.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._stop_child()
            self._temporary.cleanup()
