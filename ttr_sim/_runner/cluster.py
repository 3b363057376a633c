"""A pool on a Dask cluster."""

import pickle
import sys
import threading
import time
import uuid
from collections.abc import Callable, Iterable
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
from ttr_sim.agents._internal import BUILT_IN

_PROBE = f"__import__('importlib').import_module({__name__!r}).versions()"
HIGHEST_PORT = 65535
CONNECT_SECONDS = 3
RECOUNT_SECONDS = 2  # workers may come and go
CLOSE_SECONDS = 0.25
ABANDONED_SECONDS = 600  # after which a worker drops the function of a client that vanished


class Cluster(Pool):
    """With `bytecode`, the function holds some, so the workers need this very version of Python."""

    tasks_ahead = 32  # an adaptive cluster grows only for work that would take it well over five seconds

    def __init__(self, function: Callable[[Any], Any], address: str, bytecode: bool = False) -> None:
        self._versions = {name: value for name, value in versions().items() if bytecode or name != "Python"}
        self._checked: set[str] = set()
        self._address = address
        self._client = _connect(address)
        self._token = uuid.uuid4().hex
        self._submitted = 0
        self._threads = -1
        self._counted_at = -float("inf")
        try:
            self._check_workers(self._client.nthreads())
            # A task, since scattered data would be lost with the worker that held it.
            self._function = self._client.submit(bytes, cloudpickle.dumps(function), pure=False)
        except BaseException:
            self._client.close()
            raise

    def _check_workers(self, workers: Iterable[str]) -> None:
        """Ask new workers what they have. The question is text, since bytecode suits only one Python."""
        new = [worker for worker in workers if worker not in self._checked]
        answers = self._client.run(eval, _PROBE, {}, workers=new, on_error="return") if new else {}
        for worker, answer in answers.items():
            if isinstance(answer, ImportError | AttributeError):
                raise InputError(
                    f"the Dask worker {worker} lacks ttr-sim {version.VERSION}; install it on all"
                )
            if not isinstance(answer, Exception):  # or it has left
                _require_same(answer, self._versions, f"the Dask worker {worker}")
                self._checked.add(worker)

    @property
    def size(self) -> int:
        if time.monotonic() - self._counted_at > RECOUNT_SECONDS:
            before = self._threads
            threads = self._client.nthreads()
            self._check_workers(threads)
            self._threads = sum(threads.values())
            self._counted_at = time.monotonic()
            if before and not self._threads:
                print(f"waiting for a worker: start `dask worker {self._address}`", file=sys.stderr)
        return max(1, self._threads)

    def _submit(self, task: Any) -> Any:
        self._submitted += 1
        return self._client.submit(
            _run,
            self._token,
            self._versions,
            self._function,
            cloudpickle.dumps(task),  # Dask would look inside it for keys and calls
            key=f"ttr-sim-{self._token}-{self._submitted}",
            priority=-self._submitted,
        )

    def _result(self, future: Any) -> Any:
        from distributed import KilledWorker

        try:
            return future.result()
        except InputError:
            raise
        except Exception as error:
            with suppress(OSError):
                self._check_workers(self._client.nthreads())  # one that has just joined may be the cause
            if not isinstance(error, CancelledError | KilledWorker):
                raise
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


def versions() -> dict[str, Any]:
    bots = {f"the bot {name}": bot.version for name, bot in BUILT_IN.items()}
    python = ".".join(map(str, sys.version_info[:2]))
    return {"ttr-sim": version.VERSION, "the rules": RULES_VERSION, **bots, "Python": python}


def _require_same(found: dict[str, Any], wanted: dict[str, Any], worker: str) -> None:
    for name, here in wanted.items():
        if found.get(name) != here:
            difference = f"{worker} has version {found.get(name)} of {name}, but this machine has {here}"
            raise InputError(f"{difference}; install the same on all")


@dataclass
class _Guest:
    """A run's function, as a worker keeps it between tasks."""

    function: Callable[[Any], Any]
    calls: int = 0  # now running
    last_used: float = 0.0


_guests: dict[str, _Guest] = {}
_lock = threading.Lock()


def _run(token: str, wanted: dict[str, Any], function: bytes, task: bytes) -> Any:
    _require_same(versions(), wanted, "a Dask worker")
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
