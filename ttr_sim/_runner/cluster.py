"""A pool on a Dask cluster."""

import pickle
import sys
import threading
import time
import uuid
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import cloudpickle

from ttr_sim._editions import RULES_VERSION
from ttr_sim._runner.workers import Pool, close_function
from ttr_sim._support import version
from ttr_sim._support.errors import InputError
from ttr_sim._support.extras import require

HIGHEST_PORT = 65535
CONNECT_SECONDS = 3
RECOUNT_SECONDS = 2  # workers may come and go
CLOSE_SECONDS = 0.25
ABANDONED_SECONDS = 600  # after which a worker drops the function of a client that vanished


class Cluster(Pool):
    def __init__(self, function: Callable[[Any], Any], address: str) -> None:
        self._address = address
        self._client = _connect(address)
        self._token = uuid.uuid4().hex
        self._submitted = 0
        self._threads = -1
        self._counted_at = -float("inf")
        try:
            self._check_workers()
            # A task, since scattered data would be lost with the worker that held it.
            self._function = self._client.submit(bytes, cloudpickle.dumps(function), pure=False)
        except BaseException:
            self._client.close()
            raise

    def _check_workers(self) -> None:
        def installed() -> bool:  # nested, so that it is sent whole
            from importlib.util import find_spec

            return find_spec("ttr_sim") is not None

        found = self._client.run(installed, on_error="ignore")
        if lacking := [worker for worker, has_it in found.items() if not has_it]:
            raise InputError(f"ttr-sim is not installed on the Dask worker {lacking[0]}; install it on all")

    @property
    def size(self) -> int:
        if time.monotonic() - self._counted_at > RECOUNT_SECONDS:
            before = self._threads
            self._threads = sum(self._client.nthreads().values())
            self._counted_at = time.monotonic()
            if before and not self._threads:
                print(f"waiting for a worker: start `dask worker {self._address}`", file=sys.stderr)
        return max(1, self._threads)

    def _submit(self, task: Any) -> Any:
        self._submitted += 1
        return self._client.submit(
            _run,
            self._token,
            _versions(),
            self._function,
            cloudpickle.dumps(task),  # Dask would look inside it for keys and calls
            key=f"ttr-sim-{self._token}-{self._submitted}",
            priority=-self._submitted,
        )

    def _result(self, future: Any) -> Any:
        from distributed import KilledWorker

        try:
            return future.result()
        except (CancelledError, KilledWorker) as error:
            cause = " ".join(str(error).split())
            raise ConnectionError(f"the Dask cluster at {self._address} gave up: {cause}") from None

    def close(self) -> None:
        def leave() -> None:
            with suppress(Exception):
                self._client.run(_release, self._token, on_error="ignore")
            with suppress(Exception):
                self._client.close()

        leaving = threading.Thread(target=leave, daemon=True)  # a lost worker must not keep Ctrl-C waiting
        leaving.start()
        leaving.join(CLOSE_SECONDS)


def _connect(address: str) -> Any:
    require("distributed", "cluster", "a scheduler")
    from distributed import Client
    from distributed.comm import parse_address
    from distributed.comm.registry import get_backend

    try:  # a Client takes many seconds to give up on a malformed address
        scheme, place = parse_address(address)
        host, port = get_backend(scheme).get_address_host_port(place)
        if not host or not 0 < port <= HIGHEST_PORT:
            raise ValueError(address)
    except (ValueError, TypeError, NotImplementedError):
        raise InputError(f"a scheduler's address looks like tcp://127.0.0.1:8786, not {address!r}") from None
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"cannot reach a Dask scheduler at {address} ({error}); `dask scheduler` prints its address"
        ) from None


def _versions() -> str:
    return f"ttr-sim {version.VERSION} (rules {RULES_VERSION})"


@dataclass
class _Guest:
    """A run's function, as a worker keeps it between tasks."""

    function: Callable[[Any], Any]
    calls: int = 0  # now running
    last_used: float = 0.0


_guests: dict[str, _Guest] = {}
_lock = threading.Lock()


def _run(token: str, versions: str, function: bytes, task: bytes) -> Any:
    if versions != _versions():
        raise InputError(f"a Dask worker has {_versions()}, but this is {versions}; install the same on all")
    with _lock:
        guest = _guests[token] = _guests.get(token) or _Guest(pickle.loads(function))
        guest.calls += 1
        for other, idle in list(_guests.items()):
            if not idle.calls and time.monotonic() - idle.last_used > ABANDONED_SECONDS:
                _release(other)
    try:
        return guest.function(pickle.loads(task))
    finally:
        with _lock:
            guest.calls = guest.calls - 1
            guest.last_used = time.monotonic()


def _release(token: str) -> None:
    if guest := _guests.pop(token, None):
        close_function(guest.function)
