"""A worker's side of a league: it has games played, and rules on agents that fail.

Users' agents play in a child process, on a desk that the referee can still read after that process has hung
or died. So a forfeit is handled alike on this machine and on a cluster.
"""

import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ttr_sim._core.layout import NONE, SCORE_COLUMNS
from ttr_sim._game import Game
from ttr_sim._result import score
from ttr_sim._seeds import to_word
from ttr_sim.league._batch import BY_FORFEIT, Batch, Forfeit, outcome_dtype
from ttr_sim.league._child import Child, ChildDied
from ttr_sim.league._plan import Plan
from ttr_sim.league._player import CRASH_FILE, INTERRUPT, Desk, Fault, Player, RemotePlayer
from ttr_sim.league._shipping import Parcel
from ttr_sim.league._workers import PerThread

GRACE_SECONDS = 1.0  # for a late agent to be interrupted from within, which keeps its traceback


class _Hung(Exception):
    pass


class Sandbox:
    """A `Player` in a child process, which is replaced whenever an agent kills or blocks it."""

    def __init__(self, plan: Plan, parcel: Parcel | None, spare: Child | None) -> None:
        self._temporary = tempfile.TemporaryDirectory(prefix="ttr-sim-", ignore_cleanup_errors=True)
        self._folder = Path(self._temporary.name)
        self._plan = plan
        self._place: dict[str, Any] = {}
        if parcel is not None:
            entrants, self._place = parcel.unpack(plan.entrants, self._folder / "files")
            self._plan = replace(plan, entrants=entrants)
        self._child = spare
        if spare is not None:
            spare.assign(RemotePlayer(plan, self._folder))
        self._lock, self._closed = threading.Lock(), False
        self.desk = Desk(self._folder)

    def play(self) -> Fault | None:
        sheet = self.desk.sheet
        with self._lock:
            if self._closed:
                return None
            sheet["thinker"][0] = NONE
            child = self._child = self._child or Child(RemotePlayer(self._plan, self._folder), **self._place)
        try:
            return child.call(watch=self._watch)
        except _Hung as hung:
            fault = Fault(hung.args[0], "time", self._plan.too_slow, "")
        except ChildDied as death:
            if sheet["thinker"][0] == NONE or self._closed:
                raise ChildDied(f"a worker stopped through no agent's fault: {death}") from None
            fault = Fault(int(sheet["thinker"][0]), "crash", str(death), self._last_words())
        child.close()
        self._child = None
        return fault

    def _watch(self) -> None:
        now, seat = time.monotonic(), int(self.desk.sheet["thinker"][0])
        overdue = 0 if seat == NONE else now - self.desk.sheet["deadline"][0]
        if overdue > GRACE_SECONDS:
            raise _Hung(seat)
        if overdue > 0 and INTERRUPT is not None and self._child is not None:
            self._child.send_signal(INTERRUPT)

    def _last_words(self) -> str:
        with suppress(OSError):
            return (self._folder / CRASH_FILE).read_text(errors="replace")
        return ""

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._child is not None:
                self._child.close()
            self._temporary.cleanup()


class Referee:
    """Plays one batch at a time."""

    def __init__(self, plan: Plan, parcel: Parcel | None = None, spare: Child | None = None) -> None:
        self._plan, self._closed = plan, False
        self._player: Player | Sandbox
        if all(entrant.suits_threads for entrant in plan.entrants):
            self._desk = Desk()
            self._player = Player(plan, self._desk)
        else:
            self._player = Sandbox(plan, parcel, spare)
            self._desk = self._player.desk

    def play(self, start: int, stop: int) -> Batch:
        began, sheet, plan = time.perf_counter(), self._desk.sheet, self._plan
        self._lay_out(start, stop)
        moves, forfeits = [np.empty(0, np.int16)], []
        while sheet["index"][0] < stop - start:
            if self._closed:
                raise InterruptedError("the run has ended")
            if fault := self._player.play():
                forfeits.append(self._rule_on(fault))
            if plan.keep_moves:
                moves.append(sheet["moves"][0, : sheet["used"][0]].copy())
            sheet["used"][0] = 0
        timings = np.concatenate([sheet["nanoseconds"], sheet["timed_moves"]])[:, : len(plan.entrants)].copy()
        batch = Batch(start, self._outcomes(start, stop, forfeits), timings, forfeits)
        if plan.keep_moves:
            batch.moves, batch.move_counts = (
                np.concatenate(moves),
                sheet["move_counts"][0, : len(batch)].copy(),
            )
        batch.seconds = time.perf_counter() - began
        return batch

    def _lay_out(self, start: int, stop: int) -> None:
        sheet, schedule = self._desk.sheet, self._plan.schedule
        sheet["seed"][0], sheet["players"][0] = to_word(self._plan.seed), schedule.players
        sheet["games_per_deal"][0] = schedule.games_per_deal
        sheet["first_game"][0], sheet["count"][0] = start, stop - start
        for name in ("index", "dealt", "used", "nanoseconds", "timed_moves"):
            sheet[name][0] = 0
        sheet["lineups"][0, : stop - start, : schedule.players] = schedule.lineups(start, stop)

    def _rule_on(self, fault: Fault) -> Forfeit:
        """Score the game as it stands, and move on to the next."""
        desk, edition = self._desk, self._plan.edition
        index = int(desk.sheet["index"][0])
        desk.scores[index] = score(desk.states, edition)[0]
        desk.sheet["index"][0], desk.sheet["dealt"][0] = index + 1, 0
        return Forfeit(
            game=int(desk.sheet["first_game"][0]) + index,
            agent=self._plan.labels[desk.sheet["lineups"][0, index, fault.seat]],
            position=Game._around(desk.states, edition).position(),
            _rng_state=desk.sheet["rng"][0].tolist(),
            **fault._asdict(),
        )

    def _outcomes(self, start: int, stop: int, forfeits: list[Forfeit]) -> np.ndarray:
        scores, seats = self._desk.scores[: stop - start], np.arange(self._plan.players)
        outcomes = np.zeros(len(scores), outcome_dtype(len(seats)))
        for column, name in enumerate(SCORE_COLUMNS):
            outcomes["points"][:, column] = scores[name][:, : len(seats)]
        outcomes["won"] = scores["winners"][:, None] >> seats & 1
        outcomes["turns"], outcomes["ended_by"], outcomes["forfeit"] = (
            scores["turns"],
            scores["ended_by"],
            NONE,
        )
        for forfeit in forfeits:
            outcome = outcomes[forfeit.game - start]
            outcome["won"], outcome["ended_by"] = seats != forfeit.seat, BY_FORFEIT
            outcome["forfeit"] = forfeit.seat
        return outcomes

    def close(self) -> None:
        self._closed = True
        if isinstance(self._player, Sandbox):
            self._player.close()
        else:
            self._player.stopped = True


class Referees:
    """The function that a league's workers call, with a range of games. Each thread has its own referee."""

    def __init__(self, plan: Plan, parcel: Parcel | None = None, spares: Sequence[Child] = ()) -> None:
        self._arguments, unused = (plan, parcel), iter(spares)
        self._referees = PerThread(lambda: Referee(plan, parcel, next(unused, None)))

    def __call__(self, games: tuple[int, int]) -> Batch:
        return self._referees.get().play(*games)

    def close(self) -> None:
        self._referees.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return Referees, self._arguments
