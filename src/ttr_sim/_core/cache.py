"""Compiled kernels on disk, filed under a hash of every source file that they depend on.

Numba's own cache watches only a function's own file, so a caller would keep running an edited callee's old
code. It also refuses to work without a writable folder.
"""

import hashlib
import importlib
import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import caching

_PACKAGE = Path(__file__).parent.parent
_IMPORT = re.compile(rb"^(?:from|import) ttr_sim\.([\w.]+)(?: import (\([^)]*\)|.*))?", re.MULTILINE)


@cache
def _source(path: Path) -> bytes:
    return path.read_bytes()


@cache
def _imported_files(path: Path) -> list[Path]:
    files = []
    for module, names in _IMPORT.findall(_source(path)):
        place = _PACKAGE.joinpath(*module.decode().split("."))
        files += [place.with_suffix(".py"), place / "__init__.py"]
        if place.is_dir():
            files += [place / f"{name.decode()}.py" for name in re.findall(rb"\w+", names)]
    return [file for file in files if file.is_file()]


@cache
def fingerprint(path: Path) -> str:
    """Hash a module together with all that it imports from this package, directly or not."""
    files = [path]
    for file in files:
        files += [found for found in dict.fromkeys(_imported_files(file)) if found not in files]
    settings = f"{numba.__version__} {numba.config.BOUNDSCHECK} {numba.config.OPT}".encode()
    return hashlib.sha256(b"\0".join([settings, *map(_source, files)])).hexdigest()[:20]


def cache_folder() -> Path:
    """Where compiled kernels are kept. It is safe to delete."""
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    return Path(chosen, "ttr-sim") if chosen else platformdirs.user_cache_path("ttr-sim")


class _Locator(caching._CacheLocator):
    def __init__(self, path: Path) -> None:
        self._py_file = str(path)
        self._folder = f"{path.stem}-{fingerprint(path)}"

    def get_cache_path(self) -> str:
        return str(cache_folder() / self._folder)

    def get_source_stamp(self) -> str:
        return self._folder

    def get_disambiguator(self) -> str:
        return "kernel"

    @classmethod
    def from_function(cls, py_func: Callable[..., Any], py_file: str) -> "_Locator":
        return cls(Path(py_file))


class _Implementation(caching.CompileResultCacheImpl):
    _locator_classes = [_Locator]  # noqa: RUF012

    def reduce(self, compiled: Any) -> Any:
        return sorted(compiled.library.calls), super().reduce(compiled)

    def rebuild(self, target_context: Any, stored: Any) -> Any:
        calls, payload = stored
        for module, name in calls:
            getattr(importlib.import_module(module), name).compile_once()
        return super().rebuild(target_context, payload)


class KernelCache(caching.FunctionCache):
    """A kernel's cache. If it is unwritable or damaged, the kernel is simply compiled again."""

    _impl_class = _Implementation

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            # Unlike the public method, this leaves out Numba's slow import of all its implementations.
            return self._load_overload(sig, target_context)
        except Exception:
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            self._impl.locator.ensure_cache_path()
            self.flush()  # a kernel has one signature, so this drops only a damaged or foreign index
            super().save_overload(sig, data)
        except OSError:
            pass
