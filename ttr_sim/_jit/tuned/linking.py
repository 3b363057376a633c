"""Joining kernels into machine code.

Numba optimises each function together with all its callees and builds the lot, over again at each level of
the call tree. Here an inner kernel stays LLVM code until a stored kernel that calls it is built, and one stored
kernel calls another by its symbol.
"""

from typing import Any

from llvmlite import binding
from numba.core import codegen


class _Library(codegen.JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """Leave each function as it is: the whole module is optimised when it is built."""
        module.data_layout = self._codegen._data_layout


class InnerLibrary(_Library):
    def finalize(self) -> None:
        self._finalized = True

    def with_callees(self, found: dict[Any, None]) -> dict[Any, None]:
        found[self] = None
        for library in self._linking_libraries:
            if library not in found:
                found[library] = None
                if isinstance(library, InnerLibrary):
                    library.with_callees(found)
        return found


class StoredLibrary(_Library):
    def add_linking_library(self, library: Any) -> None:
        for needed in library.with_callees({}) if isinstance(library, InnerLibrary) else [library]:
            super().add_linking_library(needed)

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == binding.Linkage.linkonce_odr:
                function.linkage = binding.Linkage.internal
        # Numba's extra first round serves reference counts, and kernels have none.
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)
