"""Users' agents play in a child process, on a desk that can still be read after that process has hung or died."""

import faulthandler
import shutil
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ttr_sim._core.layout import NONE
from ttr_sim._editions import Edition
from ttr_sim._runner.child import Child, ChildDied
from ttr_sim._runner.dealer import OUT_OF_MEMORY, Dealer, Fault
from ttr_sim._runner.desk import Desk
from ttr_sim._runner.entrants import Entrant
from ttr_sim._runner.shipping import Parcel
from ttr_sim._runner.stopwatch import INTERRUPT, too_slow
from ttr_sim._support.errors import AgentError

GRACE_SECONDS = 1.0  # for a late agent to be interrupted from within, which keeps its traceback
_DESK, _CRASH = "desk", "crash.txt"


class Collapse(Fault):
    """The process failed as a whole. The seat is the one that was thinking, or NONE."""


class _DealerApart:
    """A `Dealer` for a child process, which is built there by the first call."""

    def __init__(self, entrants: Sequence[Entrant], folder: Path, time_limit: float) -> None:
        self._entrants = entrants
        self._folder = folder
        self._time_limit = time_limit
        self._dealer: Dealer | None = None

    def __call__(self, edition: Edition, spoilt: int | None, together: bool = False) -> Any:
        if self._dealer is None:
            faulthandler.enable((self._folder / _CRASH).open("w"), all_threads=False)
            self._dealer = Dealer(self._entrants, Desk(self._folder / _DESK), self._time_limit)
            self._dealer.stopwatch.enforce()
        elif spoilt is not None:
            self._dealer.rebuild(spoilt)
        return self._dealer.play_together(edition) if together else self._dealer.play(edition)

    def close(self) -> None:
        """Tidy up after a parent that was killed."""
        shutil.rmtree(self._folder, ignore_errors=True)


class Sandbox:
    """Stands for a `Dealer` in a child process, which is replaced whenever an agent kills or blocks it."""

    def __init__(
        self, entrants: Sequence[Entrant], time_limit: float, parcel: Parcel | None, spare: Child | None
    ) -> None:
        self._temporary = tempfile.TemporaryDirectory(prefix="ttr-sim-", ignore_cleanup_errors=True)
        self._folder = Path(self._temporary.name)
        self._place: dict[str, Any] = {}
        if parcel is not None:
            entrants, self._place = parcel.unpack(entrants, self._folder / "files")
        self._dealer = _DealerApart(entrants, self._folder, time_limit)
        self._time_limit = time_limit
        self._child = spare
        if spare is not None:
            spare.assign(self._dealer)
        self._lock = threading.Lock()
        self._closed = False
        self._spoilt: int | None = None  # the entrant to build afresh
        self.desk = Desk(self._folder / _DESK)

    def play(self, edition: Edition) -> None:
        """As `Dealer.play`. Whoever fails is built afresh, and whoever is late takes its whole process with it.

        Raises:
            Collapse: If the process dies or runs out of memory, which may be the fault of an earlier call.
        """
        ledger = self.desk.ledger
        if (child := self._ready_child()) is None:
            return
        spoilt, self._spoilt = self._spoilt, None
        try:
            child.call(edition, spoilt, watch=self._watch)
        except Fault as fault:
            seat, cause, message, traceback = fault.args
            self._spoilt = self.desk.lineup()[seat] if cause == "error" else None
            if cause in ("time", OUT_OF_MEMORY):
                self._dismiss()
            if cause == OUT_OF_MEMORY:
                raise Collapse(seat, "error", message, traceback) from None
            raise
        except (ChildDied, MemoryError) as death:
            self._dismiss()
            raise Collapse(int(ledger["thinker"]), "crash", str(death), self._last_words()) from None
        except AgentError:
            if spoilt is None:
                raise
            self._dismiss()  # it could not be built beside what is left of the old one

    def play_together(self, edition: Edition) -> list[np.ndarray]:
        """As `Dealer.play_together`. If the process hangs or dies, all the jobs are left to be played one by one."""
        if (child := self._ready_child()) is None:
            return []
        spoilt, self._spoilt = self._spoilt, None
        try:
            return child.call(edition, spoilt, True, watch=self._watch)
        except (Fault, ChildDied, MemoryError, AgentError):
            self._dismiss()
            self.desk.jobs["done"] = False
            return []

    def _ready_child(self) -> Child | None:
        with self._lock:
            if self._closed:
                return None
            self.desk.ledger["thinker"] = NONE
            self._child = self._child or Child(self._dealer, **self._place)
            return self._child

    def _watch(self) -> None:
        now = time.monotonic()
        seat = int(self.desk.ledger["thinker"])
        overdue = 0 if seat == NONE else now - self.desk.ledger["deadline"]
        if overdue > GRACE_SECONDS:
            self._dismiss()
            raise Fault(seat, "time", too_slow(self._time_limit))
        if overdue > 0 and INTERRUPT is not None and self._child is not None:
            self._child.send_signal(INTERRUPT)

    def _last_words(self) -> str:
        with suppress(OSError):
            return (self._folder / _CRASH).read_text(errors="replace")
        return ""

    def _dismiss(self) -> None:
        child = self._child
        self._child = None
        if child is not None:
            child.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._dismiss()
            self._temporary.cleanup()
