"""Mapping a function over tasks, on threads, processes or a Dask cluster.

    with open_workers(function, workers=4) as pool, progress_bar(total) as advance:
        for result in pool.map(tasks):
            advance(len(result))

`run_tasks` does just that. Results come in the order of the tasks, and only a few tasks for each worker are
taken from the iterable ahead of them, so it may be endless. A task should take 0.05 to 0.5 seconds: Ctrl-C
cannot stop a kernel, and a cluster spends milliseconds on each. On a cluster a task may run twice.
"""

import os
import queue
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, wait
from contextlib import closing
from itertools import islice
from typing import Any, Generic, Self, TypeVar

from ttr_sim._errors import InputError, whole_number
from ttr_sim.league._progress import progress_bar

MAX_WORKERS = 1024
TASKS_AHEAD = 8  # for each worker, so that one slow task leaves nobody idle
WAKE_SECONDS = 0.1  # some systems deliver Ctrl-C only between waits
PARTING_SECONDS = 0.25

Resource = TypeVar("Resource")


class Pool(ABC):
    """Workers that all call one function. If it has a `close` method, that is called at the end."""

    @property
    @abstractmethod
    def size(self) -> int:
        """How many tasks can run at once."""

    @abstractmethod
    def _submit(self, task: Any) -> Any: ...

    @abstractmethod
    def _result(self, future: Any) -> Any: ...

    @abstractmethod
    def close(self) -> None:
        """Drop the tasks that are left, and let the workers go."""

    def map(self, tasks: Iterable[Any]) -> Generator[Any, None, None]:
        """Yield the function's result for each task, in order. An exception in a task is raised here."""
        waiting = iter(tasks)
        running: deque[Any] = deque()
        while True:
            running.extend(map(self._submit, islice(waiting, max(0, TASKS_AHEAD * self.size - len(running)))))
            if not running:
                return
            yield self._result(running.popleft())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Threads(Pool):
    """Daemon threads, since the standard pool would keep Ctrl-C waiting for the slowest task."""

    def __init__(self, function: Callable[[Any], Any], count: int) -> None:
        self._function, self._count, self._closed = function, count, False
        self._tasks: queue.SimpleQueue[tuple[Future[Any], Any] | None] = queue.SimpleQueue()
        self._threads: list[threading.Thread] = []

    @property
    def size(self) -> int:
        return self._count

    def _work(self) -> None:
        while (item := self._tasks.get()) and not self._closed:
            future, task = item
            try:
                future.set_result(self._function(task))
            except BaseException as error:
                future.set_exception(error)

    def _submit(self, task: Any) -> Future[Any]:
        future: Future[Any] = Future()
        self._tasks.put((future, task))
        if len(self._threads) < self._count:
            thread = threading.Thread(target=self._work, daemon=True)
            thread.start()
            self._threads.append(thread)
        return future

    def _result(self, future: Future[Any]) -> Any:
        while not future.done():
            wait([future], WAKE_SECONDS)
        return future.result()

    def close(self) -> None:
        self._closed = True
        for _ in range(self._count):
            self._tasks.put(None)
        close_function(self._function)
        deadline = time.monotonic() + PARTING_SECONDS
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))


def close_function(function: Any) -> None:
    if hasattr(function, "close"):
        function.close()


class PerThread(Generic[Resource]):
    """One closable resource for each thread that asks."""

    def __init__(self, make: Callable[[], Resource]) -> None:
        self._make, self._closed = make, False
        self._made: dict[int, Any] = {}
        self._lock = threading.Lock()

    def get(self) -> Resource:
        with self._lock:
            if self._closed:
                raise InterruptedError("the run has ended")
            if threading.get_ident() not in self._made:
                self._made[threading.get_ident()] = self._make()
            return self._made[threading.get_ident()]

    def close(self) -> None:
        with self._lock:
            self._closed = True
            while self._made:
                self._made.popitem()[1].close()


class _InProcesses:
    def __init__(self, function: Callable[[Any], Any]) -> None:
        from ttr_sim.league._child import Child

        self._children = PerThread(lambda: Child(function))

    def __call__(self, task: Any) -> Any:
        return self._children.get().call(task)

    def close(self) -> None:
        self._children.close()


def worker_count(workers: int | None) -> int:
    """The number asked for, or else the cores that this process may use."""
    if workers is not None:
        return whole_number(workers, "workers", 1, MAX_WORKERS)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def open_workers(
    function: Callable[[Any], Any],
    workers: int | None = None,
    *,
    processes: bool = False,
    scheduler: str | None = None,
) -> Pool:
    """A pool for `function`, which takes one task.

    Threads share the function, and suit kernels. With `processes`, or on the Dask cluster at `scheduler`,
    it is sent once to each process, by cloudpickle; so let it hold whatever all tasks need, and compile its
    kernels first.
    """
    count = worker_count(workers)
    if scheduler is None:
        return Threads(_InProcesses(function) if processes else function, count)
    if workers is not None:
        raise InputError("give workers or a scheduler, not both: a cluster's size is set where it is started")
    from ttr_sim.league._cluster import Cluster

    return Cluster(function, scheduler)


def run_tasks(
    function: Callable[[Any], Any],
    tasks: Iterable[Any],
    workers: int | None = None,
    *,
    processes: bool = False,
    scheduler: str | None = None,
    progress: bool = True,
    total: int | None = None,
    unit: str = "tasks",
    amount: Callable[[Any], int] = lambda result: 1,
) -> Generator[Any, None, None]:
    """Yield `function(task)` for each task, in order, while a bar moves on by `amount(result)` of `total`."""
    with (
        open_workers(function, workers, processes=processes, scheduler=scheduler) as pool,
        progress_bar(total, unit, progress) as advance,
        closing(pool.map(tasks)) as results,
    ):
        for result in results:
            advance(amount(result))
            yield result
