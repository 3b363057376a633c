"""How kernels become machine code, in a fraction of the time that Numba would take.

Numba optimises each function together with all its callees and builds the lot, over again at each level of
the call tree. Here an inner kernel stays LLVM code until an entry that calls it is built, and one built
kernel calls another by its symbol. This module and `cache` hold all that relies on Numba's internals.
"""

import gc
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from llvmlite import binding
from numba.core import codegen, compiler, funcdesc, itanium_mangler

from ttr_sim._core.cache import fingerprint


class _Library(codegen.JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """Leave each function as it is: the whole module is optimised when it is built."""
        module.data_layout = self._codegen._data_layout


class _UnbuiltLibrary(_Library):
    def finalize(self) -> None:
        self._finalized = True

    def with_callees(self, found: dict[Any, None]) -> dict[Any, None]:
        found[self] = None
        for library in self._linking_libraries:
            if library not in found:
                found[library] = None
                if isinstance(library, _UnbuiltLibrary):
                    library.with_callees(found)
        return found


class _BuiltLibrary(_Library):
    def __init__(self, generator: Any, name: str) -> None:
        super().__init__(generator, name)
        self.calls: set[tuple[str, str]] = set()  # the built kernels to load first, by module and name
        self.enable_object_caching()

    def add_linking_library(self, library: Any) -> None:
        for needed in library.with_callees({}) if isinstance(library, _UnbuiltLibrary) else [library]:
            if hasattr(needed, "built_kernel"):
                self.calls.add(needed.built_kernel)
            else:
                super().add_linking_library(needed)

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == binding.Linkage.linkonce_odr:
                function.linkage = binding.Linkage.internal
        # Numba's extra first round serves reference counts, and kernels have none.
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class InnerPipeline(compiler.Compiler):
    def compile_extra(self, func: Callable[..., Any]) -> Any:
        self.state.library = _UnbuiltLibrary(self.state.targetctx.codegen(), func.__qualname__)
        self.state.flags.no_compile = True
        result = super().compile_extra(func)
        self.state.targetctx.insert_user_function(func, result.fndesc, [result.library])
        return result._replace(entry_point=func)  # callers find the kernel under this key


class BuildingPipeline(compiler.Compiler):
    def compile_extra(self, func: Callable[..., Any]) -> Any:
        _announce()
        self.state.targetctx = self.state.targetctx.subtarget(mangler=_steady_mangler(func))
        self.state.library = _BuiltLibrary(self.state.targetctx.codegen(), func.__qualname__)
        collecting = gc.isenabled()
        gc.disable()  # the compiler makes millions of objects, and collecting them takes a fifth of its time
        try:
            return super().compile_extra(func)
        finally:
            if collecting:
                gc.enable()


def _steady_mangler(func: Callable[..., Any]) -> Callable[..., str]:
    """Give a built kernel the same symbol in every process, so that cached callers find it."""
    tags = [fingerprint(Path(func.__code__.co_filename))]

    def mangle(name: str, argument_types: Any, **details: Any) -> str:
        if name.endswith(f"{func.__module__}.{func.__qualname__}"):
            return itanium_mangler.mangle(name, (), abi_tags=tags)
        return funcdesc.default_mangler(name, argument_types, **details)

    return mangle


@cache
def _announce() -> None:
    print("ttr-sim: compiling the engine for this machine; later runs reuse it.", file=sys.stderr, flush=True)
