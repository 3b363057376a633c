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

    @property
    def callees(self) -> list["Definition"]:
        """The kernels that its code names."""
        return [value for value in self.uses.values() if isinstance(value, Definition)]

    @cached_property
    def needs(self) -> list[Any]:
        """The stored kernels that it calls, directly or not. Each comes after those that it needs itself."""
        reached = [each for callee in self.callees for each in (*callee.needs, callee)]
        return [each for each in dict.fromkeys(reached) if each.is_stored]

    @cached_property
    def parts(self) -> set["Definition"]:
        """Itself, and the kernels that are built into its machine code."""
        return {self}.union(*(callee.parts for callee in self.callees if not callee.is_stored))

    @property
    def size(self) -> int:
        """The bytecode of its parts, which the time to compile it goes by."""
        return sum(len(part.function.__code__.co_code) for part in self.parts)


@cache
def announce() -> None:
    print("ttr-sim: compiling the engine for this machine; later runs reuse it.", file=sys.stderr, flush=True)
