"""Compiling what a run will need before it starts, on all cores."""

import importlib
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import Any

from ttr_sim._jit import cache
from ttr_sim._jit.decorators import Kernel, is_tuned

MOST_PROCESSES = 8  # kernels wait for those that they call, so more would be idle
REPORT_SECONDS = 5
_HELP = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import help_with; help_with(sys.argv[1])"


def compile_ahead(functions: Iterable[Any], cores: int) -> None:
    """Have these kernels ready. On a first run, a process on each other core puts some of them into the cache."""
    wanted = list(functions)
    kernels = list(dict.fromkeys(each for kernel in wanted for each in (*kernel.needs, kernel)))
    missing = [kernel for kernel in kernels if not cache.path_of(kernel).exists()]
    if len(missing) > 1 and is_tuned():
        with suppress(OSError):  # the cache cannot be written
            _share_out(missing, helpers=min(cores, len(missing), MOST_PROCESSES) - 1)
    for kernel in wanted:
        kernel.compiled()


def _share_out(kernels: Sequence[Kernel], helpers: int) -> None:
    cache.path_of(kernels[0]).parent.mkdir(parents=True, exist_ok=True)
    names = " ".join(f"{kernel.function.__module__}:{kernel.function.__name__}" for kernel in kernels)
    command, quiet = [sys.executable, "-c", _HELP, names, *sys.path], subprocess.DEVNULL
    with ExitStack() as stack:
        for _ in range(helpers):
            stack.callback(stack.enter_context(subprocess.Popen(command, stdin=quiet, stderr=quiet)).kill)
        reported = time.monotonic()
        for left in _take_turns(kernels):
            if time.monotonic() - reported >= REPORT_SECONDS:
                reported, done = time.monotonic(), len(kernels) - left
                print(f"ttr-sim: compiled {done} of {len(kernels)} parts", file=sys.stderr, flush=True)


def help_with(names: str) -> None:
    places = [name.split(":") for name in names.split()]
    for _ in _take_turns([getattr(importlib.import_module(module), name) for module, name in places]):
        pass


def _most_urgent_first(kernels: Sequence[Kernel]) -> list[Kernel]:
    """Order kernels by the longest chain of work that each one starts, so that no core is idle at the end."""
    chains: dict[Kernel, int] = {}
    for kernel in reversed(kernels):  # its callers come after it
        chains[kernel] = kernel.size + max(
            (chains[each] for each in chains if kernel in each.needs), default=0
        )
    return sorted(kernels, key=lambda kernel: -chains[kernel])


def _take_turns(kernels: Sequence[Kernel]) -> Iterator[int]:
    """Build kernels that wait for no other and that no other process is building. Yields how many are left."""
    from filelock import FileLock, Timeout

    left = _most_urgent_first(kernels)
    while left := [kernel for kernel in left if not cache.path_of(kernel).exists()]:
        yield len(left)
        for kernel in left:
            if not any(need in left for need in kernel.needs):
                with suppress(Timeout), FileLock(f"{cache.path_of(kernel)}.lock", timeout=0):
                    kernel.compiled()
                    left.remove(kernel)
                    break
        else:
            time.sleep(0.05)
