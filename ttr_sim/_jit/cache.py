"""Machine code on disk: a file for each stored kernel, which is used only if it is whole and made for this machine.

A file is named by a hash of the kernel's code and of every kernel, constant and record that this uses, however
it was imported. Numba's own cache watches one source file, and trusts what it reads.
"""

import hashlib
import os
import pickle
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np
import platformdirs
from llvmlite import binding

from ttr_sim._jit.definitions import Definition
from ttr_sim._jit.records import signature_of
from ttr_sim._support.files import write_whole

_SETTINGS = (
    "BOUNDSCHECK",
    "CPU_FEATURES",
    "CPU_NAME",
    "ENABLE_AVX",
    "LOOP_VECTORIZE",
    "OPT",
    "SLP_VECTORIZE",
)
_SEAL = hashlib.sha256().digest_size
_describe_dtype = cache(repr)


def _hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


def _describe(value: Any) -> object:
    if isinstance(value, Definition):
        return fingerprint(value)
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, np.dtype):
        return _describe_dtype(value)
    return value.__name__ if isinstance(value, ModuleType) else value


@cache
def fingerprint(kernel: Definition) -> str:
    function = kernel.function
    code = function.__code__
    signature = signature_of(function)
    body = (
        code.co_code,
        code.co_consts,
        code.co_names,
        [kind.name for kind in (signature.return_type, *signature.args)],
    )
    values = {name: _describe(value) for name, value in kernel.uses.items()}
    return _hash(function.__module__, function.__qualname__, kernel.role, body, values)


@cache
def _machine() -> str:
    """Return a hash of the processor and the compiler, this package included."""
    processor = [binding.get_process_triple(), binding.get_host_cpu_name()]
    with suppress(RuntimeError):  # LLVM cannot list them on every system
        processor.append(binding.get_host_cpu_features().flatten())
    versions = sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__
    settings = [getattr(numba.config, name, None) for name in _SETTINGS]
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py"))]
    return _hash(processor, versions, settings, sources)


def path_of(kernel: Definition) -> Path:
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    folder = Path(chosen, "ttr-sim") if chosen else platformdirs.user_cache_path("ttr-sim")
    return folder / _machine() / f"{kernel.function.__name__}-{fingerprint(kernel)}"


def _seal(kernel: Definition, content: bytes) -> bytes:
    return hashlib.sha256(f"{_machine()} {fingerprint(kernel)}".encode() + content).digest()


def load(kernel: Definition) -> Any:
    """Return what was stored for a kernel, or None if that is missing or damaged."""
    with suppress(OSError):
        stored = path_of(kernel).read_bytes()
        if stored[:_SEAL] == _seal(kernel, stored[_SEAL:]):
            return pickle.loads(stored[_SEAL:])
    return None


def store(kernel: Definition, content: bytes) -> None:
    """Keep a pickle for `load`, if the folder can be written."""
    with suppress(OSError):
        write_whole(path_of(kernel), _seal(kernel, content) + content)
