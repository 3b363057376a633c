"""A hash of a Python object's code and data that is the same in every process, which its pickle is not."""

import hashlib
import sys
from collections.abc import Iterator, Mapping
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_PLAIN = (type(None), bool, int, float, complex, str, bytes, range, type(...))
_BOOKKEEPING = {
    *("__dict__", "__weakref__", "__module__", "__doc__", "__firstlineno__", "__slotnames__"),
    *("_abc_impl", "__dataclass_fields__"),
}


def digest_object(given: Any, module: str | None = None) -> str:
    """Hash an object.

    Code from a notebook, a script or `module` counts by its bytecode and all it uses; the rest by name.
    """
    digest = hashlib.sha256()
    stack = [given]
    seen: dict[int, Any] = {}  # holds the objects too, so that no id is used again
    while stack:
        item = stack.pop()
        if isinstance(item, _PLAIN):
            data = item if isinstance(item, bytes) else ascii(item).encode()
            digest.update(len(data).to_bytes(8) + data)
        elif isinstance(item, tuple) or id(item) not in seen:
            seen[id(item)] = item
            stack += [type(item).__name__, *_parts(item, module)]
    return digest.hexdigest()


def _is_imported(item: Any) -> bool:
    module = sys.modules.get(item.__module__ or "")
    named = getattr(module, item.__qualname__.partition(".")[0], None) is not None
    return named and item.__module__ != "__main__" and "<locals>" not in item.__qualname__


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _parts(item: Any, module: str | None) -> list[Any]:
    if isinstance(item, ModuleType):
        return [item.__name__]
    if isinstance(item, type | FunctionType) and item.__module__ != module and _is_imported(item):
        return [item.__qualname__]
    if isinstance(item, type):
        return [item.__bases__, {key: value for key, value in vars(item).items() if key not in _BOOKKEEPING}]
    if isinstance(item, FunctionType):
        used = {name: item.__globals__[name] for name in _names(item.__code__) if name in item.__globals__}
        cells = [cell.cell_contents for cell in item.__closure__ or ()]
        return [item.__code__, item.__defaults__, item.__kwdefaults__, used, cells]
    if isinstance(item, CodeType):
        return [item.co_code, item.co_consts, item.co_names]
    if isinstance(item, staticmethod | classmethod):
        return [item.__func__]
    if isinstance(item, property):
        return [item.fget, item.fset]
    if hasattr(item, "py_func"):  # compiled by Numba
        return [item.py_func]
    return _data(item)


def _data(item: Any) -> list[Any]:
    if isinstance(item, Mapping):
        return [part for pair in item.items() for part in pair]
    if isinstance(item, list | tuple):
        return list(item)
    if isinstance(item, set | frozenset):
        return sorted(map(digest_object, item))
    if hasattr(item, "detach") and hasattr(item, "cpu"):  # a tensor's pickle holds its address
        return [item.detach().cpu().double().numpy()]
    if isinstance(item, np.ndarray) and not item.dtype.hasobject:
        return [str(item.dtype), item.shape, item.tobytes()]
    try:
        recipe = item.__reduce_ex__(4)
    except Exception:
        return []
    return (
        [recipe] if isinstance(recipe, str) else [list(p) if isinstance(p, Iterator) else p for p in recipe]
    )
