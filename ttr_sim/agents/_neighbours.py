"""A bot's neighbours: the modules in its folder. Two bots may each have their own `brain.py`.

Python has one module for each name. The first of two such modules keeps the name, and the other takes its place
only while its own bot is being loaded, built or asked.
"""

import importlib.util
import pkgutil
import site
import sys
import sysconfig
from contextlib import nullcontext
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from itertools import takewhile
from pathlib import Path
from types import ModuleType
from typing import Any

_by_folder: dict[Path, "Neighbours"] = {}
_by_file: dict[str, "Neighbours"] = {}


@cache
def installed_folders() -> list[Path]:
    python = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
    packages = [*site.getsitepackages(), site.getusersitepackages(), str(Path(__file__).parents[1])]
    return [Path(folder).resolve() for folder in (*python, *packages)]


def _users_place(spec: ModuleSpec | None) -> Path | None:
    """Find where a module is, unless it is built in or installed."""
    if spec is None:
        return None
    place = spec.origin if spec.has_location else next(iter(spec.submodule_search_locations or ()), None)
    path = None if place is None else Path(place).resolve()
    return None if path is None or any(map(path.is_relative_to, installed_folders())) else path


def _place_of(module: object) -> Path | None:
    return _users_place(getattr(module, "__dict__", {}).get("__spec__"))


class Neighbours:
    """The modules in a bot's folder. In a `with` block, their names mean them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.modules: dict[str, ModuleType] = {}
        self._names: set[str] = set()
        self._visits: list[tuple[dict[str, Any], str]] = []

    def look_around(self) -> None:
        """Note the names in the folder, and the names of other bots' modules that have a twin here."""
        found = {module.name for module in pkgutil.iter_modules([str(self.folder)])}
        found |= {
            path.parent.name for path in self.folder.glob("[!.]*/*.py") if path.parent.name.isidentifier()
        }
        for other in _by_folder.values():
            for name, module in other.modules.items():
                place = _place_of(module)
                if place and (self.folder / place.relative_to(other.folder)).exists():
                    found.add(name.partition(".")[0])
        self._names = set(filter(_is_free, found))

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        """Find a module, with this folder before the working one. It is the first of Python's finders."""
        return PathFinder.find_spec(name, [str(self.folder)]) if name in self._names else None

    def _is_own(self, module: object) -> bool:
        place = _place_of(module)
        return place is not None and place.is_relative_to(self.folder)

    def __enter__(self) -> None:
        displaced: dict[str, Any] = {}
        for name in self._names & sys.modules.keys():
            module = sys.modules[name]
            if module is not self.modules.get(name):
                family = (
                    [each for each in sys.modules if each.startswith(f"{name}.")]
                    if hasattr(module, "__path__")
                    else []
                )
                if name not in self.modules and self._is_beside(name, module):
                    self.modules |= {each: sys.modules[each] for each in (name, *family)}
                else:
                    displaced |= {each: sys.modules.pop(each) for each in (name, *family)}
        sys.modules.update(self.modules)
        sys.meta_path.insert(0, self)
        self._visits.append((displaced, next(reversed(sys.modules))))

    def _is_beside(self, name: str, module: object) -> bool:
        """Tell whether a module that someone else imported is this folder's, and not that of a folder within it."""
        place = _place_of(module)
        return place is not None and self.folder / name in (place, place.with_suffix(""), place.parent)

    def __exit__(self, *_: object) -> None:
        displaced, last = self._visits.pop()
        sys.meta_path.remove(self)
        for name in list(takewhile(last.__ne__, reversed(sys.modules))):  # those imported meanwhile
            if self._is_own(module := sys.modules[name]) and self.adopt(module):
                self.modules[name] = module
        if displaced:
            for name in self.modules:
                if name.partition(".")[0] in displaced:
                    sys.modules.pop(name, None)
            sys.modules.update(displaced)

    def adopt(self, module: ModuleType) -> bool:
        """Count a module as this bot's, unless it is another's."""
        file = getattr(module, "__file__", None)
        return file is None or _by_file.setdefault(file, self) is self

    def contested(self) -> list[ModuleType]:
        """Return its modules, if another bot has one of the same name."""
        others = (other for other in _by_folder.values() if other is not self)
        return (
            list(self.modules.values())
            if any(other.modules.keys() & self.modules.keys() for other in others)
            else []
        )


def _is_free(name: str) -> bool:
    """Tell whether a name is left for users' modules. An installed package keeps its own."""
    if name in sys.stdlib_module_names or name in ("__main__", "ttr_sim"):
        return False
    try:
        spec = importlib.util.find_spec(name)
    except (ImportError, ValueError):
        return False
    return spec is None or _users_place(spec) is not None


def neighbours_in(folder: Path) -> Neighbours:
    neighbours = _by_folder.setdefault(folder, Neighbours(folder))
    neighbours.look_around()
    if str(folder) not in sys.path:
        sys.path.append(str(folder))  # for imports at any other time
    return neighbours


def neighbours_of(function: object) -> Any:
    """Return those of the bot that a function or method was written for, or else a `with` block that does nothing."""
    if len(_by_folder) < 2:
        return nullcontext()
    file = getattr(function, "__globals__", {}).get("__file__", "")
    return _by_file.get(file, nullcontext())


def loaded_modules() -> list[ModuleType]:
    return [
        *sys.modules.values(),
        *(module for each in _by_folder.values() for module in each.modules.values()),
    ]


def users_modules() -> list[ModuleType]:
    """List the loaded modules that are not installed, and so may be missing on another machine."""
    return [
        module
        for name, module in list(sys.modules.items())
        if isinstance(module, ModuleType)
        and vars(module).get("__name__") == name != "__main__"
        and (file := vars(module).get("__file__"))
        and Path(file).is_absolute()
        and not any(map(Path(file).resolve().is_relative_to, installed_folders()))
    ]
