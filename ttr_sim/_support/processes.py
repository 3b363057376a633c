"""Child processes that never outlive this one, nor leave their own children behind."""

import os
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

_HAS_GROUPS = hasattr(os, "killpg")
# Its input ends when we do, even by `kill -9`. It then gives the group a moment to leave by itself.
_REAPER = ("/bin/sh", "-c", "read line; sleep 1; kill -s KILL 0")


class Tethered(subprocess.Popen[bytes]):
    """A process with pipes to its input and output, in a group of its own, which Ctrl-C does not reach."""

    def __init__(self, command: Sequence[str], **options: Any) -> None:
        self._reaper: subprocess.Popen[bytes] | None = None
        if _HAS_GROUPS:
            quiet = subprocess.DEVNULL
            self._reaper = subprocess.Popen(
                _REAPER, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, process_group=0
            )
            options["process_group"] = self._reaper.pid
        try:
            super().__init__(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)
        except BaseException:
            self._end_group()
            raise

    def _end_group(self) -> None:
        reaper, self._reaper = self._reaper, None
        if reaper is not None:
            with reaper, suppress(OSError):
                os.killpg(reaper.pid, signal.SIGKILL)

    def close(self) -> None:
        """Kill the process, and any that it started."""
        self._end_group()
        self.kill()
        self.wait()
        with suppress(OSError):
            assert self.stdin is not None
            self.stdin.close()


def cause_of_exit(status: int) -> str:
    if status >= 0:
        return f"its process exited with status {status}"
    return f"its process was ended by signal {-status} ({signal.strsignal(-status)})"
