"""Compiling through Numba's public interface alone, for the versions that `tuned` does not know."""

import pickle
import tempfile
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import numba

from ttr_sim._jit import cache
from ttr_sim._jit.definitions import ATOMIC, COMPILING, Definition, announce
from ttr_sim._jit.records import signature_of
from ttr_sim._support.files import write_whole


class Compiled:
    def __init__(self, kernel: Definition) -> None:
        self._kernel = kernel

    @cached_property
    def type(self) -> Any:
        announce()
        self._callee = self._compile(numba.njit)  # its type does not keep it alive
        return numba.typeof(self._callee)

    @cached_property
    def call(self) -> Any:
        return self._through_cache(numba.njit, nogil=self._kernel.role != ATOMIC)

    @cached_property
    def address(self) -> int:
        self._callback = self._through_cache(numba.cfunc)
        return self._callback.address

    def _compile(self, decorator: Callable[..., Any], **options: bool) -> Any:
        function = self._kernel.function
        return decorator(signature_of(function), error_model="numpy", **options)(function)

    def _through_cache(self, decorator: Callable[..., Any], **options: bool) -> Any:
        """Compile through the cache. Numba caches in a scratch folder, whose files are kept in our own cache."""
        with COMPILING, tempfile.TemporaryDirectory(prefix="ttr-sim-") as scratch:
            stored = cache.load(self._kernel) or {}
            for name, content in stored.items():
                write_whole(Path(scratch, name), content)
            usual = numba.config.CACHE_DIR
            numba.config.CACHE_DIR = scratch
            try:
                compiled = self._compile(decorator, cache=True, **options)
            finally:
                numba.config.CACHE_DIR = usual
            files = {path.relative_to(scratch): path.read_bytes() for path in Path(scratch).glob("*/*")}
        if files != stored:
            cache.store(self._kernel, pickle.dumps(files))
        return compiled
