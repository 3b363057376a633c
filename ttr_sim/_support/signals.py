"""How a command ends on Ctrl-C or SIGTERM: quietly, and with its work saved."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

SIGNALLED = 128  # plus the signal's number is the exit status


def _leave(number: int, _: object) -> None:
    os._exit(SIGNALLED + number)


def guard_start() -> None:
    """Let Ctrl-C end one of our commands at once while it is still importing."""
    options = sys.orig_argv[: len(sys.orig_argv) - len(sys.argv) + 1]
    by_module = sys.argv[:1] == ["-m"] and options[-1].removeprefix("-m").partition(".")[0] == "ttr_sim"
    by_script = any(Path(name).stem == "ttr-sim" for name in sys.argv[:1])
    if (by_module or by_script) and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _leave)


@contextmanager
def stoppable() -> Iterator[list[int]]:
    """Let the block be interrupted.

    Both signals raise KeyboardInterrupt. It yields a list of those that came, as an import may hide one.
    """
    received: list[int] = []

    def stop(number: int, _: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    ours = (_leave, signal.default_int_handler, signal.SIG_DFL)
    earlier = {number: signal.signal(number, stop) for number in numbers if signal.getsignal(number) in ours}
    try:
        yield received
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


guard_start()
