"""Playing a worker's jobs side by side for its batched agents, so that a fault costs only its own game."""

from collections.abc import Mapping
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from ttr_sim._core import calls
from ttr_sim._core.layout import STATE
from ttr_sim._editions import Edition, tables_of
from ttr_sim._game import Views, score
from ttr_sim._runner.faults import NEEDS_NEW_PROCESS, Failure, Fault, forfeit, illegal_action
from ttr_sim._runner.guard import Guard, read_actions
from ttr_sim._runner.jobs import RNG_WORDS, JobBuffer
from ttr_sim._runner.lockstep import FINISHED, Generators, Lockstep, fit_for_lockstep
from ttr_sim._runner.table import Table, state_of
from ttr_sim._support.cli import show_warning
from ttr_sim._support.errors import AgentError, IllegalActionError


class BatchResult(NamedTuple):
    """The jobs that were played side by side to their ends. Their scores are in the buffer.

    Attributes:
        moves: By job.
        broke_off: Whether a fault left other jobs unfinished, and the process unfit to go on.
    """

    moves: Mapping[int, np.ndarray] = {}
    failures: tuple[Failure, ...] = ()
    broke_off: bool = False


def play_together(guard: Guard, buffer: JobBuffer, edition: Edition) -> BatchResult:
    """Play at once the buffer's jobs that suit it. Those that do not end are left as they were."""
    progress = buffer.progress
    jobs = buffer.jobs[: progress["job_count"]]
    lineups = jobs["lineup"][:, : progress["players"]]
    chosen = np.flatnonzero(fit_for_lockstep(guard.agents, lineups))
    states = _first_states(buffer, chosen, edition)
    lockstep = _GuardedLockstep(guard, states, edition, lineups[chosen], jobs["key"][chosen])
    broke_off = False
    try:
        lockstep.play()
    except (Fault, AgentError) as error:
        cause = error.message if isinstance(error, Fault) else error
        _say_once(f"a batch failed, so its unfinished games are played again one by one: {cause}")
        broke_off = True

    rows = np.flatnonzero(lockstep.movers == FINISHED).tolist()
    buffer.scores[chosen] = score(states, edition)
    if progress["set_up"]:
        for row in rows:
            calls.copy_game(states, row, buffer.states, int(chosen[row]))
    failures = tuple(
        forfeit(int(chosen[row]), lockstep.game(row), fault, rng_state, buffer.scores)
        for row, (fault, rng_state) in lockstep.faults.items()
    )
    return BatchResult({int(chosen[row]): lockstep.moves_of(row) for row in rows}, failures, broke_off)


def _first_states(buffer: JobBuffer, chosen: np.ndarray, edition: Edition) -> np.ndarray:
    """Return copies of some jobs' games, before their first moves."""
    states = np.empty(len(chosen), STATE)
    if buffer.progress["set_up"]:
        calls.copy_games(buffer.states, chosen, states)
    else:
        players, seeds = int(buffer.progress["players"]), buffer.jobs["seed"][chosen]
        calls.deal_games(states, tables_of(edition), players, np.arange(len(chosen)), seeds)
    return states


class _GuardedLockstep(Lockstep):
    """Ends a game where it stands if an agent fails in it, and plays on in the others.

    `play` raises a `Fault` if it is no one game's, or leaves the process unfit to go on.

    Attributes:
        faults: By row, what ended a game, and the state of the agent's generator as it was called.
    """

    def __init__(
        self, guard: Guard, states: np.ndarray, edition: Edition, lineups: np.ndarray, keys: np.ndarray
    ) -> None:
        super().__init__(states, edition, guard.agents, lineups, keys)
        self._guard = guard
        self.faults: dict[int, tuple[Fault, list[int]]] = {}
        self._rngs_before: dict[
            int, Mapping[str, Any]
        ] = {}  # by row, of those that were handed out in this round

    def _call(self, entrant: int, seat: int, name: str, *arguments: Any) -> Any:
        return self._guard.call(entrant, seat, name, *arguments, moves=int(name == "act"))

    def _play_round(self) -> None:
        self._rngs_before.clear()
        super()._play_round()

    def _table_at(self, row: int) -> Table:
        if row not in self._rngs_before:
            self._rngs_before[row] = self._movers_rng(row).bit_generator.state
        return super()._table_at(row)

    def _movers_rng(self, row: int) -> np.random.Generator:
        return super()._table_at(row).rng(int(self._states["seat"][row]))

    def _rewind_rng(self, row: int) -> None:
        if row in self._rngs_before:
            self._movers_rng(row).bit_generator.state = self._rngs_before[row]

    def _ask_batch(self, entrant: int, rows: np.ndarray) -> None:
        """Ask about some games. If the call as a whole fails, ask about each alone, to find whose fault it is."""
        try:
            super()._ask_batch(entrant, rows)
            return
        except Fault as raised:
            fault = _without_frames(raised)
        self._recover(entrant, fault)
        if len(rows) == 1:
            self._end_by(int(rows[0]), fault)
            return
        _say_once(f"a batch failed, so it is asked again one view at a time: {fault.message}")
        for place, row in enumerate(rows.tolist()):
            self._rewind_rng(row)
            self._ask_batch(entrant, rows[place : place + 1])

    def _act_batch(self, entrant: int, rows: np.ndarray, views: Views, rngs: Generators) -> Any:
        seats = views.seat
        read = partial(read_actions, seats=seats, edition=self._edition)
        actions, faults = self._guard.call(
            entrant, int(seats[0]), "act_batch", views, rngs, moves=len(rows), read=read
        )
        for place, fault in faults.items():
            self._end_by(int(rows[place]), fault)
        return actions

    def _refuse(self, row: int) -> None:
        try:
            super()._refuse(row)
        except IllegalActionError as error:
            self._end_by(row, illegal_action(self.game(row).seat, error))

    def _finish(self, row: int) -> None:
        try:
            super()._finish(row)
            return
        except Fault as raised:
            fault = _without_frames(raised)
        self._recover(int(self._lineups[row, fault.seat]), fault)
        self.faults[row] = fault, [0] * RNG_WORDS
        self.movers[row] = FINISHED

    def _end_by(self, row: int, fault: Fault) -> None:
        self._rewind_rng(row)
        self.faults[row] = fault, state_of(self._movers_rng(row))
        self.movers[row] = FINISHED

    def _recover(self, entrant: int, fault: Fault) -> None:
        """Make an agent that has failed fit to go on, or else raise its fault."""
        if fault.cause in NEEDS_NEW_PROCESS:
            raise fault
        if fault.cause == "error":
            self._guard.rebuild(entrant)
            self._call(entrant, fault.seat, "reset")


def _without_frames(fault: Fault) -> Fault:
    """Return a copy that does not keep the agent alive through the frames of its traceback."""
    return Fault(*fault.args)


@lru_cache
def _say_once(message: str) -> None:
    """Print a message once. A worker's warnings reach no filter of the caller's, so this is just a line."""
    show_warning(message)
