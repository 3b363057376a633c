"""Playing a workload of numbered games on all the workers. A league and a study differ only in their workloads."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from ttr_sim._core import calls
from ttr_sim._editions import Edition
from ttr_sim._jit import compile_ahead
from ttr_sim._runner.child import Child
from ttr_sim._runner.entrants import Entrant
from ttr_sim._runner.examining import examine
from ttr_sim._runner.lockstep import advance_all, seat_all
from ttr_sim._runner.pacing import CLUSTER_SECONDS, LOCAL_SECONDS, Pacer
from ttr_sim._runner.playing import play_jobs
from ttr_sim._runner.referee import Referee
from ttr_sim._runner.shipping import FileBundle, pack
from ttr_sim._runner.stopwatch import HANG_SECONDS
from ttr_sim._runner.usage import Usage
from ttr_sim._runner.workers import Pool, Threads, worker_count
from ttr_sim._support.errors import InputError
from ttr_sim.agents._internal import kernels_of


class Workload(Protocol):
    """Numbered games. It is pickled once for each worker of a cluster, where a range may be played twice."""

    @property
    def edition(self) -> Edition: ...

    @property
    def kernels(self) -> Sequence[Any]:
        """The entries that `play` calls itself."""

    def lineups(self, start: int, stop: int) -> np.ndarray:
        """List the places among the entrants, as [game, seat]."""

    def play(self, referee: Referee, start: int, stop: int) -> Any:
        """Make the jobs of at most `MAX_JOBS` games on a worker, have them played, and keep what matters."""


class TaskResult(NamedTuple):
    """What `Workload.play` returned, with the referee's timings and usage, and how long the worker took."""

    result: Any
    timings: np.ndarray
    seconds: float
    usage: Usage


class _Referees:
    """The function that the workers call with a task, which is a range of games. Each thread has its own referee."""

    def __init__(
        self,
        workload: Workload,
        arguments: tuple[Sequence[Entrant], float, FileBundle | None],
        spares: Sequence[Child] = (),
    ) -> None:
        self._workload = workload
        self._arguments = arguments
        self._spares = iter(spares)
        self._referees: dict[int, Referee] = {}
        self._lock = threading.Lock()
        self._closed = False

    def __call__(self, games: tuple[int, int]) -> TaskResult:
        with self._lock:
            if self._closed:
                raise InterruptedError("the run has ended")
            if (thread := threading.get_ident()) not in self._referees:
                self._referees[thread] = Referee(*self._arguments, next(self._spares, None))
        referee = self._referees[thread]
        began = time.perf_counter()
        result = self._workload.play(referee, *games)
        return TaskResult(result, referee.take_timings(), time.perf_counter() - began, referee.take_usage())

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for referee in self._referees.values():
                referee.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Referees, (self._workload, self._arguments)


class Runner:
    """Starts the workers of one run, and hands them its games. Use it in a `with` block.

    Attributes:
        entrants: As given, but examined.
    """

    def __init__(
        self,
        workload: Workload,
        entrants: Sequence[Entrant],
        *,
        games: int,
        workers: int | None,
        scheduler: str | None,
        time_limit: float = HANG_SECONDS,
    ) -> None:
        self.workload = workload
        self._is_local = scheduler is None
        needs_processes = self._is_local and not all(entrant.suits_threads for entrant in entrants)
        with ExitStack() as stack:
            count = min(worker_count(workers), games) if needs_processes else 0
            spares = [stack.enter_context(closing(Child(None))) for _ in range(count)]  # they load meanwhile
            self.entrants = examine(entrants, workload.edition, *spares[:1])
            bundle = None if self._is_local else pack(self.entrants)
            bytecode = any(entrant.pickled and not entrant.built_in for entrant in entrants)
            referees = _Referees(workload, (self.entrants, time_limit, bundle), spares)
            self._pool = stack.enter_context(closing(open_workers(referees, workers, scheduler, bytecode)))
            self._stack = stack.pop_all()
        self._pacer = Pacer(
            workload.lineups, self.entrants, LOCAL_SECONDS if self._is_local else CLUSTER_SECONDS
        )

    def play(self, start: int, stop: int) -> Iterator[TaskResult]:
        """Play the games from `start` up to `stop`, and yield the result of each task in order."""
        return self.play_tasks(self.tasks(start, stop)) if start < stop else iter(())

    def tasks(self, start: int, stop: int) -> Iterator[tuple[int, int]]:
        """Return the ranges that `play` would cut these games into."""
        return self._pacer.tasks(start, stop)

    def play_tasks(self, tasks: Iterable[tuple[int, int]]) -> Iterator[TaskResult]:
        """Play some ranges of games, and yield the result of each in order."""
        if self._is_local:  # or each process would compile for itself
            compile_ahead(self._kernels(), self._pool.size)
        for games, task in self._pool.map(tasks):
            self._pacer.learn(games, task.timings[0], task.seconds)
            yield task

    def _kernels(self) -> list[Any]:
        kernels = [
            each for entrant in self.entrants if entrant.built_in for each in kernels_of(entrant.built_in)
        ]
        if not all(entrant.compiled for entrant in self.entrants):
            kernels += [calls.copy_as_seen, calls.legal_actions, calls.step_first]
        if any(entrant.batched for entrant in self.entrants):
            kernels += [seat_all, advance_all, calls.copy_as_movers_see, calls.mark_legal]
        return [*kernels, play_jobs, calls.fill_deal_seeds, *self.workload.kernels]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()


def open_workers(
    function: Callable[[Any], Any], workers: int | None, scheduler: str | None = None, bytecode: bool = False
) -> Pool:
    """Open threads that share `function`, or the Dask cluster at `scheduler`, which gets it once for each process."""
    if scheduler is None:
        return Threads(function, worker_count(workers))
    if workers is not None:
        raise InputError("give workers or a scheduler, not both: a cluster's size is set where it is started")
    from ttr_sim._runner.cluster import Cluster

    return Cluster(function, scheduler, bytecode)
