"""The decorators that compile kernels, each for the one signature that its annotations give.

`@entry` marks a kernel that Python calls, and `@kernel`, `@inline` or `@shared` one that kernels call. No
kernel allocates, so none counts references, and entries release the GIL. Use signed integers throughout:
Numba turns a mix of signed and unsigned into floats.
"""

from collections.abc import Callable
from typing import Annotated, Any, TypeAlias, TypeVar, cast, get_args, get_origin

import numpy as np
from numba import from_dtype, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from ttr_sim._core.cache import KernelCache
from ttr_sim._core.linking import BuildingPipeline, InnerPipeline

Function = TypeVar("Function", bound=Callable[..., Any])

_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean, None: types.none}


def record_of(dtype: np.dtype) -> Any:
    """The Numba type of one record, for use in an `Annotated` alias."""
    return from_dtype(dtype)


def array_of(dtype: Any, dimensions: int = 1, layout: str = "C") -> Any:
    """The Numba type of an array, for use in an `Annotated` alias. A record's field needs layout "A"."""
    return types.Array(from_dtype(np.dtype(dtype)), dimensions, layout)


Ints: TypeAlias = Annotated[Any, array_of(np.int64)]
Flags: TypeAlias = Annotated[Any, array_of(np.bool_)]
FlagRows: TypeAlias = Annotated[Any, array_of(np.bool_, 2)]


def _numba_type(annotation: Any) -> Any:
    if get_origin(annotation) is tuple:
        return types.BaseTuple.from_types([_numba_type(part) for part in get_args(annotation)])
    return get_args(annotation)[1] if get_args(annotation) else _SCALARS[annotation]


class _Kernel(CPUDispatcher):
    """Compiles on first use, to the annotated signature. Numba casts each caller's arguments to it."""

    def compile_once(self) -> None:
        with global_compiler_lock:
            if not self.overloads:
                hints = {name: _numba_type(hint) for name, hint in self.py_func.__annotations__.items()}
                self.compile(hints.pop("return")(*hints.values()))
                self.disable_compile()

    def get_call_template(self, args: Any, kws: Any) -> Any:
        self.compile_once()
        return super().get_call_template(args, kws)


class _Entry(_Kernel):
    def add_overload(self, compiled: Any) -> None:
        compiled.library.built_kernel = (self.py_func.__module__, self.py_func.__name__)
        super().add_overload(compiled)

    def _compile_for_args(self, *args: Any, **kws: Any) -> Any:
        self.compile_once()
        return self  # calling it again checks the arguments' types


class _InnerKernel(_Kernel):
    def add_overload(self, compiled: Any) -> None:
        self.overloads[tuple(compiled.signature.args)] = compiled  # with no machine code for Python to call

    def _compile_for_args(self, *args: Any, **kws: Any) -> Any:
        raise TypeError(f"only kernels can call {self.py_func.__name__}; Python calls an @entry")


# A kernel would otherwise inherit `forceinline` from its first caller.
_OPTIONS = {
    "forceinline": False,
    "nopython": True,
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


def kernel(function: Function) -> Function:
    """Compile a function for other kernels to call."""
    options = {**_OPTIONS, "no_cpython_wrapper": True}
    return cast(Function, _InnerKernel(function, targetoptions=options, pipeline_class=InnerPipeline))


def inline(function: Function) -> Function:
    """Like `kernel`, for a function that is small or hot enough to be copied into each caller."""
    options = {**_OPTIONS, "no_cpython_wrapper": True, "forceinline": True}
    return cast(Function, _InnerKernel(function, targetoptions=options, pipeline_class=InnerPipeline))


def entry(function: Function) -> Function:
    """Compile a function for Python to call, and keep it on disk. It checks no index: its caller must."""
    compiled = _Entry(function, targetoptions={**_OPTIONS, "nogil": True}, pipeline_class=BuildingPipeline)
    compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def shared(function: Function) -> Function:
    """Like `kernel`, for a large function that several entries call: it is built and cached just once."""
    return entry(function)
