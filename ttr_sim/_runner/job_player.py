"""Playing the jobs in a buffer. Kernels do what they can, and the agents that need Python are asked in turn."""

import mmap
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ttr_sim._editions import Edition, tables_of
from ttr_sim._game import View, Views, states_of
from ttr_sim._jit import clock_address
from ttr_sim._runner.batches import BatchResult, play_together
from ttr_sim._runner.entrants import Entrant
from ttr_sim._runner.faults import Fault, illegal_action
from ttr_sim._runner.guard import Guard, read_action, read_actions
from ttr_sim._runner.jobs import JobBuffer
from ttr_sim._runner.playing import GAME_OVER, NEW_GAME, PYTHON_TO_MOVE, play_jobs
from ttr_sim._runner.table import Table, state_of
from ttr_sim._support.constants import MAX_SEATS
from ttr_sim._support.errors import IllegalActionError
from ttr_sim.agents._internal import SEAT, bot_addresses, bots_at, is_batched, seat_records


class _GuardedTable(Table):
    """The table of the job in progress. What a user's agent does wrong is raised as a `Fault`."""

    def __init__(self, guard: Guard, buffer: JobBuffer, seats: np.ndarray, edition: Edition) -> None:
        self._guard = guard
        self._buffer = buffer
        self._lineup = buffer.lineup()
        self.game = buffer.game(edition)
        super().__init__([guard.agents[entrant] for entrant in self._lineup], seats)

    def call(self, seat: int, name: str, *arguments: Any) -> Any:
        fields = self._buffer.fields
        size = memory_size() if fields["tracks_memory"][0] else 0
        if name == "act":
            fields["rng"][0] = state_of(self.rng(seat))
            answer = self._act(seat, *arguments)
        else:
            fields["rng"][0] = 0
            answer = self._guard.call(self._lineup[seat], seat, name, *arguments)
        if size:
            growth = memory_size() - size
            fields["growth"][0, seat] += growth
            fields["greatest_growth"][0, seat] = max(growth, fields["greatest_growth"][0, seat])
        return answer

    def _act(self, seat: int, view: View, rng: np.random.Generator) -> int | Fault:
        """Ask for an action. A batched agent gets a batch of one, so that it plays as it does in a batch."""
        entrant, edition = self._lineup[seat], view.edition
        if not is_batched(self.agents[seat]):
            read = partial(read_action, seat=seat, edition=edition)
            return self._guard.call(entrant, seat, "act", view, rng, moves=1, read=read)
        views = Views(states_of(view), np.zeros(1, np.int64), edition)
        read_all = partial(read_actions, seats=views.seat, edition=edition)
        actions, faults = self._guard.call(entrant, seat, "act_batch", views, [rng], moves=1, read=read_all)
        return faults[0] if faults else int(actions[0])

    def move(self) -> None:
        """Have the agent that is to move make its move."""
        seat = self.game.seat
        answer = self.ask(self.game)
        if isinstance(answer, Fault):
            raise answer
        try:
            self.game.step(answer)
        except IllegalActionError as error:
            if self._guard.is_trusted(self._lineup[seat]):
                raise
            raise illegal_action(seat, error) from None
        self._buffer.note_move(answer)


def memory_size() -> int:
    """Return the size of this process in bytes, or 0 where the system does not tell."""
    with suppress(OSError):
        return int(Path("/proc/self/statm").read_text().split()[0]) * mmap.PAGESIZE
    return 0


class JobPlayer:
    """Plays the jobs in one worker's buffer, with that worker's own agents."""

    def __init__(self, entrants: Sequence[Entrant], buffer: JobBuffer, time_limit: float) -> None:
        self.buffer = buffer
        self.guard = Guard(entrants, buffer, time_limit)
        self._seats = np.zeros(MAX_SEATS, SEAT)
        self._table: Any = None  # of the job in progress, which may go on in the next call of `play`
        self._closed = False
        buffer.progress["clock"] = clock_address()

    def play(self, edition: Edition) -> None:
        """Play one job after another, until they are done or the buffer has no room for moves.

        Raises:
            Fault: If a user's agent fails.
        """
        buffer = self.buffer
        records = seat_records(self.guard.agents, edition)
        arrays = buffer.progress_array, buffer.jobs, buffer.states, buffer.scores
        rules, bots = tables_of(edition), bot_addresses(bots_at(records))
        while not self._closed:
            status = play_jobs(*arrays, rules, records, self._seats, bots)
            if status == NEW_GAME:
                self._table = _GuardedTable(self.guard, buffer, self._seats, edition)
                self._table.reset()
            elif status == PYTHON_TO_MOVE:
                self._table.move()
            elif status == GAME_OVER:
                self._table.finish(self._table.game)
            else:
                break

    def play_together(self, edition: Edition) -> BatchResult:
        """Play side by side the jobs that seat a batched agent, and otherwise only built-in bots."""
        self._table = None  # it would keep alive an agent that is replaced
        return play_together(self.guard, self.buffer, edition)

    def rebuild(self, entrant: int) -> None:
        """Replace an agent that failed in the last game."""
        self._table = None
        self.guard.rebuild(entrant)

    def close(self) -> None:
        self._closed = True
