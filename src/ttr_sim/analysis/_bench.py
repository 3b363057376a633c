"""A worker's side of an experiment: it is handed trials, and hands them back played."""

import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ttr_sim._constants import MAX_SEATS
from ttr_sim._core.layout import STATE
from ttr_sim._edition import Edition
from ttr_sim._errors import AgentError
from ttr_sim._game import Game
from ttr_sim.agents._seat import SEAT
from ttr_sim.agents._specs import describe_failure
from ttr_sim.agents._table import Table, is_compiled, seat_records
from ttr_sim.analysis import _trials
from ttr_sim.league._child import Child
from ttr_sim.league._entrants import Entrant
from ttr_sim.league._shipping import Parcel
from ttr_sim.league._workers import PerThread

Task = tuple[int, np.ndarray]  # the place of an edition among the bench's, and the trials to play by it
Played = tuple[np.ndarray, float]  # the trials, and the seconds that they took


class Bench:
    """Plays trials in this thread. Its agents are built by the first call, wherever that is made."""

    def __init__(self, entrants: Sequence[Entrant], editions: Sequence[Edition]) -> None:
        self._entrants, self._editions, self._closed = entrants, editions, False
        self._agents: list[Any] = []

    def __call__(self, task: Task) -> Played:
        self._agents = self._agents or [entrant.build() for entrant in self._entrants]
        edition, trials, states = self._editions[task[0]], task[1].copy(), np.empty(1, STATE)
        began = time.perf_counter()
        if all(map(is_compiled, self._agents)):
            bots = seat_records(self._agents, edition)
            _trials.play_trials(trials, states, edition._tables, bots, np.empty(MAX_SEATS, SEAT))
        else:
            for index in range(len(trials)):
                self._play_in_python(edition, trials, index, states)
        return trials, time.perf_counter() - began

    def _play_in_python(self, edition: Edition, trials: np.ndarray, index: int, states: np.ndarray) -> None:
        if self._closed:
            raise InterruptedError("the run has ended")
        _trials.begin_trial(trials, index, states, edition._tables)
        game = Game._around(states, edition)
        lineup = trials["lineup"][index, : game.players]
        table, started = Table([self._agents[agent] for agent in lineup], edition), False
        try:
            table.start(game, int(trials["key"][index]))
            started = True
            table.play_on(game)
        except (Exception, SystemExit) as error:  # a forfeit would be counted as an effect of the change
            who = repr(self._entrants[lineup[game.seat]].label) if started else "an agent's reset"
            raise AgentError(
                f"{who} failed, and an experiment needs whole games: {describe_failure(error)}; "
                "`ttr-sim check_agent` helps to find the fault"
            ) from error
        _trials.end_trial(trials, index, states, edition._tables)

    def close(self) -> None:
        self._closed = True


class _BenchApart:
    """A bench in a child process, with copies of the agents' files if this is a cluster's worker."""

    def __init__(
        self, entrants: Sequence[Entrant], editions: Sequence[Edition], parcel: Parcel | None
    ) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="ttr-sim-", ignore_cleanup_errors=True)
        entrants, place = parcel.unpack(entrants, Path(self._folder.name)) if parcel else (entrants, {})
        self._child = Child(Bench(entrants, editions), **place)

    def __call__(self, task: Task) -> Played:
        return self._child.call(task)

    def close(self) -> None:
        self._child.close()
        self._folder.cleanup()


class Benches:
    """The function that the workers call. Each thread has its own bench."""

    def __init__(
        self, entrants: Sequence[Entrant], editions: Sequence[Edition], parcel: Parcel | None
    ) -> None:
        self._arguments = entrants, editions, parcel
        threads = all(entrant.suits_threads for entrant in entrants)
        self._benches: PerThread[Bench | _BenchApart] = PerThread(
            lambda: Bench(entrants, editions) if threads else _BenchApart(entrants, editions, parcel)
        )

    def __call__(self, task: Task) -> Played:
        return self._benches.get()(task)

    def close(self) -> None:
        self._benches.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return Benches, self._arguments
