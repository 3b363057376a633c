"""Sharing an environment's games among threads, and keeping other threads out."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar

from ttr_sim._support.errors import InputError

Part = TypeVar("Part")


class ThreadGuard:
    """Refuses a call from a second thread while one is running, as the kernels would overwrite each other's work."""

    def __init__(self) -> None:
        self._lock = threading.RLock()

    def __enter__(self) -> None:
        if not self._lock.acquire(blocking=False):
            raise InputError("another thread is using this environment; give each thread its own")

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def __reduce__(self) -> tuple[Any, ...]:
        return ThreadGuard, ()


class ThreadPool:
    """So many threads, of which the caller's is one. A copy, or a forked process, starts its own."""

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self._process: int | None = None

    def filter(self, work: Callable[..., bool | None], parts: list[Part], *arguments: Any) -> list[Part]:
        """Call `work(part, *arguments)` for each part, and return the parts for which it returned True."""
        if len(parts) == 1:
            return parts if work(parts[0], *arguments) else []
        if self.threads == 1:
            return [part for part in parts if work(part, *arguments)]
        if self._process != os.getpid():  # a fork copies the executor, but not its threads
            self._process = os.getpid()
            self._executor = ThreadPoolExecutor(self.threads - 1)

        def share(thread: int) -> list[Part]:
            return [part for part in parts[thread :: self.threads] if work(part, *arguments)]

        started = [self._executor.submit(share, thread) for thread in range(1, min(self.threads, len(parts)))]
        try:
            return share(0) + [part for each in started for part in each.result()]
        finally:
            wait(started)

    def __reduce__(self) -> tuple[Any, ...]:
        return ThreadPool, (self.threads,)
