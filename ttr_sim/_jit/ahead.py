"""Compiling what a run will need before it starts, on two cores."""

import importlib
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from ttr_sim._jit import cache
from ttr_sim._jit.decorators import Kernel, is_tuned

_HELP = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import help_with; help_with(sys.argv[1])"


def compile_ahead(functions: Iterable[Any], cores: int) -> None:
    """Have these kernels ready. On a first run, a second process puts some of them into the cache."""
    wanted = list(functions)
    kernels = list(dict.fromkeys(each for kernel in wanted for each in (*kernel.needs, kernel)))
    missing = [kernel for kernel in kernels if not cache.path_of(kernel).exists()]
    if len(missing) > 1 and cores > 1 and is_tuned():
        with suppress(OSError):  # the cache cannot be written
            _share_out(missing)
    for kernel in wanted:
        kernel.compiled()


def _share_out(kernels: Sequence[Kernel]) -> None:
    cache.path_of(kernels[0]).parent.mkdir(parents=True, exist_ok=True)
    names = " ".join(f"{kernel.function.__module__}:{kernel.function.__name__}" for kernel in kernels)
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        [sys.executable, "-c", _HELP, names, *sys.path], stdin=quiet, stderr=quiet
    ) as helper:
        try:
            _take_turns(kernels)
        finally:
            helper.kill()


def help_with(names: str) -> None:
    places = [name.split(":") for name in names.split()]
    _take_turns([getattr(importlib.import_module(module), name) for module, name in places])


def _take_turns(kernels: Sequence[Kernel]) -> None:
    """Build the first kernel that waits for no other and that no other process is building, until all are done."""
    from filelock import FileLock, Timeout

    left = sorted(
        kernels, key=lambda kernel: -sum(kernel in other.needs for other in kernels)
    )  # the most needed first
    while left := [kernel for kernel in left if not cache.path_of(kernel).exists()]:
        for kernel in left:
            if not any(need in left for need in kernel.needs):
                with suppress(Timeout), FileLock(f"{cache.path_of(kernel)}.lock", timeout=0):
                    kernel.compiled()
                    left.remove(kernel)
                    break
        else:
            time.sleep(0.05)
