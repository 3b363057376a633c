"""Compiling one kernel, or loading it, and making it known to its callers."""

import gc
from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import compiler, funcdesc, itanium_mangler, serialize
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher, cpu_target
from numba.core.typing.templates import make_concrete_template

from ttr_sim._jit import cache
from ttr_sim._jit.definitions import ATOMIC, CALLBACK, ENTRY, INLINE, Definition, announce
from ttr_sim._jit.records import signature_of
from ttr_sim._jit.tuned.inference import TypingContext
from ttr_sim._jit.tuned.linking import InnerLibrary, StoredLibrary
from ttr_sim._jit.tuned.lowering import Pipeline


class Compiled:
    @global_compiler_lock
    def __init__(self, kernel: Definition) -> None:
        for callee in kernel.needs:  # the linker looks for their symbols
            callee.compiled()
        self._kernel = kernel
        stored = cache.load(kernel) if kernel.is_stored else None
        if kernel.role in (ENTRY, ATOMIC):
            self._become_entry(stored)
        else:
            self._become_callee(stored)

    def call(self, *_: Any) -> Any:
        raise TypeError(f"only kernels can call {self._kernel.function.__name__}; Python calls an @entry")

    @property
    def address(self) -> int:
        return self._library.get_pointer_to_function(self._description.llvm_cfunc_wrapper_name)

    def _become_entry(self, stored: Any) -> None:
        if stored is None:
            result = _compile(self._kernel)
            cache.store(self._kernel, serialize.dumps(result._reduce()))
        else:
            result = compiler.CompileResult._rebuild(cpu_target.target_context, *stored)
        dispatcher = CPUDispatcher(self._kernel.function)  # it checks the arguments' types
        dispatcher.add_overload(result)
        dispatcher.disable_compile()
        self.call = dispatcher  # type: ignore[method-assign]

    def _become_callee(self, stored: Any) -> None:
        kernel = self._kernel
        context = cpu_target.target_context
        if stored is None:
            result = _compile(kernel)
            self._library, self._description = result.library, result.fndesc
            self._description.typemap = self._description.calltypes = None
        else:
            code, self._description = stored
            self._library = context.codegen().unserialize_library(code)
        if stored is None and kernel.is_stored:
            cache.store(
                kernel, serialize.dumps((self._library.serialize_using_object_code(), self._description))
            )
        context.insert_user_function(
            kernel.function, self._description, [] if kernel.is_stored else [self._library]
        )
        signatures = [signature_of(kernel.function)]
        self.type = types.Function(
            make_concrete_template(kernel.function.__name__, kernel.function, signatures)
        )


def _compile(kernel: Definition) -> Any:
    announce()
    flags = compiler.Flags()
    flags.nrt = False
    flags.error_model = "numpy"
    flags.forceinline = kernel.role == INLINE
    flags.release_gil = kernel.role == ENTRY
    flags.no_compile = flags.no_cpython_wrapper = kernel.role not in (ENTRY, ATOMIC)
    flags.no_cfunc_wrapper = kernel.role != CALLBACK
    context = cpu_target.target_context.subtarget(mangler=_steady_mangler(kernel))
    library = (StoredLibrary if kernel.is_stored else InnerLibrary)(
        context.codegen(), kernel.function.__name__
    )
    library.enable_object_caching()
    signature = signature_of(kernel.function)
    collecting = gc.isenabled()
    gc.disable()  # the compiler makes millions of objects, and collecting them takes a fifth of its time
    try:
        pipeline = Pipeline(
            TypingContext(), context, library, signature.args, signature.return_type, flags, {}
        )
        return pipeline.compile_extra(kernel.function)
    finally:
        if collecting:
            gc.enable()


def _steady_mangler(kernel: Definition) -> Callable[..., str]:
    """Give a kernel the same symbol in every process, so that stored callers find it."""

    def mangle(name: str, argument_types: Any, **details: Any) -> str:
        if name.endswith(f"{kernel.function.__module__}.{kernel.function.__qualname__}"):
            return itanium_mangler.mangle(name, (), abi_tags=[cache.fingerprint(kernel)])
        return funcdesc.default_mangler(name, argument_types, **details)

    return mangle
