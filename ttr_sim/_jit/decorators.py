"""The decorators that make kernels. Each is compiled on first use, for the signature that its annotations give.

No kernel allocates or takes a negative index, and an `@entry` releases the GIL. Use signed integers throughout:
Numba turns a mix of signed and unsigned into floats.
"""

import warnings
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.extending import typeof_impl

from ttr_sim._jit.definitions import ATOMIC, CALLBACK, COMPILING, ENTRY, INLINE, INNER, SHARED, Definition
from ttr_sim._support.errors import InputError

KNOWN_NUMBA = ("0.68",)  # the versions whose internals `tuned` has been tested with

Function = TypeVar("Function", bound=Callable[..., Any])


class UnknownNumbaWarning(UserWarning):
    """Kernels are compiled through Numba's public interface alone."""


class Kernel(Definition):
    """A function, and its machine code once that has been needed."""

    _compiled: Any = None

    def compiled(self) -> Any:
        """Return what the compiler made of it: its `call` for Python, its `type` for kernels, and its `address`."""
        with COMPILING:
            if self._compiled is None:
                self._compiled = compiler().Compiled(self)
        return self._compiled

    def __reduce__(self) -> str:
        return self.function.__qualname__

    def __call__(self, *arguments: Any) -> Any:
        return (self._compiled or self.compiled()).call(*arguments)


typeof_impl.register(Kernel)(lambda kernel, _: kernel.compiled().type)


def is_tuned() -> bool:
    return ".".join(numba.__version__.split(".")[:2]) in KNOWN_NUMBA


@cache
def compiler() -> Any:
    if numba.config.DISABLE_JIT:
        raise InputError("ttr-sim cannot run without compiling its engine; unset NUMBA_DISABLE_JIT")
    if is_tuned():
        from ttr_sim._jit.tuned import building

        return building
    from ttr_sim._jit import plain

    warnings.warn(
        f"this ttr-sim does not know Numba {numba.__version__}. It plays the same games, but compiles and runs "
        f"more slowly than with `pip install 'numba=={KNOWN_NUMBA[-1]}.*'`",
        UnknownNumbaWarning,
        stacklevel=1,
    )
    return plain


def entry(function: Function) -> Function:
    """Make a kernel that Python calls. It checks no index, and no other thread may change what it works on."""
    return cast(Function, Kernel(function, ENTRY))


def atomic(function: Function) -> Function:
    """Make an entry that keeps the GIL, for records that a user may share between threads."""
    return cast(Function, Kernel(function, ATOMIC))


def kernel(function: Function) -> Function:
    """Make a kernel that other kernels call."""
    return cast(Function, Kernel(function, INNER))


def inline(function: Function) -> Function:
    """Make a kernel that is small or hot enough to be copied into each caller."""
    return cast(Function, Kernel(function, INLINE))


def shared(function: Function) -> Function:
    """Make a large kernel that several entries call. It is built and stored just once."""
    return cast(Function, Kernel(function, SHARED))


def callback(function: Function) -> Function:
    """Make a `shared` kernel that `call_at` can call, so that it need not be compiled unless it is used."""
    return cast(Function, Kernel(function, CALLBACK))


def address_of(function: Any) -> int:
    """Find where a `callback` is in this process."""
    return function.compiled().address
