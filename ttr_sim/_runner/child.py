"""A child process that serves calls, and that can be watched and killed while it does.

Process pools do not fit: Dask's workers may not start them, and their processes outlive a killed parent.
"""

import os
import pickle
import queue
import signal
import sys
import threading
import traceback
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO, Any

import cloudpickle

from ttr_sim._jit import UnknownNumbaWarning
from ttr_sim._runner.workers import close_function
from ttr_sim._support.processes import Tethered, cause_of_exit

WATCH_SECONDS = 0.05
_HEADER = 8
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_START = "import sys; sys.path[:] = sys.argv[1:]; from ttr_sim._runner.child import serve; serve()"


class ChildDied(ChildProcessError):
    """The child ended in the middle of a call."""


class Child:
    """A process with its own copy of `function`. What it prints goes to standard error."""

    def __init__(
        self, function: Callable[..., Any] | None, cwd: str | None = None, path: Sequence[str] = ()
    ) -> None:
        self._unsent = b"" if function is None else cloudpickle.dumps(function)
        self._process = Tethered(
            [sys.executable, "-c", _START, *path, *map(str, sys.path)],
            cwd=cwd,
            env=_ONE_THREAD | dict(os.environ),  # there is already a process for each core
        )
        self._replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=_relay, args=(self._process.stdout, self._replies), daemon=True).start()

    def assign(self, function: Callable[..., Any]) -> None:
        """Give it another function, or its first if it was started early."""
        self._unsent = cloudpickle.dumps(function)

    def call(self, *args: Any, watch: Callable[[], None] = lambda: None) -> Any:
        """Return `function(*args)`, or raise what it raised. `watch` is called meanwhile, and may raise."""
        assert self._process.stdin is not None
        with suppress(OSError, ValueError):  # a dead child is noticed below
            unsent, self._unsent = self._unsent, b""
            _send(self._process.stdin, pickle.dumps((unsent, cloudpickle.dumps(args))))
        while True:
            try:
                succeeded, value = pickle.loads(self._replies.get(timeout=WATCH_SECONDS))
            except queue.Empty:
                if (status := self._process.poll()) is not None:
                    raise ChildDied(cause_of_exit(status)) from None
                watch()
                continue
            if succeeded:
                return value
            raise value

    def send_signal(self, number: int) -> None:
        self._process.send_signal(number)

    def close(self) -> None:
        self._process.close()


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(_HEADER) + message)
    pipe.flush()


def _relay(pipe: IO[bytes], messages: "queue.SimpleQueue[bytes]") -> None:
    with pipe:
        while size := int.from_bytes(pipe.read(_HEADER)):
            if len(message := pipe.read(size)) == size:
                messages.put(message)


def _failure(error: Exception) -> bytes:
    report = "".join(traceback.format_exception(error))
    try:
        error.add_note(f"In the worker process:\n{report}")
        pickle.loads(message := cloudpickle.dumps((False, error)))
    except Exception:
        return pickle.dumps((False, RuntimeError(report)))
    return message


def serve() -> None:
    """Run the child's main loop, until the parent closes the pipe or dies."""
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    warnings.simplefilter("ignore", UnknownNumbaWarning)  # the parent says so
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows sends Ctrl-C to children too
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    function: Any = None

    def listen() -> None:
        try:
            _relay(incoming, requests)
            close_function(function)
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        assigned, request = pickle.loads(requests.get())
        if assigned:
            function, pickled = None, assigned
        try:
            function = pickle.loads(pickled) if function is None else function
            reply = cloudpickle.dumps((True, function(*pickle.loads(request))))
        except Exception as error:
            reply = _failure(error)
        with suppress(OSError):  # the parent is gone, and `listen` is about to exit
            _send(outgoing, reply)
