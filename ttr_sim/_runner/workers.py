"""Mapping a function over tasks, on threads or a Dask cluster.

Results come in the order of the tasks, and only a few tasks for each worker are taken from the iterable ahead of
them, so it may be endless. A task should take 0.05 to 0.5 seconds: Ctrl-C cannot stop a kernel, and a cluster
spends milliseconds on each.
"""

import queue
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from itertools import islice
from typing import Any

from ttr_sim._support.errors import whole_number

MAX_WORKERS = 1024
TASKS_AHEAD = 8  # for each worker, so that one slow task leaves nobody idle
WAKE_SECONDS = 0.1  # some systems deliver Ctrl-C only between waits
PARTING_SECONDS = 0.25


class Pool(ABC):
    """Workers that all call one function. If it has a `close` method, that is called at the end."""

    tasks_ahead = TASKS_AHEAD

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

    def start(self, tasks: Iterable[Any]) -> Callable[[], list[Any]]:
        """Hand out all of some tasks now. The function that comes back waits for their results."""
        futures = [self._submit(task) for task in tasks] if self.size else []  # a cluster checks its workers
        return lambda: list(map(self._result, futures))

    def map(self, tasks: Iterable[Any]) -> Iterator[tuple[Any, Any]]:
        """Yield each task with the function's result, in order. An exception in a task is raised here."""
        waiting = iter(tasks)
        running: deque[tuple[Any, Any]] = deque()
        while True:
            for task in islice(waiting, max(0, self.tasks_ahead * self.size - len(running))):
                running.append((task, self._submit(task)))
            if not running:
                return
            task, future = running.popleft()
            yield task, self._result(future)


class Threads(Pool):
    """Daemon threads, since the standard pool would keep Ctrl-C waiting for the slowest task."""

    def __init__(self, function: Callable[[Any], Any], count: int) -> None:
        self._function = function
        self._count = count
        self._closed = False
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


def worker_count(workers: int | None) -> int:
    """Return the number asked for, or else the cores that this process may use, within a container's quota."""
    if workers is not None:
        return whole_number(workers, "workers", 1, MAX_WORKERS)
    from loky import cpu_count

    return cpu_count()
