"""Time: a clock that kernels can read, and word of when the compiler runs."""

import ctypes
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from ttr_sim._jit.decorators import inline
from ttr_sim._jit.records import layout, local

NANOSECONDS = 10**9
_TIMESPEC = layout(("seconds", "i8"), ("nanoseconds", "i4"), ("padding", "i4"))
_TIME_UTC = ir.IntType(32)(1)


def clock_address() -> int:
    """Find where C's `timespec_get` is in this process, or 0. Numba offers no clock of its own."""
    library, name = ("ucrtbase", "_timespec64_get") if sys.platform == "win32" else (None, "timespec_get")
    try:
        return ctypes.cast(ctypes.CDLL(library)[name], ctypes.c_void_p).value or 0
    except (OSError, AttributeError):
        return 0


@intrinsic
def _read_clock(_: Any, address: Any, timespec: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        function = ir.FunctionType(_TIME_UTC.type, [arguments[1].type, _TIME_UTC.type])
        builder.call(builder.inttoptr(arguments[0], function.as_pointer()), [arguments[1], _TIME_UTC])

    return types.none(types.int64, timespec), generate


@inline
def now(clock: int) -> int:
    """Read the clock at an address, in nanoseconds."""
    moment = local(_TIMESPEC)
    _read_clock(clock, moment)
    return moment.seconds * NANOSECONDS + moment.nanoseconds


def watch_compiler(started: Callable[[], None], ended: Callable[[], None]) -> None:
    """Have these called whenever Numba compiles or loads code, a user's too. Such spells may nest."""
    with suppress(ImportError):  # a later Numba may not say
        from numba.core import event

        class Watcher(event.Listener):
            def on_start(self, _: Any) -> None:
                started()

            def on_end(self, _: Any) -> None:
                ended()

        event.register("numba:compiler_lock", Watcher())
