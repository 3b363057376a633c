"""What the compilers and the cache know of a kernel."""

import sys
import threading
from functools import cache, cached_property
from types import ModuleType
from typing import Any

INLINE, INNER, SHARED, CALLBACK, ENTRY, ATOMIC = "inline", "inner", "shared", "callback", "entry", "atomic"
COMPILING = threading.RLock()


class Definition:
    def __init__(self, function: Any, role: str) -> None:
        self.function = function
        self.role = role
        self.__doc__ = function.__doc__
        self.__module__ = function.__module__

    @property
    def is_stored(self) -> bool:
        """Whether it has machine code of its own, and so a file in the cache."""
        return self.role not in (INLINE, INNER)

    @cached_property
    def uses(self) -> dict[str, Any]:
        """The outer values that its code names: enclosed, imported by name or reached through a module."""
        names = self.function.__code__.co_names
        scopes = [("", self.function.__globals__)]
        cells = zip(self.function.__code__.co_freevars, self.function.__closure__ or (), strict=True)
        found = {name: cell.cell_contents for name, cell in cells}
        for prefix, scope in scopes:
            for name in filter(scope.__contains__, names):
                value = found[prefix + name] = scope[name]
                is_ours = isinstance(value, ModuleType) and value.__name__.startswith("ttr_sim")
                if is_ours and all(vars(value) is not known for _, known in scopes):
                    scopes.append((f"{prefix}{name}.", vars(value)))
        return found

    @cached_property
    def needs(self) -> list[Any]:
        """The stored kernels that it calls, directly or not. Each comes after those that it needs itself."""
        callees = [value for value in self.uses.values() if isinstance(value, Definition)]
        reached = [each for callee in callees for each in (*callee.needs, callee)]
        return [each for each in dict.fromkeys(reached) if each.is_stored]


@cache
def announce() -> None:
    print("ttr-sim: compiling the engine for this machine; later runs reuse it.", file=sys.stderr, flush=True)
